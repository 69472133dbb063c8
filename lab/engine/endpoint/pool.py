"""The connections that all lanes share, and the thread whose event loop drives them."""

import asyncio
import heapq
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import wait
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, TypeVar

from lab.engine.endpoint.connection import Connection, Link

_POLL_SECONDS = 0.1

T = TypeVar("T")


class Pool:
    """Lends a connection to the waiter with the lowest rank, whenever fewer than `limit` are lent."""

    def __init__(self, link: Link) -> None:
        self.link, self.limit = link, 1.0
        self._idle: list[Connection] = []
        self._lent: dict[Connection, bool] = {}
        """Whether each must have the server to itself."""
        self._waiting: list[tuple[tuple[int, ...], int, bool, asyncio.Future[Connection]]] = []
        self._arrivals = count()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="endpoint", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T], poll: Callable[[], None] = lambda: None) -> T:
        """Wait for the work from any other thread. If `poll` raises, or on Ctrl-C, its requests are hung up on."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not wait([future], _POLL_SECONDS).done:
                poll()
            return future.result()
        finally:
            future.cancel()

    async def use(self, work: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Do some work on a connection, ahead of every block."""
        async with self.lend() as connection:
            return await work(connection, *arguments)

    @asynccontextmanager
    async def lend(self, *rank: int, alone: bool = False) -> AsyncIterator[Connection]:
        turn: asyncio.Future[Connection] = self._loop.create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), alone, turn))
        self._loop.call_soon(self._hand_out)
        try:
            yield await turn
        finally:
            if not turn.cancelled():
                del self._lent[turn.result()]
                self._idle.append(turn.result())
            # A timer comes after new tasks, so the follow-ups that the borrower starts get into the queue first.
            self._loop.call_later(0, self._hand_out)

    def close(self) -> None:
        async def finish() -> None:
            await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)
            for connection in self._idle:
                await connection.client.aclose()
            await self._loop.shutdown_asyncgens()

        if not self._loop.is_closed():
            self.run(finish())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _hand_out(self) -> None:
        while self._waiting and not any(self._lent.values()):
            *_, alone, turn = self._waiting[0]
            if not turn.cancelled():
                if len(self._lent) >= (1 if alone else int(self.limit)):
                    return
                turn.set_result(self._idle.pop() if self._idle else Connection(self.link))
                self._lent[turn.result()] = alone
            heapq.heappop(self._waiting)
