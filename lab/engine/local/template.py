"""From messages to a prompt's text, through the model's own chat template."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from lab.engine.types import Message
from lab.errors import BadInput
from lab.scoring.thinking import split_thinking

FROZEN_DATE = datetime(2025, 1, 1)
"""Some templates print today's date, which would change every prompt at midnight."""

_USER = Message("user", "Hello")
_SYSTEM = Message("system", "§§")
_NO_THINK = Message("system", "/no_think")
"""Nemotron Nano v2's switch, which its template reads and removes."""
_SHIELD = "\ud801"
"""Hides a message's own `/think` from such a template. A lone surrogate is in no text that was decoded from bytes."""


class Template:
    """A chat template with thinking off. One that cannot turn it off is refused."""

    def __init__(self, source: str | None, bos: str, eos: str) -> None:
        if not source:
            raise BadInput("The model has no chat template. Use a GGUF of its instruct or chat variant.")
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.loopcontrols", Jinja2ChatFormatter.IgnoreGenerationTags],
        )
        environment.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False, **options})
        environment.globals.update(
            raise_exception=_refuse,
            strftime_now=FROZEN_DATE.strftime,
            bos_token=bos,
            eos_token=eos,
            add_generation_prompt=True,
            enable_thinking=False,
            thinking=False,
            thinking_budget=0,
        )
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise BadInput(f"The model's chat template is not valid Jinja ({error}). Use another GGUF.") from None
        self._switch: tuple[Message, ...] = ()
        bare = self._fill([_USER])
        if split_thinking(bare)[1] is None and _NO_THINK.content in source:
            self._switch = (_NO_THINK,)
            bare = self._fill([_USER])
        if split_thinking(bare)[1] is None or "<|channel|>analysis" in source:
            raise BadInput(
                "This model cannot stop thinking: its chat template starts every reply with thinking, whatever it is "
                "asked. The lab measures answers given without thinking. Use the model's instruct variant."
            )
        try:
            with_system = self._fill([_SYSTEM, _USER])
        except BadInput:
            with_system = ""
        self._takes_system = _SYSTEM.content in with_system
        self.notes: tuple[str, ...] = ()
        if not self._takes_system:
            self.notes = (
                "The model's template has no system role, so each prompt is merged into the first user turn.",
            )
        elif len(bare) > len(with_system):
            self.notes = ("Given no system message, as under `none`, the model's template adds one of its own.",)

    def render(self, messages: Sequence[Message]) -> str:
        if messages[0].role == "system" and not self._takes_system:
            system, first, *rest = messages
            messages = [Message("user", f"{system.content}\n\n{first.content}"), *rest]
        return self._fill(messages)

    def _fill(self, messages: Sequence[Message]) -> str:
        if self._switch:
            messages = [
                m if m.role == "assistant" else Message(m.role, m.content.replace("/", f"/{_SHIELD}")) for m in messages
            ]
        turns = [{"role": m.role, "content": m.content} for m in (*messages, *self._switch)]
        try:
            return self._template.render(messages=turns).replace(_SHIELD, "")
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise BadInput(f"The model's chat template refuses a conversation ({error}). Use another GGUF.") from None


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
