"""Plans in JSON or JSON Lines. An object's keys are its headings, and a nested one is `outer.inner`."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lab.common.files import read_text
from lab.common.lists import listed
from lab.common.sheet_rows import column_name
from lab.errors import BadInput
from lab.importing.columns import NAME, Columns
from lab.importing.source import MAX_BYTES, Source, SourceRow, Value, quoted, within_limit
from lab.study.document import MAX_DEPTH

_NOT_SPACE = re.compile(r"\S")


def read_json(path: Path, columns: Columns) -> Source:
    source, items = Source(), list(_values(path))
    if len(items) == 1:
        items = _unwrapped(path, items[0], columns, source)
    within_limit(path, len(items))
    rows: list[tuple[str, dict[str, Value]]] = []
    spelled: dict[str, str] = {}
    for where, item in items:
        if not isinstance(item, dict):
            source.problems.append(f'{where}: is not an object. Write it as {{"plan": "...", "label": "hold"}}.')
            continue
        row: dict[str, Value] = {}
        for heading, value in _flat(where, item):
            name = column_name(heading)
            if name in row and name in columns.wanted:
                source.problems.append(f"{where}: has {quoted(heading)} more than once. Keep one.")
            spelled.setdefault(name, heading)
            row[name] = value
        rows.append((where, row))
    if rows:
        names = list(spelled)
        used = {key: names[at] for key, at in columns.places(str(path), list(spelled.values())).items()}
        source.entries = [
            SourceRow(where, {key: row.get(name, "") for key, name in used.items()}) for where, row in rows
        ]
        if unused := [quoted(heading) for name, heading in spelled.items() if name not in used.values()]:
            source.remarks.append(f"Unused keys: {listed(unused)}.")
    return source


def _values(path: Path) -> Iterator[tuple[str, object]]:
    """Each value at the top, with its line. Numbers stay as typed."""
    text, line, counted, end, seen = read_text(path, MAX_BYTES), 1, 0, 0, 0
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_without_repeats
    )
    while start := _NOT_SPACE.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise BadInput(
                f"{path}:{error.lineno}: is not valid JSON at column {error.colno} ({error.msg}). Look for a comma "
                "before a closing bracket, a comment, a Markdown fence or a bare quotation mark."
            ) from None
        except KeyError as error:
            raise BadInput(f"{path}:{line}: an object has {quoted(error.args[0])} more than once. Keep one.") from None
        except RecursionError:
            raise _too_deep(f"{path}:{line}") from None
        within_limit(path, seen := seen + 1)
        yield f"{path}:{line}", value


def _without_repeats(members: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(members)) < len(members):
        raise KeyError(Counter(key for key, _ in members).most_common(1)[0][0])
    return found


def _unwrapped(path: Path, only: tuple[str, object], columns: Columns, source: Source) -> list[tuple[str, object]]:
    """The items of a list, of the one list of objects in an object, or of an object of named objects."""
    where, value = only
    if isinstance(value, dict) and not columns.hold_plans([heading for heading, _ in _flat(where, value)]):
        lists = [key for key, each in value.items() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(lists) > 1:
            raise BadInput(f"{path}: has the lists {listed(map(quoted, lists))}. Put the plans in one list, alone.")
        if lists:
            if others := [quoted(key) for key in value if key != lists[0]]:
                source.remarks.append(f"Unused, beside the list {quoted(lists[0])}: {listed(others)}.")
            value = value[lists[0]]
        elif all(isinstance(each, dict) for each in value.values()):
            return [(f"{path}: item {quoted(key)}", {NAME: key} | each) for key, each in value.items()]
    return [(f"{path}: item {n}", each) for n, each in enumerate(value, 1)] if isinstance(value, list) else [only]


def _flat(where: str, item: dict[str, object], outer: tuple[str, ...] = ()) -> Iterator[tuple[str, Value]]:
    if len(outer) > MAX_DEPTH:
        raise _too_deep(where)
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _flat(where, value, (*outer, key))
        else:
            as_typed = value if isinstance(value, str | list) else "" if value is None else json.dumps(value)
            yield ".".join((*outer, key)), as_typed


def _too_deep(where: str) -> BadInput:
    return BadInput(f"{where}: is nested more than {MAX_DEPTH} deep. Flatten it.")
