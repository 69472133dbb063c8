"""YAML as people type it: every value is the text as written, and every problem has a line."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lab.errors import BadInput

MAX_DEPTH = 12
_HASH_IN_TEXT = re.compile(r" #\w")
_PASTED = {
    r" *(?:-|(?:- )?\w+:)? *\xa0": "holds a no-break space, as text from a web page may. Type a plain space",
    r"```": "is a Markdown fence. Remove it, and the one that closes it",
    r".*[\x00-\x08\x0b-\x1f]": "holds a control character, as text from a terminal may. Remove it",
}
_NOTHING = ("", "~", "null")
_HINTS = {
    "tuple_type": "must be a list, as in [a, b]",
    "string_type": "must be text. Put it in quotes",
    "model_type": "must be a mapping of `key: value` lines",
    "dict_type": "must be a mapping of `key: value` lines",
    "too_short": "lists too few items. Add one",
    "missing": "is missing. Add it",
}

Where = tuple[str | int, ...]
M = TypeVar("M", bound=BaseModel)


class YamlDocument:
    """One YAML text, read from the parser's events so that `no`, `3.10` and `404` stay as typed.

    ruamel.yaml keeps positions only where it also makes `3.10` a number, and is some 35 times slower. PyYAML's
    `compose` stops at the first text that starts with `*`, where this goes on to report every problem.
    """

    def __init__(self, path: Path, text: str, first_line: int = 1) -> None:
        self._path = path
        self._first_line = first_line
        self._rows = text.split("\n")
        self._lines: dict[Where, int] = {(): first_line}
        self._anchors: dict[str, object] = {}
        self._problems: list[str] = []
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        try:
            starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
            first = next(starts, None)
            self.data = (first and self._value(first, ())) or {}
            if second := next((event for event in starts if getattr(event, "value", None) != ""), None):
                raise BadInput(f"{path}:{self._line(second)}: starts a second YAML document. Remove the `---`.")
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise BadInput(
                f"{path}:{first_line + (mark.line if mark else 0)}: is not valid YAML "
                f"({getattr(error, 'problem', None) or getattr(error, 'reason', '')}). Indent with spaces, and "
                "put text that holds `: ` or starts with a symbol in quotes or under `|`.",
                *self._pasted(),
            ) from None

    def problem(self, where: Where, message: str) -> str:
        """A message that names the file, the line and the key."""
        known = next(where[:n] for n in range(len(where), -1, -1) if where[:n] in self._lines)
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in where)
        return f"{self._path}:{self._lines[known]}: {key[1:] + ': ' if key else ''}{message}."

    def parse(self, model: type[M]) -> M:
        """The document as a record, or BadInput with all its problems."""
        try:
            record = model.model_validate(self.data)
        except ValidationError as error:
            failed = [details for details in error.errors() if not _only_follows(details)]
            problems = [self.problem(details["loc"], _explain(details, model)) for details in failed]
            raise BadInput(*self._problems, *problems, *self._pasted()) from None
        if self._problems:
            raise BadInput(*self._problems)
        return record

    def _pasted(self) -> Iterator[str]:
        """Likely causes of an error, which the parser does not name and an editor may not show."""
        for pattern, cause in _PASTED.items():
            if line := next((n for n, row in enumerate(self._rows, 1) if re.match(pattern, row)), None):
                yield f"{self._path}:{self._first_line + line - 1}: {cause}."

    def _value(self, event: yaml.Event, where: Where) -> object:
        self._lines.setdefault(where, self._line(event))
        if len(where) > MAX_DEPTH:
            raise BadInput(self.problem(where[:1], f"is nested more than {MAX_DEPTH} deep"))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self._problems.append(self.problem(where, "starts with `*`. Put it in quotes"))
            return self._anchors.get(str(event.anchor), "alias")
        if getattr(event, "tag", None):
            self._problems.append(self.problem(where, "starts with `!`. Put it in quotes"))
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            if self._cut_short(event):
                self._problems.append(self.problem(where, "is cut short by ` #`. Put it in quotes"))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = iter(self._next, None)
            value = [self._value(item, (*where, n)) for n, item in enumerate(items)]
        else:
            value = self._mapping(where)
        if anchor := getattr(event, "anchor", None):
            self._anchors[anchor] = value
        return value

    def _mapping(self, where: Where) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key_event in iter(self._next, None):
            if not isinstance(key_event, yaml.ScalarEvent):
                raise BadInput(self.problem(where, "starts with `{` or `[`. Put it in quotes"))
            here = (*where, key_event.value)
            earlier = self._lines.get(here)
            self._lines[here] = self._line(key_event)
            if earlier:
                self._problems.append(self.problem(here, f"is already set on line {earlier}. Keep one"))
            event = next(self._events)
            value = self._value(event, (*here, "again") if earlier else here)
            if not (isinstance(event, yaml.ScalarEvent) and not event.style and value in _NOTHING):
                mapping.setdefault(key_event.value, value)
        return mapping

    def _cut_short(self, event: yaml.ScalarEvent) -> bool:
        """YAML would silently drop the end of `it is ticket #12 now`. A comment has a space after its `#`."""
        end = event.end_mark
        if event.style or " " not in event.value or end is None or end.line >= len(self._rows):
            return False
        return bool(_HASH_IN_TEXT.match(self._rows[end.line], end.column))

    def _next(self) -> yaml.Event | None:
        event: yaml.Event = next(self._events)
        return None if isinstance(event, yaml.CollectionEndEvent) else event

    def _line(self, event: yaml.Event) -> int:
        return self._first_line + (event.start_mark.line if event.start_mark else 0)


def _only_follows(details: ErrorDetails) -> bool:
    """A list is reported as too short when its items were all refused, which says nothing new."""
    return details["type"] == "too_short" and len(details["input"]) >= details["ctx"]["min_length"]


def _explain(details: ErrorDetails, model: type[BaseModel]) -> str:
    if details["type"] == "extra_forbidden":
        schema = model.model_json_schema()
        keys = {key for part in (schema, *schema.get("$defs", {}).values()) for key in part["properties"]}
        typed = str(details["loc"][-1])
        close = difflib.get_close_matches(typed.lower(), keys - {typed}, n=1)
        return "is not a key that the lab knows here. " + (f"Write `{close[0]}`" if close else "Remove it")
    if details["type"] == "value_error":
        return details["msg"].removeprefix("Value error, ")
    return _HINTS.get(details["type"]) or f"{details['msg'].removeprefix('Input ')}, not `{details['input']}`"
