"""The chat protocol: from a request to a body, and from a completion to a reply."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import regex
from pydantic import AliasPath, BaseModel, BeforeValidator, Field, JsonValue, model_validator

from lab.engine.endpoint.connection import TRIES, Body, Connection
from lab.engine.types import Choice, Message, Reply, Request, Schema

PATH = "/v1/chat/completions"
GREEDY: Body = {"temperature": 0}
PENALTIES = ("repeat_penalty", "repetition_penalty")
PLAIN: Body = {
    "chat_template_kwargs": {"enable_thinking": False, "thinking": False},
    "reasoning_effort": "none",
    **dict.fromkeys(PENALTIES, 1.0),
    **dict.fromkeys(("presence_penalty", "frequency_penalty", "mirostat", "dynatemp_range"), 0),
    "samplers": ["penalties", "top_k", "top_p", "min_p", "temperature"],
}
"""Thinking and all other samplers off, under each name that a server may know."""
_CHOICE_TOKENS = 32
"""Room for the quotes and white space that JSON allows around a word."""
_EMPTY_THINKING_TOKENS = 4

CONTROL_TEXT = regex.compile(
    r"""<[|｜][^\s<>]{1,40}> | <[^\s<>]{1,40}[|｜]>
      | </?s> | <(?:bos|eos|sop|eop|start_of_turn|end_of_turn|SPECIAL_\d+|extra_id_\d+)> | <seed:[be]os>
      | \[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|gMASK)\]""",  # noqa: RUF001
    regex.VERBOSE,
)
"""The control tokens of the common model families. A server reads these in a message as it does in its template."""


def _text(content: object) -> object:
    """Content may come in parts, and may hold half of a surrogate pair, which no file can."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        texts = (f"<think>{p['thinking']}</think>" if "thinking" in p else p.get("text") for p in content)
        content = "".join(text for text in texts if isinstance(text, str)) or None
    return regex.sub(r"\p{Surrogate}", "\ufffd", content) if isinstance(content, str) else content


def _count(*path: str) -> int:
    return Field(0, ge=0, validation_alias=AliasPath("usage", *path))


_Text = Annotated[str | None, BeforeValidator(_text)]
_Count = Annotated[int, BeforeValidator(lambda count: count or 0)]


class _Message(BaseModel):
    content: _Text = None
    reasoning_content: _Text = None
    reasoning: _Text = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.content is None and not (self.reasoning_content or self.reasoning):
            raise ValueError("no content")
        return self


class Completion(BaseModel):
    """Only an answer that ended properly has this shape."""

    finish: Literal["stop", "eos", "eos_token", "end_turn", "stop_sequence", "length", "max_tokens"] = Field(
        validation_alias=AliasPath("choices", 0, "finish_reason")
    )
    message: _Message = Field(validation_alias=AliasPath("choices", 0, "message"))
    model: str | None = None
    prompt_tokens: _Count = _count("prompt_tokens")
    tokens: _Count = _count("completion_tokens")
    thinking_tokens: _Count = _count("completion_tokens_details", "reasoning_tokens")

    @property
    def reply(self) -> Reply:
        """With thinking that the server split off or hid put back, so that it is noticed like any other."""
        hidden = "(hidden)" if self.thinking_tokens > _EMPTY_THINKING_TOKENS else ""
        thinking = (self.message.reasoning_content or self.message.reasoning or hidden).strip()
        text = (f"<think>{thinking}</think>" if thinking else "") + (self.message.content or "")
        return Reply(text, "length" if self.finish in ("length", "max_tokens") else "stop", self.tokens)


@dataclass(frozen=True)
class Chat:
    model: str
    sampling: Body
    refused: tuple[str, ...] = ()
    """The fields that are left out, since the server takes no request that has them."""
    takes_system: bool = True

    async def complete(self, connection: Connection, request: Request, tries: int | None = TRIES) -> Completion:
        completion = await connection.call(Completion, PATH, self.body(request), tries)
        if completion.tokens - as_sent(request).max_tokens in (0, 1):  # some servers say `stop` at the limit too
            completion.finish = "length"
        return completion

    def body(self, request: Request) -> Body:
        sent, is_choice = as_sent(request), isinstance(request.constraint, Choice)
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        settings: Body = {"seed": sent.seed, **PLAIN, **(GREEDY if is_choice else self.sampling)}
        body: Body = {"model": self.model, "messages": self.messages(sent.messages), limit: sent.max_tokens}
        body |= {"stream": False} | {name: value for name, value in settings.items() if name not in self.refused}
        if isinstance(sent.constraint, Schema) and not (is_choice and "response_format" in self.refused):
            schema: Body = {"name": "answer", "strict": True, "schema": json.loads(sent.constraint.json)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def messages(self, messages: Sequence[Message]) -> list[JsonValue]:
        """With a zero-width space inside each control token, which the protocol has no way to escape."""
        if messages[0].role == "system" and not self.takes_system:
            system, first, *rest = messages
            messages = [Message("user", f"{system.content}\n\n{first.content}"), *rest]
        return [
            {"role": each.role, "content": CONTROL_TEXT.sub(lambda it: f"{it[0][0]}\u200b{it[0][1:]}", each.content)}
            for each in messages
        ]


def as_sent(request: Request) -> Request:
    """A choice becomes one more turn with a schema, since servers cannot both go on from a lead and keep to one."""
    choice = request.constraint
    if not isinstance(choice, Choice):
        return request
    words = [word.strip() for word in choice.words]
    ask = Message("user", f"Complete your last line. Reply with nothing but the verdict: {' or '.join(words)}.")
    return Request(
        (*request.messages, Message("assistant", choice.lead), ask),
        request.seed,
        max(request.max_tokens, _CHOICE_TOKENS),
        Schema(json.dumps({"type": "string", "enum": words})),
    )
