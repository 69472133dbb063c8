"""YAML as people type it: every value is the text as written, and every problem has a line."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from lab.common.excerpt import excerpt
from lab.errors import BadInput
from lab.study.hints import explain, only_follows, pasted
from lab.study.losses import cut_by_comment, kind_of, split_by_comma

MAX_DEPTH = 12
MAX_SIZE = 2_000_000
"""Of a document with its aliases written out, in characters and `_NODE_SIZE` for each value."""
_NODE_SIZE = 20
MAX_PROBLEMS = 50
_IN_QUOTES = "Put the text in quotes or under `|`"
_CUT = f"is cut short by ` #`. {_IN_QUOTES}, or put a comment on a line of its own, in line with the key"
_NO_VALUE = "has no value. Write `key: value` with a space, decimals as 0.7, and text with a comma in quotes"
_HEADING = re.compile(r"(^ *|: )#", re.MULTILINE)
_NOTHING = ("", "~", "null")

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
        self._text = text = text.lstrip("\ufeff")
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._lines: dict[Where, int] = {(): first_line}
        self._anchors: dict[str, tuple[object, int]] = {}
        self._unused_anchors: dict[str, Where] = {}
        self._blanks: list[tuple[dict[str, object], str]] = []
        self._size = 0
        self._problems: list[str] = []
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        try:
            starts = (event for event in self._events if isinstance(event, yaml.NodeEvent))
            first = next(starts, None)
            self.data = (first and self._value(first, (), -1)) or {}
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
        for anchor, where in self._unused_anchors.items():
            self._note(where, f"would lose its first word, `&{anchor}`. {_IN_QUOTES}")

    def problem(self, where: Where, message: str) -> str:
        """A message that names the file, the line and the key."""
        known = next(where[:n] for n in range(len(where), -1, -1) if where[:n] in self._lines)
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in where)
        return f"{self._path}:{self._lines[known]}: {excerpt(key[1:]) + ': ' if key else ''}{message}."

    def parse(self, model: type[M]) -> M:
        """The document as a record, or BadInput with all its problems."""
        problems = [*self._problems, *self._unknown_blanks(model)]
        try:
            record = model.model_validate(self.data)
        except ValidationError as error:
            failed = [details for details in error.errors() if not only_follows(details)][:MAX_PROBLEMS]
            problems += [self.problem(details["loc"], explain(details, model)) for details in failed]
            raise BadInput(*dict.fromkeys(problems), *self._pasted()) from None
        if problems:
            raise BadInput(*problems)
        return record

    def _unknown_blanks(self, model: type[M]) -> list[str]:
        """A key with no value counts as left out, but only a key that the model knows."""
        for mapping, key in self._blanks:
            mapping[key] = None
        try:
            if self._blanks:
                model.model_validate(self.data)
        except ValidationError as error:
            unknown = [details for details in error.errors() if details["type"] == "extra_forbidden"][:MAX_PROBLEMS]
            return [self.problem(details["loc"], explain(details, model)) for details in unknown]
        finally:
            for mapping, key in self._blanks:
                del mapping[key]
        return []

    def _note(self, where: Where, message: str) -> None:
        if len(self._problems) < MAX_PROBLEMS:
            self._problems.append(self.problem(where, message))

    def _pasted(self) -> list[str]:
        return [f"{self._path}:{self._first_line + row}: {cause}." for row, cause in pasted(self._text)]

    def _value(self, event: yaml.Event, where: Where, indent: int) -> object:
        """`indent` is the column of the value's key or dash."""
        self._lines.setdefault(where, self._line(event))
        if len(where) > MAX_DEPTH:
            raise BadInput(self.problem(where[:1], f"is nested more than {MAX_DEPTH} deep"))
        before, anchor = self._size, getattr(event, "anchor", None)
        if isinstance(event, yaml.AliasEvent):
            if anchor not in self._anchors:
                self._note(where, "starts with `*`. Put it in quotes")
            self._unused_anchors.pop(str(anchor), None)
            value, size = self._anchors.get(str(anchor), ("alias", _NODE_SIZE))
            self._grow(where, size)
            return value
        self._grow(where, _NODE_SIZE + len(getattr(event, "value", "")))
        if getattr(event, "tag", None):
            self._note(where, "starts with `!`. Put it in quotes")
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, where, indent)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(event, where, indent)
        else:
            value = self._mapping(where)
        if anchor:
            self._anchors[anchor] = value, self._size - before
        return value

    def _grow(self, where: Where, size: int) -> None:
        self._size += size
        if self._size > MAX_SIZE:
            raise BadInput(self.problem(where[:1], "holds too many values, once each `*alias` is written out. Cut it"))

    def _scalar(self, event: yaml.ScalarEvent, where: Where, indent: int) -> str:
        kind, end = kind_of(where), _span(event)[1]
        if "\0" in event.value:
            self._note(where, "holds `\\0`, which ends a text. Put it in single quotes")
        if not event.style:
            if event.anchor and kind != "name":
                self._unused_anchors[event.anchor] = where
            if cut_by_comment(event.value, kind, self._text, end, indent):
                self._note(where, _CUT)
        elif event.style in "|>":
            line_end = self._text.rfind("\n", 0, end)
            if self._text[line_end:end].isspace() and cut_by_comment("", kind, self._text, line_end, indent):
                self._note(where, "is cut short by a line that starts with `#`. Indent it as far as the text above")
        return event.value

    def _sequence(self, start: yaml.SequenceStartEvent, where: Where, indent: int) -> list[object]:
        items: list[object] = []
        last = None
        for n, event in enumerate(iter(self._next, None)):
            items.append(self._value(event, (*where, n), indent if start.flow_style else _column(event) - len("- ")))
            plain = event if start.flow_style and isinstance(event, yaml.ScalarEvent) and not event.style else None
            if last and plain:
                between = self._text[_span(last)[1] : _span(plain)[0]]
                if "\n" not in between and split_by_comma(last.value, between, plain.value, kind_of(where)):
                    both = excerpt(last.value + between + plain.value, 60)
                    self._note((*where, n), f"`{both}` is split at its comma. Put each item in quotes")
            last = plain
        return items

    def _mapping(self, where: Where) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key_event in iter(self._next, None):
            if not isinstance(key_event, yaml.ScalarEvent):
                raise BadInput(self.problem(where, "starts with `{` or `[`. Put it in quotes"))
            key, key_end, here = key_event.value, _span(key_event)[1], (*where, key_event.value)
            earlier = self._lines.get(here)
            self._lines[here] = self._line(key_event)
            event, column = next(self._events), _column(key_event)
            value = self._value(event, (*here, "again") if earlier else here, column)
            plain = event.value if isinstance(event, yaml.ScalarEvent) and not event.style else None
            between = self._text[key_end : _span(event)[0]]
            if earlier:
                self._note(here, f"is already set on line {earlier}. Keep one")
            elif key == "<<":
                self._note(here, "is a YAML merge, which the lab does not read. Write its keys out")
            elif plain == "" and ":" not in between:
                self._note(here, _NO_VALUE)
            elif plain in _NOTHING:
                self._blanks.append((mapping, key))
            else:
                mapping[key] = value
                if plain and _HEADING.search(between) and kind_of(here) == "sentence":
                    self._note(here, f"would lose the line above it, from its `#`. {_IN_QUOTES}")
        return mapping

    def _next(self) -> yaml.Event | None:
        event: yaml.Event = next(self._events)
        return None if isinstance(event, yaml.CollectionEndEvent) else event

    def _line(self, event: yaml.Event) -> int:
        """By position, since the parser also counts lines at characters where editors do not."""
        return self._first_line + bisect_right(self._line_starts, _span(event)[0]) - 1


def _column(event: yaml.Event) -> int:
    return event.start_mark.column if event.start_mark else 0


def _span(event: yaml.Event) -> tuple[int, int]:
    return (event.start_mark.index, event.end_mark.index) if event.start_mark and event.end_mark else (0, 0)
