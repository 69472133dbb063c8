"""The `Engine` for `--endpoint`."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count

from pydantic import BaseModel

from lab.engine import types
from lab.engine.endpoint.address import read_address
from lab.engine.endpoint.audit import Audit, TokenCounts
from lab.engine.endpoint.batch import InFlightBatch
from lab.engine.endpoint.chat import CONTROL_TEXT, Chat
from lab.engine.endpoint.connection import Failed, Link
from lab.engine.endpoint.pool import Pool
from lab.engine.endpoint.probes import Probed, probe
from lab.engine.endpoint.server import Server, describe, find_model, shown_name
from lab.engine.endpoint.watch import Watch
from lab.engine.types import Choice, Identity, Message, Missing, Rendered, Replies, Reply, Request, Sampling
from lab.errors import RunFailed

BLOCK_SIZE = 64
"""The same at any concurrency, so that a run can be resumed at another."""
_ATTEMPTS = 3
_BACK_OFF, _REGROWTH = 0.75, 0.01
"""Of the requests at once: the share kept after a failure under load, and how many each reply adds again."""


class _Prompt(BaseModel):
    prompt: str


def served_model(url: str, wanted: str, insist: bool) -> str:
    """The server's name for the model that will answer."""
    with closing(Pool(Link(read_address(url)))) as pool:
        found = pool.run(pool.use(find_model, wanted, insist)).id
    return found if found == wanted else shown_name(found)


class EndpointEngine:
    def __init__(self, url: str, model: str, sampling: Sampling, concurrency: int | None) -> None:
        pool = self._pool = Pool(Link(read_address(url)))
        try:
            served = pool.run(pool.use(find_model, model, True)).id
            probed = pool.run(pool.use(probe, Chat(served, sampling.model_dump())))
            server = pool.run(pool.use(describe, served))
        except BaseException:
            self.close()
            raise
        self._chat, self._audit = probed.chat, Audit(probed, server.context)
        self._watch = Watch(pool, probed.chat, server, probed.replies)
        self.identity = _identity(server, probed, sampling)
        pool.limit = self.concurrency = concurrency or server.slots
        # A block is at least half full, and two more fill the connections that the tails of others leave idle.
        self.lanes = 2 + 2 * self.concurrency // BLOCK_SIZE
        self._batch_numbers, self._backed_off = count(), False
        self._notes = dict.fromkeys(_notes(probed))

    def adopt(self, recorded: Identity) -> None:
        if recorded.engine == self.identity.engine:
            self.identity = self.identity.model_copy(update={"block_size": recorded.block_size})

    def start(self) -> tuple[str, ...]:
        return (f"{self.identity.weights}, with up to {self.concurrency} requests at once.", *self._notes)

    def render(self, messages: Sequence[Message]) -> Rendered:
        body = self._chat.body(Request(tuple(messages), 1, 1))
        if found := self._pool.run(self._pool.use(lambda each: each.find(_Prompt, "/apply-template", body))):
            return Rendered(text=found.prompt, notes=tuple(self._notes))
        unseen = "These are the messages as sent. The server applies its own chat template, which it does not show."
        return Rendered(text=json.dumps(body["messages"], indent=1, ensure_ascii=False), notes=(unseen, *self._notes))

    def check(self, requests: Iterable[tuple[str, Request]]) -> None:
        self._pool.run(self._pool.use(self._audit.check_fit, self._noting(requests)))

    def generate(self, block: Sequence[types.Conversation], on_progress: types.ProgressCallback) -> list[Replies]:
        ask = partial(self._ask, next(self._batch_numbers))
        for _ in range(_ATTEMPTS):
            changes, batch = self._watch.changes, InFlightBatch(block, ask)
            replies = self._pool.run(batch.run(), partial(batch.tell, on_progress))
            self._pool.run(self._watch.confirm(), partial(batch.tell, on_progress))
            batch.tell(on_progress)
            if self._watch.changes == changes:  # otherwise it had another model for a while
                return replies
        raise RunFailed("The server keeps switching between models. Give it the run's model alone, and resume.")

    def close(self) -> None:
        self._pool.close()

    async def _ask(self, block: int, conversation: int, request: Request, counts: TokenCounts) -> Reply | Missing:
        """Earlier blocks and conversations go first, so that a follow-up finds its review in the server's cache.

        A request that fails twice gets the server to itself, since its slots may share a cache that they overfill.
        """
        missing = Missing("")
        for alone in (False, False, True):
            try:
                async with self._pool.lend(block, conversation, alone=alone) as connection:
                    completion = await self._chat.complete(connection, request, tries=1)
                    await self._audit.check(connection, request, completion, counts)
            except Failed as failure:
                missing = Missing(str(failure))
                if not alone:
                    await self._watch.after_a_failure()
            else:
                self._set_load(missing.cause if alone else None)
                await self._watch.after_a_reply(request)
                return completion.reply
        return missing

    def _set_load(self, failure: str | None) -> None:
        limit = self._pool.limit
        self._pool.limit = max(limit * _BACK_OFF, 1) if failure else min(limit + _REGROWTH, self.concurrency)
        if self._pool.limit < limit and not self._backed_off:
            self._backed_off = True
            logging.getLogger(__name__).warning("Sending fewer requests at once, since they fail together. %s", failure)

    def _noting(self, requests: Iterable[tuple[str, Request]]) -> Iterator[tuple[str, Request]]:
        """Note on the way whatever the protocol cannot carry as it is."""
        texts: set[str] = set()
        for name, request in requests:
            texts.update(message.content for message in request.messages)
            if isinstance(request.constraint, Choice):
                self._notes["On a server, a verdict is asked for in one more turn."] = None
            yield name, request
        if marks := sorted({mark for text in texts for mark in CONTROL_TEXT.findall(text)}):
            note = f"A server would take text such as {marks[0]} for a control token, so it holds a zero-width space."
            self._notes[note] = None


def _identity(server: Server, probed: Probed, sampling: Sampling) -> Identity:
    unusual = {"refused": probed.chat.refused, "not_taken": probed.not_taken}
    return Identity(
        engine="endpoint",
        weights=server.weights,
        library=server.library,
        device="a server",
        sampling=sampling,
        batch={"template": server.template, "system_role": probed.chat.takes_system}
        | {key: " ".join(names) for key, names in unusual.items() if names},
        block_size=BLOCK_SIZE,
        exact=False,
        probes=probed.replies,
        parameters=server.parameters,
    )


def _notes(probed: Probed) -> Iterator[str]:
    if names := ", ".join(f"`{name}`" for name in probed.not_taken):
        yield f"The server refuses or ignores {names}, and goes by its own settings, alike for all prompts."
    if not probed.chat.takes_system:
        yield "The server's template has no system role, so each prompt is merged into the first user turn."
    if not probed.replies:
        yield (
            "The server does not repeat a greedy reply, so other weights under the same name would go unnoticed, "
            "and no replies are reused from other runs."
        )
    if not probed.counts_prompts:
        yield "The server does not count a prompt's tokens, so a prompt that it shortened would go unnoticed."
