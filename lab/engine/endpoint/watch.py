"""Making sure that one model gives all of a run's replies, although a server can change it at any moment."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from lab.engine.endpoint.connection import Connection
from lab.engine.types import alike
from lab.errors import RunFailed

REPLIES_BETWEEN_LOOKS = 32
_OPENING = 20
"""Load seldom changes this many first characters of a greedy reply, and another model mostly does."""
_QUIET_LOOKS = 3
"""Other clients may keep the server busy, so a probe has this many chances to match."""


class Look(NamedTuple):
    facts: object
    """What the server says of its model, which must be exactly the same."""
    probes: tuple[str, ...]


class Watch:
    """`changes` counts the times that another model was seen. A block that was in flight at one must not be kept."""

    def __init__(self, first: Look, look: Callable[[Connection], Awaitable[Look]], failures: int) -> None:
        self.changes = 0
        self._first, self._look, self._failures = first, look, failures
        self._replies = self._in_flight = 0
        self._looking = asyncio.Lock()
        self._open, self._idle = asyncio.Event(), asyncio.Event()
        self._open.set()

    @asynccontextmanager
    async def asking(self) -> AsyncIterator[None]:
        """Around each request, so that the server can be brought to rest."""
        await self._open.wait()
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                self._idle.set()

    async def after_a_reply(self, connection: Connection) -> None:
        self._replies += 1
        if self._failures != connection.link.failures:
            self._failures = connection.link.failures
            await self.confirm(connection)
        elif self._replies % REPLIES_BETWEEN_LOOKS == 0:
            await self.confirm(connection, closely=False)

    async def confirm(self, connection: Connection, closely: bool = True) -> None:
        """Raise unless the model is the first one now. Only a close look tells near relatives apart."""
        async with self._looking:
            now, first = await self._look(connection), self._first
            differing = sum(a[:_OPENING] != b[:_OPENING] for a, b in zip(now.probes, first.probes, strict=True))
            plainly_another = now.facts != first.facts or 2 * differing > len(first.probes)
            self.changes += plainly_another
            in_doubt = plainly_another or (closely and not alike(now.probes, first.probes))
            if in_doubt and not await self._same_at_rest(connection):
                self.changes += 1
                raise RunFailed(
                    "The server now has another model, template or version, or is broken. No reply that it may have "
                    "given since is stored. Start it as it was, and the same command resumes."
                )

    async def _same_at_rest(self, connection: Connection) -> bool:
        """The first look met no load of ours, and load changes a server's arithmetic."""
        self._open.clear()
        try:
            while self._in_flight:
                self._idle.clear()
                await self._idle.wait()
            wanted, seen = self._first.probes, set[tuple[int, str]]()
            for _ in range(_QUIET_LOOKS):
                now = await self._look(connection)
                seen.update(enumerate(now.probes))
                matched = [probe if (n, probe) in seen else None for n, probe in enumerate(wanted)]
                if now.facts == self._first.facts and alike(matched, wanted):
                    return True
            return False
        finally:
            self._open.set()
