"""Telling from a completion's own counts that the server did not do as it was asked, although it said 200."""

import json
from collections.abc import Mapping, Sequence

from lab.engine.endpoint.chat import Completion
from lab.engine.endpoint.probes import Probed
from lab.engine.types import Message, Request
from lab.errors import RunFailed
from lab.scoring.thinking import split_thinking

_TOKENS_PER_WORD = 0.9
"""A floor: tokenisers split at spaces, all but a few of them always."""
_MORE_CONTEXT = "Give it more context (llama-server -c, vLLM --max-model-len, OLLAMA_CONTEXT_LENGTH), and resume."

TokenCounts = Mapping[tuple[Message, ...], int]
"""The tokens in each prompt of one conversation so far."""


def audit(request: Request, completion: Completion, earlier: TokenCounts, probed: Probed, context: int | None) -> None:
    reply, prompt = completion.reply, completion.counted.prompt_tokens
    if completion.model != probed.answers_as:
        raise RunFailed("The server now answers under another model's name. Give it the run's model, and resume.")
    if reply.tokens > request.max_tokens + 1:  # some servers count the token that ends the reply
        raise RunFailed(f"The server ignores `max_tokens`: it wrote {reply.tokens:,} for {request.max_tokens:,}.")
    if probed.counts_prompts and prompt < (least := _least_tokens(request.messages, earlier)):
        raise RunFailed(f"The server silently cut a prompt of at least {least:,} tokens to {prompt:,}.", _MORE_CONTEXT)
    if context and prompt + reply.tokens > context + 1:
        raise RunFailed("The server forgot the start of a conversation to make room for a reply.", _MORE_CONTEXT)
    if not probed.counts_replies:
        return
    if reply.finish == "length" and 0 < reply.tokens < request.max_tokens - 1:
        raise RunFailed(
            f"The server cut a reply off after {reply.tokens:,} of its {request.max_tokens:,} tokens: "
            "it ran out of context, or has a limit of its own.",
            _MORE_CONTEXT,
        )
    if request.constraint and reply.finish == "stop" and not _is_json(completion.choices[0].message.content or ""):
        raise RunFailed("The server ignores `response_format`, which gated arms need.")


def _least_tokens(messages: tuple[Message, ...], earlier: TokenCounts) -> int:
    """A follow-up holds all of the prompt that it follows, so a dropped plan shows even if the rest is long."""
    known = next((end for end in range(len(messages) - 1, 0, -1) if messages[:end] in earlier), 0)
    return earlier.get(messages[:known], 0) + int(_TOKENS_PER_WORD * _words(messages[known:]))


def _words(messages: Sequence[Message]) -> int:
    """Templates drop the thinking from earlier replies."""
    texts = (split_thinking(m.content)[1] or "" if m.role == "assistant" else m.content for m in messages)
    return sum(len(text.split()) for text in texts)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except ValueError:
        return False
    return True
