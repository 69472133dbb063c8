"""The connections that all lanes share, and the thread whose event loop drives them."""

import asyncio
import heapq
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import wait
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, TypeVar

from lab.engine.endpoint.connection import Connection, Link

_POLL_SECONDS = 0.1

T = TypeVar("T")


class Loop:
    def __init__(self) -> None:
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

    def close(self, last: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Let cancelled work unwind, then run `last`."""

        async def finish() -> None:
            await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)
            await last()
            await self._loop.shutdown_asyncgens()

        if not self._loop.is_closed():
            self.run(finish())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


class Pool:
    """Lends each free connection to the waiter with the lowest rank."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._all: list[Connection] = []
        self._idle: list[Connection] = []
        self._waiting: list[tuple[tuple[int, ...], int, asyncio.Future[Connection]]] = []
        self._arrivals = count()
        self.grow(1)

    def grow(self, size: int) -> None:
        added = [Connection(self.link) for _ in range(size - len(self._all))]
        self._all += added
        self._idle += added

    @asynccontextmanager
    async def lend(self, *rank: int) -> AsyncIterator[Connection]:
        loop = asyncio.get_running_loop()
        turn: asyncio.Future[Connection] = loop.create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), turn))
        loop.call_soon(self._hand_out)
        try:
            yield await turn
        finally:
            if not turn.cancelled():
                self._idle.append(turn.result())
                # Not at once: the follow-ups that the borrower has just started must get into the queue first.
                loop.call_soon(self._hand_out)

    async def close(self) -> None:
        for connection in self._all:
            await connection.aclose()

    def _hand_out(self) -> None:
        while self._idle and self._waiting:
            turn = heapq.heappop(self._waiting)[-1]
            if not turn.cancelled():
                turn.set_result(self._idle.pop())
