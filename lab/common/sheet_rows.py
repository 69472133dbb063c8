"""Reading the rows of a CSV file or a workbook as people save it: any separator, a title on top, empty rows."""

import csv
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import regex
from python_calamine import CalamineError, CalamineSheet, CellError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from lab.common.files import read_text
from lab.errors import BadInput

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TITLE_ROWS = 50
MAX_CELLS = 5_000_000
SAVE_AS = 'In a spreadsheet, choose File > Save As and pick "CSV UTF-8" or .xlsx.'
_LINE = regex.compile(r".*\n|.+")


class SheetRow(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]
    """Without white space at their ends, and at least as many as there are headings."""


@dataclass(frozen=True)
class Sheet:
    name: str | None
    """None for a CSV file."""
    hidden: bool
    titles: list[SheetRow]
    """The rows above the headings that hold anything."""
    header: SheetRow
    rows: list[SheetRow]
    """Those below that hold anything, other than the headings again."""


def column_name(heading: str) -> str:
    """The same for `Flaw words` and `flaw_words`."""
    return regex.sub(r"[\W_]+", "_", heading[:100].casefold()).strip("_") or heading.strip()


def read_sheets(path: Path, wanted: Collection[str], limit: int) -> list[Sheet]:
    """Each sheet that holds anything. Its header is the row near the top with most of the `wanted` column names."""
    if path.suffix.lower() in WORKBOOKS:
        found = list(_workbook(path, wanted, limit))
    elif zipfile.is_zipfile(path):
        raise BadInput(f"{path}: is a workbook or an archive, and not text. If it is a workbook, name it .xlsx.")
    else:
        found = [_sheet(_delimited(path, wanted, limit), wanted)]
    return [sheet for sheet in found if sheet]


def _best_header(rows: Iterable[Sequence[str]], wanted: Collection[str]) -> tuple[int, bool, int, int]:
    """Its rank: wanted names, whether it has several cells, minus its index, and its cells with anything in them."""
    ranks = (
        (len({column_name(cell) for cell in row}.intersection(wanted)), filled > 1, -at, filled)
        for at, row in enumerate(islice(rows, TITLE_ROWS))
        if (filled := sum(bool(cell.strip()) for cell in row))
    )
    return max(ranks, default=(0, False, 0, 0))


def _sheet(
    cells: Iterable[Sequence[str]], wanted: Collection[str], name: str | None = None, hidden: bool = False
) -> Sheet | None:
    stripped = (SheetRow(number, [cell.strip() for cell in row]) for number, row in enumerate(cells, 1))
    rows = [row for row in stripped if any(row.cells)]
    if not rows:
        return None
    at = -_best_header((row.cells for row in rows), wanted)[2]
    names = [column_name(cell) for cell in rows[at].cells]
    padded = (SheetRow(number, row + [""] * (len(names) - len(row))) for number, row in rows[at + 1 :])
    below = [
        row
        for row in padded
        if any(column_name(a) != b for a, b in zip(row.cells, names, strict=False)) or any(row.cells[len(names) :])
    ]
    return Sheet(name, hidden, rows[:at], rows[at], below)


def _delimited(path: Path, wanted: Collection[str], limit: int) -> Iterator[list[str]]:
    try:
        text = read_text(path, limit)
    except BadInput as error:
        raise BadInput(f"{error} {SAVE_AS}" if "UTF-8" in str(error) else str(error)) from None
    csv.field_size_limit(limit)

    def lines() -> Iterator[str]:
        return (line[0] for line in _LINE.finditer(text))

    def read(source: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)

    ranks = {delimiter: _best_header(read(lines(), delimiter), wanted) for delimiter in ",;\t|"}
    delimiter, source = max(ranks, key=ranks.__getitem__), lines()
    # Only a title may hold a stray quotation mark.
    rows = chain(islice(read(source, delimiter), -ranks[delimiter][2]), read(source, delimiter, strict=True))
    number = cells = 0
    try:
        for number, row in enumerate(rows, 1):
            if (cells := cells + max(len(row), 1)) > MAX_CELLS:
                raise BadInput(f"{path}: row {number}: is past the limit of {MAX_CELLS:,} cells. Split the file.")
            yield row
    except csv.Error:
        raise BadInput(
            f"{path}: row {number + 1}: has a stray or unclosed quotation mark. Put the whole cell in quotation "
            "marks, and double those inside it."
        ) from None


def _workbook(path: Path, wanted: Collection[str], limit: int) -> Iterator[Sheet | None]:
    try:
        if _unpacked_size(path) > limit:
            raise BadInput(f"{path}: unpacks to more than the limit of {limit:,} bytes. Split it.")
        with load_workbook(path) as book:
            for each in book.sheets_metadata:
                if each.typ == SheetTypeEnum.WorkSheet:
                    merges = path.suffix.lower() != ".ods"
                    cells = _cells(path, book.get_sheet_by_name(each.name, load_merged_cells=merges), merges)
                    yield _sheet(cells, wanted, each.name, each.visible != SheetVisibleEnum.Visible)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise BadInput(f"{path}: cannot be read as a workbook ({error}). {SAVE_AS}") from None


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _cells(path: Path, sheet: CalamineSheet, with_merges: bool) -> list[list[str]]:
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise BadInput(
            f"{path}: sheet {sheet.name}: reaches row {last_row + 1:,} and column {last_column + 1:,}, which is past "
            f"the limit of {MAX_CELLS:,} cells. Clear any stray cell, or split the sheet."
        )
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # A cell merged downwards is stored in its first row only, and is seen in all of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if with_merges else ():
        for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
            row[left] = rows[top][left]
    return rows


def _as_text(value: object) -> str:
    match value:
        case CellError():
            return value.value
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case date():
            return value.isoformat()
    return str(value)
