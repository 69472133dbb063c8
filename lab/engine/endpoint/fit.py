"""Refusing, before a run, a conversation that the server has no room for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import BaseModel

from lab.engine.endpoint.chat import Chat, as_sent, defused
from lab.engine.endpoint.connection import Connection, Refused
from lab.engine.endpoint.probes import FILLER, QUESTIONS, Probed, count_prompt
from lab.engine.types import Message, Request
from lab.errors import BadInput

_TOKENS_PER_MESSAGE = 6
"""What a template puts around a message."""
_BYTES_PER_TOKEN = 4
_PROBE_SLACK = 8
_FIX = "Give the server more context, shorten the prompt or plan, or lower design.max_tokens."


class _Tokens(BaseModel):
    tokens: list[int]


class _Need(NamedTuple):
    name: str
    messages: tuple[Message, ...]
    room: int
    """For the reply, and for each earlier one at its longest."""

    @property
    def size(self) -> int:
        return sum(len(message.content.encode()) for message in self.messages)


async def check_fit(
    connection: Connection, chat: Chat, probed: Probed, requests: Iterable[tuple[str, Request]]
) -> None:
    counter = _Counter(connection, chat)
    context = chat.server.context
    question = await counter.count(QUESTIONS[0]) if context else None
    if context and question is not None:
        opening = max(probed.first_prompt_tokens - question - _TOKENS_PER_MESSAGE, 0)
        for need in _needs(requests):
            # No token is shorter than a byte, so only as many messages are counted as it takes to show a fit.
            total = opening + _TOKENS_PER_MESSAGE * len(need.messages) + need.room + need.size
            for text in sorted((message.content for message in need.messages), key=len, reverse=True):
                if total > context:
                    total += (await counter.count(text) or 0) - len(text.encode())
            if total > context:
                raise _too_long(need, total, context)
    elif largest := max(_needs(requests), key=lambda need: need.size / _BYTES_PER_TOKEN + need.room, default=None):
        if context and largest.room >= context:
            raise _too_long(largest, largest.room + largest.size // _BYTES_PER_TOKEN, context)
        if probed.counts_prompts and (context or probed.counts_replies):
            await _probe_at_longest(connection, chat, largest)


async def _probe_at_longest(connection: Connection, chat: Chat, need: _Need) -> None:
    """Send the conversation with filler in place of its replies, and see whether all the filler arrives."""
    *history, last = need.messages
    padded = Message(last.role, last.content + FILLER * need.room)
    try:
        bare = await count_prompt(connection, chat, *need.messages)
        if chat.server.context and bare + need.room > chat.server.context:
            raise _too_long(need, bare + need.room, chat.server.context)
        whole = await count_prompt(connection, chat, *history, padded)
    except Refused as refusal:
        raise BadInput(f"{need.name}: was tried at its longest. {refusal}", _FIX) from None
    if whole < bare + need.room - _PROBE_SLACK:
        raise BadInput(
            f"{need.name}: with its replies, this conversation may reach {bare + need.room:,} tokens or more, and the "
            f"server silently cut it to {whole:,}. {_FIX} For Ollama, set OLLAMA_CONTEXT_LENGTH."
        )


def _too_long(need: _Need, total: int, context: int) -> BadInput:
    return BadInput(
        f"{need.name}: with its replies, this conversation may reach about {total:,} tokens, and the server has "
        f"{context:,} for each request. {_FIX}"
    )


def _needs(requests: Iterable[tuple[str, Request]]) -> Iterator[_Need]:
    longest = 0
    for name, request in requests:
        longest = max(longest, request.max_tokens)
        sent = as_sent(request)
        earlier = sum(message.role == "assistant" for message in sent.messages)
        yield _Need(name, sent.messages, earlier * longest + sent.max_tokens)


class _Counter:
    """Counts each text once with the server's own tokeniser. None where it offers none."""

    def __init__(self, connection: Connection, chat: Chat) -> None:
        self._connection, self._server = connection, chat.server
        self._counts: dict[str, int | None] = {"": 0}

    async def count(self, text: str) -> int | None:
        if text not in self._counts:
            key = "content" if self._server.kind == "llama-server" else "prompt"
            found = await self._connection.find(
                _Tokens, "/tokenize", {"model": self._server.model, key: defused(text), "add_special_tokens": False}
            )
            self._counts[text] = len(found.tokens) if found else None
        return self._counts[text]
