"""Reading a file of ratings as a person sends it back: from the page, or from a spreadsheet."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import regex

from lab.common.files import read_text
from lab.errors import BadInput
from lab.rating.assign import PACKET_LETTERS
from lab.rating.key import Entry
from lab.rating.questions import NOT_ASKED, NOTE, QUESTIONS, SHIP
from lab.rating.sheet import COLUMNS, ID, REPLY
from lab.rating.shown import fingerprint

MAX_BYTES = 50_000_000
_TITLE_ROWS = 50
_SAVE_AS = 'Open it, choose File > Save As, pick "CSV UTF-8" (LibreOffice: "Text CSV", UTF-8), and import that.'
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".fods", ".numbers")
_NEEDED = (ID, *(question.column for question in QUESTIONS))
_BLANK = ("", NOT_ASKED, "na", "-", "–")
_ID = regex.compile(rf"(?P<packet>[a-z]{{{PACKET_LETTERS}}})\d+-[a-z]+")
_GUARD = regex.compile(r"^'(?![\p{L}\p{N}])")


class Given(NamedTuple):
    where: str
    id: str
    column: str
    answer: str


@dataclass
class Returned:
    answers: list[Given] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was in the file and is left out."""


def read_returned(path: Path, known: Mapping[str, Entry]) -> Returned:
    found = Returned()
    packets, replies = {entry.packet for entry in known.values()}, {entry.item.fingerprint for entry in known.values()}
    seen: dict[tuple[str, str], Given] = {}
    left_out: Counter[str] = Counter()
    try:
        for where, values in _rows(path):
            id_ = values[ID].lower()
            if id_ not in known:
                found.problems.append(f"{where}: {_unknown(id_, packets)}")
                continue
            if values.get(REPLY) and known[id_].item.fingerprint != fingerprint(values[REPLY]) in replies:
                found.problems.append(f"{where}: holds the reply of another id than {id_}. Sort whole rows only.")
            for given in _answers(where, id_, known[id_], values, found.problems, left_out):
                if (first := seen.setdefault((id_, given.column), given)).answer != given.answer:
                    found.problems.append(f"{where}: gives {id_} another {given.column} than {first.where}. Keep one.")
    except BadInput as error:
        found.problems += error.problems
    found.answers = list(seen.values())
    found.remarks = [f"{path}: left out {n:,} {what}." for what, n in left_out.items()]
    return found


def _unknown(id_: str, packets: set[str]) -> str:
    if not id_:
        return "has no id. Put it back from the file that was sent, or delete the row."
    if (match := _ID.fullmatch(id_)) and match["packet"] not in packets:
        return f"{id_} is from another packet ({match['packet']}), not one of this run. Check the run's name."
    return f"{_short(id_)} is not an id of this run's packets. Put it back as it was sent, or delete the row."


def _answers(
    where: str, id_: str, entry: Entry, values: Mapping[str, str], problems: list[str], left_out: Counter[str]
) -> Iterator[Given]:
    for question in QUESTIONS:
        written = values[question.column]
        if written.lower() in _BLANK:
            continue
        if question not in entry.questions:
            why = "beside a reply (only part 1 is blind)" if question is SHIP else "in rows that do not ask it"
            left_out[f"answers to {question.column} {why}"] += 1
        elif answer := question.read(written):
            yield Given(where, id_, question.column, answer)
        else:
            problems.append(f"{where}: cannot read {_short(written)} as {question.column}. Write {question.choices}.")
    if note := _GUARD.sub("", values.get(NOTE, "")):
        yield Given(where, id_, NOTE, note)
    left_out.update(f"cells of the column {_short(name)}" for name in values if name not in COLUMNS and values[name])


def _short(text: str) -> str:
    line = " ".join(text.split())
    return f"`{line}`" if len(line) <= 40 else f"`{line[:40]}…`"


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with anything in it, and its number as a spreadsheet shows it."""
    text = _text(path)
    csv.field_size_limit(MAX_BYTES)
    delimiter, number, header = _header(path, text)
    read = partial(csv.reader, io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    first = len(list(islice(read(), number)))  # only a title may hold a stray quotation mark
    try:
        for number, row in enumerate(read(strict=True), first + 1):
            values = [value.strip() for value in row] + [""] * (len(header) - len(row))
            if not any(values) or [_column(value) for value in values[: len(header)]] == header:
                continue
            named = {name or f"no. {n}": value for n, (name, value) in enumerate(zip_longest(header, values), 1)}
            yield f"{path}: row {number}", named
    except csv.Error:
        raise BadInput(f"{path}: row {number + 1}: has a stray or unclosed quotation mark. Fix it.") from None


def _text(path: Path) -> str:
    if path.is_dir():
        raise BadInput(f"{path}: is a folder. Name the returned files, as in {path / '*.csv'}")
    if path.suffix.lower() in (".html", ".htm"):
        raise BadInput(f"{path}: is the page, which holds no ratings. Ask for the file that its Save button writes.")
    if path.suffix.lower() == ".zip":
        raise BadInput(f"{path}: is an archive. Unpack it, and import the CSV files in it.")
    if path.suffix.lower() in _WORKBOOKS or zipfile.is_zipfile(path):
        raise BadInput(f"{path}: is a workbook, not a CSV. {_SAVE_AS}")
    try:
        return read_text(path, MAX_BYTES)
    except BadInput as error:
        if "UTF-8" in str(error):
            raise BadInput(f"{error} {_SAVE_AS}") from None
        raise


def _header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter under which a row near the top names the columns, that row's number, and the names."""
    candidates = (
        (delimiter, number, [_column(value) for value in row])
        for delimiter in ",;\t|"
        for number, row in enumerate(
            islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), _TITLE_ROWS), 1
        )
    )
    best = max(candidates, key=lambda each: len(set(each[2]) & set(_NEEDED)), default=(",", 1, []))
    _, number, header = best
    if missing := [name for name in _NEEDED if name not in header]:
        if len(missing) >= len(_NEEDED) - 1:
            raise BadInput(f"{path}: is not a file of ratings: no row names the columns {', '.join(_NEEDED)}.")
        raise BadInput(f"{path}: row {number}: lacks the column {', '.join(missing)}. Put its heading back.")
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise BadInput(f"{path}: row {number}: has the column {', '.join(twice)} more than once. Keep one.")
    return best


def _column(heading: str) -> str:
    name = regex.sub(r"\W+", "_", heading[:100].casefold()).strip("_")
    return NOTE if name == "notes" else name
