"""Ollama's Modelfile, by the grammar of its `parser.ParseFile`."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from lab.errors import BadInput
from lab.tryout.prompt_files.formats.chat import system_text
from lab.tryout.prompt_files.sources import PromptSource
from lab.tryout.prompt_files.taken import Taken

SIGN = r"(?m)\A(?:\s|#.*)*+(?=(?:FROM|SYSTEM|PARAMETER|TEMPLATE) )(?s:.*?)^FROM \S+ *$"

_GAP = regex.compile(r"(?:\s|#.*)*+")
# A quoted value has no escapes, and ends with the first line that ends in its quotes.
_INSTRUCTION = regex.compile(
    r'''(?: (?<name>FROM|SYSTEM|TEMPLATE|ADAPTER|DRAFT|LICENSE|RENDERER|PARSER|REQUIRES)
          | (?<name>PARAMETER) [ \t]++ (?<key>\w+)
          | (?<name>MESSAGE) [ \t]++ (?<key>system|user|assistant) )
        [ \t]++ (?: """(?<value>(?s:.*?))""" | (?!""")"(?<value>(?s:.*?))" | (?!")(?<value>.*+) ) [ \t]*+ $''',
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)


def read(text: str, source: PromptSource) -> Taken:
    systems, messages = [], []
    settings: dict[str, list[tuple[str, str]]] = {}
    for name, key, value in _instructions(text, source):
        if name == "SYSTEM":
            systems.append(("system", value))
        elif name == "MESSAGE":
            messages.append((key, value))
        elif name != "LICENSE":
            settings.setdefault(name, []).append((key, value))
    taken = system_text(source, systems[-1:] + messages, {name: sorted(each) for name, each in settings.items()})
    if len(systems) > 1:
        return replace(taken, notes=(*taken.notes, f"only the last of its {len(systems)} SYSTEMs counts, as in Ollama"))
    return taken


def _instructions(text: str, source: PromptSource) -> Iterator[tuple[str, str, str]]:
    at = 0
    while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text):
        if not (found := _INSTRUCTION.match(text, at)):
            line = text.count("\n", 0, at) + 1
            raise BadInput(
                f"{source.label}:{line}: is no instruction, or its quotes are never closed at a line's end. "
                'Put a text of several lines between """ and """.'
            )
        yield found["name"].upper(), found["key"] or "", found["value"].strip()
        at = found.end()
