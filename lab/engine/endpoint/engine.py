"""The `Engine` for `--endpoint`."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TypeVar

from pydantic import BaseModel

from lab.engine.endpoint import probes
from lab.engine.endpoint.address import read_address
from lab.engine.endpoint.audit import audit
from lab.engine.endpoint.batch import InFlightBatch
from lab.engine.endpoint.chat import CONTROL_TEXT, THINKING_OFF, Chat, Completion, as_sent
from lab.engine.endpoint.connection import Body, Connection, Link, Refused
from lab.engine.endpoint.fit import check_fit
from lab.engine.endpoint.pool import Loop, Pool
from lab.engine.endpoint.server import Server, describe, find_model, shown_name
from lab.engine.endpoint.watch import Look, Watch
from lab.engine.types import (
    Choice,
    Conversation,
    Identity,
    Message,
    ProgressCallback,
    Rendered,
    Replies,
    Reply,
    Request,
    Sampling,
)
from lab.errors import BadInput, RunFailed

BLOCK_SIZE = 64
"""The same at any concurrency, so that a run can be resumed at another."""
_ATTEMPTS = 3

T = TypeVar("T")


class _Prompt(BaseModel):
    prompt: str


def served_model(url: str, wanted: str, insist: bool) -> str:
    """The server's name for the model that will answer."""

    async def ask() -> str:
        async with aclosing(Connection(Link(read_address(url)))) as connection:
            found = await find_model(connection, wanted, insist)
        return found if found == wanted else shown_name(found)

    with ThreadPoolExecutor(1) as thread:  # a notebook already runs an event loop on this one
        return thread.submit(asyncio.run, ask()).result()


class EndpointEngine:
    def __init__(self, url: str, model: str, sampling: Sampling, concurrency: int | None) -> None:
        self._link = Link(read_address(url))
        self._pool, self._loop = Pool(self._link), Loop()
        try:
            self._chat, self._probed = self._alone(partial(_meet, model=model, sampling=sampling))
        except BaseException:
            self.close()
            raise
        server = self._chat.server
        self.identity = _identity(self._chat, self._probed)
        self.concurrency = concurrency or server.slots
        self._pool.grow(self.concurrency)
        # A block is at least half full, and two more fill the connections that the tails of others leave idle.
        self.lanes = 2 + 2 * self.concurrency // BLOCK_SIZE
        self._batch_numbers = count()
        self._watch = Watch(Look(_facts(server), self._probed.replies), self._look, self._link.failures)
        self._takes_schemas: bool | None = None
        self._settings_tried = False
        self._notes = dict.fromkeys(_server_notes(self._chat, self._probed))

    def adopt(self, recorded: Identity) -> None:
        if recorded.engine == self.identity.engine:
            self.identity = self.identity.model_copy(update={"block_size": recorded.block_size})

    def start(self) -> tuple[str, ...]:
        self._try_settings()
        return (f"{self.identity.weights}, with up to {self.concurrency} requests at once.", *self._notes)

    def render(self, messages: Sequence[Message]) -> Rendered:
        server, sent = self._chat.server, self._chat.messages(messages)
        body: Body = {"model": server.model, "messages": sent, **THINKING_OFF}
        if server.kind == "llama-server" and (found := self._alone(lambda c: c.find(_Prompt, "/apply-template", body))):
            return Rendered(text=found.prompt, notes=tuple(self._notes))
        unseen = "These are the messages as sent. The server applies its own chat template, which it does not show."
        return Rendered(text=json.dumps(sent, indent=1, ensure_ascii=False), notes=(unseen, *self._notes))

    def check(self, requests: Iterable[tuple[str, Request]]) -> None:
        noted = self._noting(requests)
        self._alone(lambda connection: check_fit(connection, self._chat, self._probed, noted))
        self._try_settings()

    def generate(self, block: Sequence[Conversation], on_progress: ProgressCallback) -> list[Replies]:
        number = next(self._batch_numbers)
        for _ in range(_ATTEMPTS):
            batch = InFlightBatch(number, block, self._pool, self._ask)
            replies = self._loop.run(self._confirmed(batch), partial(batch.tell, on_progress))
            batch.tell(on_progress)
            if replies is not None:
                return replies
        raise RunFailed("The server keeps switching between models. Give it the run's model alone, and resume.")

    def close(self) -> None:
        self._loop.close(self._pool.close)

    def _alone(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        async def borrowed() -> T:
            async with self._pool.lend() as connection:
                return await work(connection)

        return self._loop.run(borrowed())

    def _try_settings(self) -> None:
        if not self._settings_tried:
            if note := self._alone(lambda connection: probes.try_settings(connection, self._chat, self._probed)):
                self._notes[note] = None
            self._settings_tried = True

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

    async def _confirmed(self, batch: InFlightBatch) -> list[Replies] | None:
        """None if the server had another model for a while, and has the run's again."""
        changes = self._watch.changes
        replies = await batch.run()
        async with self._pool.lend() as connection:
            await self._watch.confirm(connection)
        return replies if self._watch.changes == changes else None

    async def _ask(self, connection: Connection, request: Request, counts: dict[tuple[Message, ...], int]) -> Reply:
        sent, is_choice = as_sent(request), isinstance(request.constraint, Choice)
        async with self._watch.asking():
            completion = await (self._choose if is_choice else self._chat.complete)(connection, sent)
        await self._watch.after_a_reply(connection)
        checked = replace(sent, constraint=None) if is_choice else sent
        audit(checked, completion, counts, self._probed, self._chat.server.context)
        counts[sent.messages] = completion.counted.prompt_tokens
        return completion.reply

    async def _choose(self, connection: Connection, sent: Request) -> Completion:
        """The first answer shows whether the server takes a schema, and then all arms are asked in that way."""
        chat = replace(self._chat, sampling=probes.GREEDY)
        if self._takes_schemas is not False:
            try:
                completion = await chat.complete(connection, sent)
            except RunFailed:
                if self._takes_schemas:
                    raise
                self._takes_schemas = False
            else:
                self._takes_schemas = True
                return completion
        return await chat.complete(connection, replace(sent, constraint=None))

    async def _look(self, connection: Connection) -> Look:
        server = await describe(connection, await find_model(connection, self._chat.server.model, insist=False))
        if server.weights == self.identity.weights:
            self._chat = replace(self._chat, server=server)  # it may have come back from another folder
        replies = (await probes.probe(connection, self._chat)).replies if self.identity.probes else ()
        return Look(_facts(server), replies)


def _facts(server: Server) -> object:
    return server.kind, server.weights, server.version, server.template


async def _meet(connection: Connection, model: str, sampling: Sampling) -> tuple[Chat, probes.Probed]:
    chat = Chat(await describe(connection, model), sampling)
    try:
        probed = await probes.first_probe(connection, chat)
    except Refused as refusal:
        raise BadInput(*refusal.problems, "Check --endpoint, or give the server's model with --model.") from None
    return replace(chat, takes_system=await probes.takes_system(connection, chat, probed)), probed


def _identity(chat: Chat, probed: probes.Probed) -> Identity:
    server = chat.server
    return Identity(
        engine="endpoint",
        weights=server.weights,
        library=f"{server.kind} {server.version}".strip(),
        device="a server",
        sampling=chat.sampling,
        batch={"template": server.template, "system_role": chat.takes_system},
        block_size=BLOCK_SIZE,
        exact=False,
        probes=probed.replies,
        parameters=server.size,
    )


def _server_notes(chat: Chat, probed: probes.Probed) -> Iterator[str]:
    if not chat.takes_system:
        yield "The server's template has no system role, so each prompt is merged into the first user turn."
    if not probed.replies:
        yield (
            "The server does not repeat a greedy reply, so other weights under the same name would go unnoticed, "
            "and no replies are reused from other runs."
        )
    if not probed.counts_prompts:
        yield "The server does not count a prompt's tokens, so a prompt that it shortened would go unnoticed."
