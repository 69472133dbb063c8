"""Telling from a server's own counts that it lacks room, or did not do as it was asked although it said 200."""

import json
from collections.abc import Iterable, Iterator, Sequence

from lab.engine.endpoint.chat import Completion, as_sent
from lab.engine.endpoint.connection import Connection, Failed
from lab.engine.endpoint.probes import FILLER, Probed, count_prompt
from lab.engine.types import Message, Request, Schema
from lab.errors import BadInput, RunFailed
from lab.scoring.thinking import split_thinking

_TOKENS_PER_WORD = 0.9
"""A floor: tokenisers split at spaces, all but a few of them always."""
_BYTES_PER_TOKEN, _SLACK = 4, 8
_MORE_CONTEXT = "Give the server more context (llama-server -c, vLLM --max-model-len, OLLAMA_CONTEXT_LENGTH)"

TokenCounts = dict[tuple[Message, ...], int]
"""The tokens in each prompt of one conversation so far."""


class Audit:
    def __init__(self, probed: Probed, context: int | None) -> None:
        self._probed, self._context = probed, context
        self._read_whole = (0, 0)
        """After how many outages, the bytes of the longest prompt that was counted short and then found whole."""

    async def check_fit(self, connection: Connection, requests: Iterable[tuple[str, Request]]) -> None:
        """Send the longest conversation with filler in place of its replies, and see whether all of it arrives."""
        largest = max(_needs(requests), key=lambda need: _bytes(need[1]) / _BYTES_PER_TOKEN + need[2], default=None)
        if not (largest and self._probed.counts_prompts):
            return
        (name, messages, room), chat = largest, self._probed.chat
        padded = (*messages[:-1], Message("user", messages[-1].content + FILLER * room))
        try:
            needed = max(await count_prompt(connection, chat, *messages), _least_tokens(messages, {})) + room
            has = self._context or await count_prompt(connection, chat, *padded) + _SLACK
            problem = f"it may reach about {needed:,} tokens, and the server reads {has:,}." if needed > has else None
        except Failed as failure:
            problem = f"it fails. {failure}"
        if problem:
            advice = f"{_MORE_CONTEXT}, shorten the prompt or plan, or lower design.max_tokens."
            raise BadInput(f"{name}: with its replies at their longest, {problem}", advice)

    async def check(self, connection: Connection, request: Request, got: Completion, earlier: TokenCounts) -> None:
        probed, sent, advice = self._probed, as_sent(request), f"{_MORE_CONTEXT}, and resume."
        if got.model != probed.answers_as:
            raise RunFailed("The server now answers under another model's name. Give it the run's model, and resume.")
        if got.tokens > sent.max_tokens + 1 and "max_tokens" not in probed.not_taken:
            raise RunFailed(f"The server now ignores `max_tokens`: it wrote {got.tokens:,} for {sent.max_tokens:,}.")
        least, size = _least_tokens(sent.messages, earlier), (connection.link.outages, _bytes(sent.messages))
        if probed.counts_prompts and got.prompt_tokens < least and size > self._read_whole:
            if (read := await count_prompt(connection, probed.chat, *sent.messages)) < least:
                raise RunFailed(f"The server silently cut a prompt of at least {least:,} tokens to {read:,}.", advice)
            self._read_whole = max(size, self._read_whole)
        earlier[sent.messages] = got.prompt_tokens
        if self._context and got.prompt_tokens + got.tokens > self._context + 1:
            raise RunFailed("The server forgot the start of a conversation to make room for a reply.", advice)
        if probed.counts_replies and got.reply.finish == "length" and 0 < got.tokens < sent.max_tokens - 1:
            problem = f"The server cut a reply off after {got.tokens:,} of its {sent.max_tokens:,} tokens"
            raise RunFailed(f"{problem}: it ran out of context, or has a limit of its own.", advice)
        if isinstance(request.constraint, Schema) and probed.counts_replies and got.reply.finish == "stop":
            try:
                json.loads(got.message.content or "", strict=False)
            except ValueError:
                raise RunFailed("The server ignores `response_format`, which gated arms need.") from None


def _needs(requests: Iterable[tuple[str, Request]]) -> Iterator[tuple[str, tuple[Message, ...], int]]:
    """Each with the room for its reply, and for each earlier one at its longest."""
    longest = 0
    for name, request in requests:
        longest, sent = max(longest, request.max_tokens), as_sent(request)
        yield name, sent.messages, sent.max_tokens + longest * sum(each.role == "assistant" for each in sent.messages)


def _least_tokens(messages: tuple[Message, ...], earlier: TokenCounts) -> int:
    """A follow-up holds all of the prompt that it follows, so a dropped plan shows even if the rest is long."""
    known = next((end for end in range(len(messages) - 1, 0, -1) if messages[:end] in earlier), 0)
    # Templates drop the thinking from earlier replies.
    texts = (split_thinking(m.content)[1] or "" if m.role == "assistant" else m.content for m in messages[known:])
    return earlier.get(messages[:known], 0) + int(_TOKENS_PER_WORD * sum(len(text.split()) for text in texts))


def _bytes(messages: Sequence[Message]) -> int:
    return sum(len(message.content.encode()) for message in messages)
