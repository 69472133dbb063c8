"""One block on its way through the server. Each request starts as soon as the reply that it follows is in."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue

from lab.engine.endpoint.connection import Connection
from lab.engine.endpoint.pool import Pool
from lab.engine.types import Conversation, Message, ProgressCallback, Replies, Reply, Request

Ask = Callable[[Connection, Request, dict[tuple[Message, ...], int]], Awaitable[Reply]]


@dataclass
class _Talk:
    conversation: Conversation
    replies: dict[str, Reply] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    prompt_tokens: dict[tuple[Message, ...], int] = field(default_factory=dict)


class InFlightBatch:
    """Earlier blocks and earlier conversations go first, so a follow-up finds its review in the server's cache."""

    def __init__(self, number: int, block: Sequence[Conversation], pool: Pool, ask: Ask) -> None:
        self._number, self._pool, self._ask = number, pool, ask
        self._talks = [_Talk(conversation) for conversation in block]
        self._tasks = asyncio.TaskGroup()
        self._untold: SimpleQueue[tuple[int, bool]] = SimpleQueue()

    async def run(self) -> list[Replies]:
        try:
            async with self._tasks:
                for index in range(len(self._talks)):
                    self._advance(index)
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [talk.replies for talk in self._talks]

    def tell(self, on_progress: ProgressCallback) -> None:
        """Called from the lane's thread."""
        news = [self._untold.get() for _ in range(self._untold.qsize())]
        on_progress(sum(tokens for tokens, _ in news), sum(free for _, free in news))

    def _advance(self, index: int) -> None:
        talk = self._talks[index]
        for name, request in talk.conversation(talk.replies).items():
            if name not in talk.asked:
                talk.asked.add(name)
                self._tasks.create_task(self._answer(index, name, request))

    async def _answer(self, index: int, name: str, request: Request) -> None:
        talk = self._talks[index]
        async with self._pool.lend(self._number, index) as connection:
            reply = talk.replies[name] = await self._ask(connection, request, talk.prompt_tokens)
            self._untold.put((reply.tokens, request.constraint is None))
            self._advance(index)
