"""Reading a file of ratings as a person sends it back: from the page, or from a spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import regex

from lab.common.frozen import digest
from lab.common.sheet_rows import SAVE_AS, column_name, read_sheets
from lab.errors import BadInput
from lab.rating.assign import PACKET_LETTERS
from lab.rating.key import Entry
from lab.rating.questions import CLEARED, FILLED_IN, NOT_ASKED, NOTE, QUESTIONS, SHIP, questions_in
from lab.rating.sheet import COLUMNS, ID, REPLY
from lab.rating.shown import fingerprint
from lab.rating.stamp import STAMP, Stamp, read_stamp
from lab.rating.versions import WITHDRAWN, Version
from lab.scoring.words import VerdictWords
from lab.terminal.console import printable

MAX_BYTES = 50_000_000
_NEEDED = (ID, *(question.column for question in QUESTIONS))
_OURS = (*COLUMNS, STAMP)
_BLANK = ("", NOT_ASKED, "na", "-", "–")
_ID = regex.compile(rf"(?P<packet>[a-z]{{{PACKET_LETTERS}}})\d+-[a-z]+")
_GUARD = regex.compile(r"^'(?![\p{L}\p{N}])")


class Given(NamedTuple):
    id: str
    column: str
    version: Version


@dataclass
class Returned:
    answers: list[Given] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was in the file and is left out."""


class _Row(NamedTuple):
    id: str
    said: dict[str, str]
    """By column, the answers and the note."""
    stamp: Stamp | None
    where: str


def read_returned(path: Path, known: Mapping[str, Entry], words: VerdictWords) -> Returned:
    packets, replies = {entry.packet for entry in known.values()}, {entry.item.fingerprint for entry in known.values()}
    rows: list[_Row] = []
    problems: list[str] = []
    left_out: Counter[str] = Counter()
    try:
        for where, values in _rows(path):
            id_ = values[ID].lower()
            if id_ not in known:
                problems.append(f"{where}: {_unknown(id_, packets)}")
                continue
            if values.get(REPLY) and known[id_].item.fingerprint != fingerprint(values[REPLY]) in replies:
                problems.append(f"{where}: holds the reply of another id than {id_}. Sort whole rows only.")
            said = dict(_answers(where, known[id_], values, words, problems, left_out))
            stamp = read_stamp(values.get(STAMP, ""), [id_, *(values.get(column, "") for column in FILLED_IN)])
            rows.append(_Row(id_, said | _note(values, answered=bool(said), stamped=bool(stamp)), stamp, where))
            left_out.update(
                f"cells of the column {_short(name)}" for name in values if name not in _OURS and values[name]
            )
    except BadInput as error:
        problems += error.problems
    remarks = [f"{path}: left out {n:,} {what}." for what, n in left_out.items()]
    return Returned(_versions(rows), problems or list(_contradictions(rows)), remarks)


def _versions(rows: Sequence[_Row]) -> list[Given]:
    """The rows without a stamp are known by what they say, so a file is the same under any name and in any order."""
    by_hand = Stamp(digest(sorted({(row.id, *cell) for row in rows for cell in row.said.items()}))[:16], 0)
    return [
        Given(row.id, column, Version(answer=answer, origin=origin, edit=edit, where=printable(row.where)))
        for row in rows
        for origin, edit in [row.stamp or by_hand]
        for column, answer in row.said.items()
    ]


def _contradictions(rows: Sequence[_Row]) -> Iterator[str]:
    """Saves that are joined in one file may differ, since their stamps order them."""
    firsts: dict[tuple[str, str], _Row] = {}
    for row in rows:
        for column, answer in () if row.stamp else row.said.items():
            if (first := firsts.setdefault((row.id, column), row)).said[column] != answer:
                yield f"{row.where}: gives {row.id} another {column} than {first.where}. Keep one."


def _unknown(id_: str, packets: set[str]) -> str:
    if not id_:
        return "has no id. Put it back from the file that was sent, or delete the row."
    if (match := _ID.fullmatch(id_)) and match["packet"] not in packets:
        return f"{id_} is from another packet ({match['packet']}), not one of this run. Check the run's name."
    return f"{_short(id_)} is not an id of this run's packets. Put it back as it was sent, or delete the row."


def _answers(
    where: str,
    entry: Entry,
    values: Mapping[str, str],
    words: VerdictWords,
    problems: list[str],
    left_out: Counter[str],
) -> Iterator[tuple[str, str]]:
    if missing := ", ".join(each.column for each in entry.questions if each.column not in values):
        raise BadInput(f"{where}: has no column {missing} above it. Put its heading back.")
    for question in questions_in(words):
        written = values.get(question.column, "")
        if written.lower() in _BLANK:
            continue
        if question not in entry.questions:
            why = "beside a reply (only part 1 is blind)" if question == SHIP else "in rows that do not ask it"
            left_out[f"answers to {question.column} {why}"] += 1
        elif written.lower() == CLEARED:
            yield question.column, WITHDRAWN
        elif answer := question.read(written):
            yield question.column, answer
        else:
            problems.append(f"{where}: cannot read {_short(written)} as {question.column}. Write {question.choices}.")


def _note(values: Mapping[str, str], answered: bool, stamped: bool) -> dict[str, str]:
    """The page says when a note was deleted. A sheet can only show an answered row without it."""
    written = values.get(NOTE)
    if written:
        return {NOTE: WITHDRAWN if written.lower() == CLEARED else _GUARD.sub("", written)}
    return {NOTE: WITHDRAWN} if written == "" and answered and not stamped else {}


def _short(text: str) -> str:
    line = " ".join(text.split())
    return f"`{line}`" if len(line) <= 40 else f"`{line[:40]}…`"


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with anything in it, and its number as a spreadsheet shows it."""
    _check_kind(path)
    sheets = read_sheets(path, _NEEDED, MAX_BYTES)
    rated = [sheet for sheet in sheets if len({*map(_column, sheet.header.cells)} & {*_NEEDED}) > 1]
    if not rated:
        raise BadInput(f"{path}: is not a file of ratings: no row names the columns {', '.join(_NEEDED)}.")
    for sheet in rated:
        where = f"{path}: sheet {sheet.name}, row" if len(sheets) > 1 else f"{path}: row"
        header = [_column(heading) for heading in sheet.header.cells]
        if ID not in header:
            raise BadInput(f"{where} {sheet.header.number}: lacks the column {ID}. Put its heading back.")
        if twice := ", ".join(name for name in _OURS if header.count(name) > 1):
            raise BadInput(f"{where} {sheet.header.number}: has the column {twice} more than once. Keep one.")
        for number, cells in sheet.rows:
            named = {name or f"no. {n}": value for n, (name, value) in enumerate(zip_longest(header, cells), 1)}
            yield f"{where} {number}", named


def _check_kind(path: Path) -> None:
    if path.is_dir():
        raise BadInput(f"{path}: is a folder. Name the returned files, as in {path / '*'}")
    if path.suffix.lower() in (".html", ".htm"):
        raise BadInput(f"{path}: is the page, which holds no ratings. Ask for the file that its Save button writes.")
    if path.suffix.lower() == ".zip":
        raise BadInput(f"{path}: is an archive. Unpack it, and import the files in it.")
    if path.suffix.lower() in (".fods", ".numbers"):
        raise BadInput(f"{path}: cannot be read. {SAVE_AS}")


def _column(heading: str) -> str:
    name = column_name(heading)
    return NOTE if name == "notes" else name
