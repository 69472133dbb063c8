"""The chat protocol: from a request to a body, and from a completion to a reply."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import regex
from pydantic import BaseModel, BeforeValidator, Field, JsonValue, model_validator

from lab.engine.endpoint.connection import Body, Connection
from lab.engine.endpoint.server import Server
from lab.engine.types import Choice, Message, Reply, Request, Sampling, Schema

PATH = "/v1/chat/completions"
THINKING_OFF: Body = {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}
_NEUTRAL: Body = {
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "repetition_penalty": 1.0,  # vLLM's name
    "repeat_penalty": 1.0,  # llama-server's
}
_BY_KIND: dict[str, Body] = {
    "llama-server": {"samplers": ["top_k", "top_p", "min_p", "temperature"], "mirostat": 0, "dynatemp_range": 0},
    "Ollama": {"reasoning_effort": "none"},  # older vLLM refuses this value, so it is not sent to all
}
_CHOICE_TOKENS = 32
"""Room for the quotes and white space that JSON allows around a word."""

CONTROL_TEXT = regex.compile(
    r"""<[|｜][^\s<>]{1,40}> | <[^\s<>]{1,40}[|｜]>
      | </?s> | <(?:bos|eos|sop|eop|start_of_turn|end_of_turn|SPECIAL_\d+|extra_id_\d+)> | <seed:[be]os>
      | \[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|gMASK)\]""",  # noqa: RUF001
    regex.VERBOSE,
)
"""The control tokens of the common model families. A server reads these in a message as it does in its template."""


class _Message(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.content is None and not (self.reasoning_content or self.reasoning):
            raise ValueError("no content")
        return self


class _Alternative(BaseModel):
    message: _Message
    finish_reason: Literal["stop", "length"]


_Count = Annotated[int, BeforeValidator(lambda count: count or 0), Field(ge=0)]


class Usage(BaseModel):
    prompt_tokens: _Count = 0
    completion_tokens: _Count = 0


class Completion(BaseModel):
    """Only an answer that ended properly and holds no error has this shape."""

    choices: list[_Alternative] = Field(min_length=1, max_length=1)
    model: str | None = None
    usage: Usage | None = None
    error: None = None

    @property
    def counted(self) -> Usage:
        return self.usage or Usage()

    @property
    def reply(self) -> Reply:
        """With thinking that the server split off put back, so that it is noticed like any other."""
        message = self.choices[0].message
        thinking = (message.reasoning_content or message.reasoning or "").strip()
        text = (f"<think>{thinking}</think>" if thinking else "") + (message.content or "")
        return Reply(text, self.choices[0].finish_reason, self.counted.completion_tokens)


@dataclass(frozen=True)
class Chat:
    server: Server
    sampling: Sampling
    takes_system: bool = True

    def messages(self, messages: Sequence[Message]) -> list[JsonValue]:
        if messages[0].role == "system" and not self.takes_system:
            system, first, *rest = messages
            messages = [Message("user", f"{system.content}\n\n{first.content}"), *rest]
        return [{"role": message.role, "content": defused(message.content)} for message in messages]

    async def complete(self, connection: Connection, request: Request) -> Completion:
        completion = await connection.call(Completion, PATH, self.body(request))
        if completion.counted.completion_tokens >= request.max_tokens:  # some servers say `stop` at the limit too
            completion.choices[0].finish_reason = "length"
        return completion

    def body(self, request: Request) -> Body:
        """`request` has been through `as_sent`."""
        body: Body = {
            "model": self.server.model,
            "messages": self.messages(request.messages),
            "seed": request.seed,
            "max_tokens": request.max_tokens,
            "stream": False,
            **self.sampling.model_dump(),
            **_NEUTRAL,
            **THINKING_OFF,
            **_BY_KIND.get(self.server.kind, {}),
        }
        if isinstance(request.constraint, Schema):
            schema: Body = {"name": "answer", "strict": True, "schema": json.loads(request.constraint.json)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def defused(text: str) -> str:
    """With a zero-width space inside each control token, which the protocol has no way to escape."""
    return CONTROL_TEXT.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", text)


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
