"""Plans in the rows of a CSV file or a workbook."""

from collections.abc import Sequence
from pathlib import Path

from lab.common.lists import listed
from lab.common.sheet_rows import Sheet, read_sheets
from lab.errors import BadInput
from lab.importing.columns import Columns
from lab.importing.source import MAX_BYTES, Source, SourceRow, quoted, within_limit

_FULL_CELL = 32_767
"""Excel silently cuts a longer text to this many UTF-16 units."""


def read_table(path: Path, columns: Columns, sheet_name: str | None) -> Source:
    sheets = read_sheets(path, columns.wanted, MAX_BYTES)
    if not sheets:
        return Source()
    sheet = _chosen(path, sheets, columns, sheet_name)
    where, headings = f"{path}: sheet {sheet.name}," if len(sheets) > 1 else f"{path}:", sheet.header.cells
    within_limit(path, len(sheet.rows))
    places, source = columns.places(f"{where} row {sheet.header.number}", headings), Source()
    for number, cells in sheet.rows:
        here, values = f"{where} row {number}", {key: cells[at] for key, at in places.items()}
        if any(cells[len(headings) :]):
            source.problems.append(
                f"{here}: has more cells than there are headings. Put a text that holds the separator in quotation "
                "marks, or add the missing heading."
            )
        elif full := [key for key, text in values.items() if _is_full(text)]:
            source.problems.append(
                f"{here}: {full[0]}: has exactly {_FULL_CELL:,} characters, so a spreadsheet has probably cut it "
                "short. Import long plans from JSON or from a folder."
            )
        else:
            source.entries.append(SourceRow(here, dict(values)))
    unused = {
        "columns": [
            quoted(heading) if heading else f"no. {at + 1} (no heading)"
            for at, heading in enumerate(headings)
            if at not in places.values() and any(row.cells[at] for row in sheet.rows)
        ],
        "rows above the headings": [str(row.number) for row in sheet.titles],
        "sheets": [quoted(each.name or "") for each in sheets if each is not sheet],
    }
    source.remarks = [f"Unused {what}: {listed(names)}." for what, names in unused.items() if names]
    return source


def _is_full(text: str) -> bool:
    return _FULL_CELL // 2 < len(text) <= _FULL_CELL and len(text.encode("utf-16-le")) == 2 * _FULL_CELL


def _chosen(path: Path, sheets: Sequence[Sheet], columns: Columns, name: str | None) -> Sheet:
    if name is not None:
        if named := [sheet for sheet in sheets if (sheet.name or "").strip().casefold() == name.strip().casefold()]:
            return named[0]
        names = listed(quoted(sheet.name or "") for sheet in sheets)
        raise BadInput(f"{path}: has no sheet {quoted(name)} with anything in it. It has {names}.")
    shown = [sheet for sheet in sheets if not sheet.hidden] or sheets
    fitting = [sheet for sheet in shown if columns.hold_plans(sheet.header.cells)]
    if len(fitting) > 1:
        names = listed(quoted(sheet.name or "") for sheet in fitting)
        raise BadInput(f"{path}: has plans on the sheets {names}. Import one at a time, with --sheet NAME.")
    return fitting[0] if fitting else max(shown, key=lambda sheet: len(sheet.rows))
