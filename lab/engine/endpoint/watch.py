"""Making sure that one model gives all of a run's replies, although a server can change it at any moment."""

import asyncio

from lab.engine.endpoint.chat import Chat
from lab.engine.endpoint.connection import Connection
from lab.engine.endpoint.pool import Pool
from lab.engine.endpoint.probes import greedy_replies
from lab.engine.endpoint.server import Server, describe
from lab.engine.types import Request, alike
from lab.errors import RunFailed

REPLIES_BETWEEN_LOOKS = 32
_OPENING = 20
"""Load seldom changes this many first characters of a greedy reply, and another model mostly does."""
_QUIET_LOOKS = 3
"""Other clients may keep the server busy, so a probe has this many chances to match."""


class Watch:
    """`changes` counts the times that another model was seen. A block that was in flight at one must not be kept."""

    def __init__(self, pool: Pool, chat: Chat, server: Server, probes: tuple[str, ...]) -> None:
        self._pool, self._chat, self._server, self._probes = pool, chat, server, probes
        self.changes = self._replies = self._failures = self._recovered_from = 0
        self._seen_outages = pool.link.outages
        self._answered: Request | None = None
        self._looking, self._recovering = asyncio.Lock(), asyncio.Lock()

    async def after_a_reply(self, request: Request) -> None:
        self._replies += 1
        self._answered = self._answered if request.constraint else request
        if self._seen_outages < self._pool.link.outages:
            await self.confirm()
        elif self._replies % REPLIES_BETWEEN_LOOKS == 0:
            await self.confirm(closely=False)

    async def after_a_failure(self) -> None:
        """Wait until the server answers what it answered before: only then is a failure the request's own."""
        self._failures = failure = self._failures + 1
        async with self._recovering:
            if self._recovered_from < failure:
                if self._answered:
                    await self._pool.use(self._chat.complete, self._answered, None)
                self._recovered_from = self._failures
                await self.confirm()

    async def confirm(self, closely: bool = True) -> None:
        """Raise unless the model is the first one now. Only a close look tells near relatives apart."""
        if closely:
            self._seen_outages = self._pool.link.outages
        async with self._looking:
            same_facts, replies = await self._pool.use(self._look)
            differing = sum(a[:_OPENING] != b[:_OPENING] for a, b in zip(replies, self._probes, strict=True))
            plainly_another = not same_facts or 2 * differing > len(replies)
            self.changes += plainly_another
            if (plainly_another or (closely and not alike(replies, self._probes))) and not await self._same_at_rest():
                self.changes += 1
                raise RunFailed(
                    "The server now has another model, template or version, or is broken. No reply that it may have "
                    "given since is stored. Start it as it was, and the same command resumes."
                )

    async def _same_at_rest(self) -> bool:
        """The first look met no load of ours, and load changes a server's arithmetic."""
        seen = set[tuple[int, str]]()
        async with self._pool.lend(alone=True) as connection:
            for _ in range(_QUIET_LOOKS):
                same_facts, replies = await self._look(connection)
                seen.update(enumerate(replies))
                matched = [probe if (n, probe) in seen else None for n, probe in enumerate(self._probes)]
                if same_facts and alike(matched, self._probes):
                    return True
        return False

    async def _look(self, connection: Connection) -> tuple[bool, list[str]]:
        """The replies come first, since they wait for a model that is loading."""
        replies = [each.reply.text for each in await greedy_replies(connection, self._chat, tries=None)]
        return await describe(connection, self._chat.model) == self._server, replies if self._probes else []
