"""One block on its way through the server. Each request starts as soon as the reply that it follows is in."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from queue import SimpleQueue

from lab.engine.endpoint.audit import TokenCounts
from lab.engine.types import Conversation, Missing, ProgressCallback, Replies, Reply, Request

Ask = Callable[[int, Request, TokenCounts], Awaitable[Reply | Missing]]
"""Given the conversation's place in its block."""


class InFlightBatch:
    def __init__(self, block: Sequence[Conversation], ask: Ask) -> None:
        self._block, self._ask = block, ask
        self._replies: list[dict[str, Reply | Missing]] = [{} for _ in block]
        self._counts: list[TokenCounts] = [{} for _ in block]
        self._in_flight: set[tuple[int, str]] = set()
        self._untold: SimpleQueue[tuple[int, bool]] = SimpleQueue()

    async def run(self) -> list[Replies]:
        """What is missing at the end is asked for once more, since its cause may have passed."""
        for _ in range(2):
            self._replies = [{k: v for k, v in each.items() if isinstance(v, Reply)} for each in self._replies]
            try:
                async with asyncio.TaskGroup() as tasks:
                    for index in range(len(self._block)):
                        self._advance(tasks, index)
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
        return [*self._replies]

    def tell(self, on_progress: ProgressCallback) -> None:
        """Called from the lane's thread."""
        news = [self._untold.get() for _ in range(self._untold.qsize())]
        on_progress(sum(tokens for tokens, _ in news), sum(free for _, free in news))

    def _advance(self, tasks: asyncio.TaskGroup, index: int) -> None:
        for name, request in self._block[index](self._replies[index]).items():
            if (index, name) not in self._in_flight:
                self._in_flight.add((index, name))
                tasks.create_task(self._answer(tasks, index, name, request))

    async def _answer(self, tasks: asyncio.TaskGroup, index: int, name: str, request: Request) -> None:
        reply = self._replies[index][name] = await self._ask(index, request, self._counts[index])
        self._in_flight.remove((index, name))
        self._untold.put((reply.tokens, request.constraint is None and isinstance(reply, Reply)))
        self._advance(tasks, index)
