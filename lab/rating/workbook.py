"""A rater's copy as an .xlsx, which opens in columns whatever the locale takes for a separator."""

import io
import math
from collections.abc import Mapping, Sequence
from datetime import datetime

from rich.cells import cell_len
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from lab.rating.questions import CLEARED, FILLED_IN, NOT_ASKED, NOTE, questions_in
from lab.rating.sheet import COLUMNS, ID, REPLY, TASK, plan_rows, reply_rows
from lab.rating.shown import Shown
from lab.scoring.words import VerdictWords

_LONGEST_CELL = 32_767
"""Excel's limit, in UTF-16 units."""
_CUT = "\n[Too long for a cell. The page has all of it.]\n"
_WIDTHS = {ID: 14, TASK: 34, "plan": 70, REPLY: 90, "problem": 34, "follow_up": 34, "second_reply": 90, NOTE: 40}
_ANSWER_WIDTH = 16
_LINE_POINTS, _MOST_LINES = 15, 27
"""Excel's tallest row is 409 points."""
_OVERFLOWS = "This row is too tall to show whole. Double-click a text to read its end.\n"
_CREATED = datetime(2000, 1, 1)
"""Fixed, so that the same packet gives the same bytes."""


def to_workbook(shown: Sequence[Shown], words: VerdictWords) -> bytes:
    """The plans have a tab of their own, so that no reply is in sight while they are judged."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        _add_tab(book, "1 Plans", plan_rows(shown), words)
        _add_tab(book, "2 Replies", reply_rows(shown, words), words)
    return content.getvalue()


def _add_tab(book: Workbook, title: str, rows: Sequence[Mapping[str, str]], words: VerdictWords) -> None:
    tab = book.add_worksheet(title)
    wrapped = {"text_wrap": True, "valign": "top"}
    heading, text = book.add_format({"bold": True, "bottom": 1}), book.add_format(wrapped)
    # The format `@` keeps a note such as =1+1 or 1/2 as it was typed.
    blank = book.add_format(wrapped | {"num_format": "@", "border": 1, "bg_color": "#FFF8E6", "font_color": "#000000"})
    choices = {each.column: [*map(words.spell, each.spellings), CLEARED] for each in questions_in(words)}
    # LibreOffice does not fit a row to its text on opening.
    for number, row in enumerate(rows, 1):
        tab.set_row(number, _LINE_POINTS * min(_lines(row), _MOST_LINES))
    rows = [{**row, TASK: _OVERFLOWS + row[TASK]} if _lines(row) > _MOST_LINES else row for row in rows]
    for at, column in enumerate(column for column in COLUMNS if _is_used(column, rows)):
        tab.set_column(at, at, _WIDTHS.get(column, _ANSWER_WIDTH))
        tab.write_string(0, at, column, heading)
        for number, row in enumerate(rows, 1):
            if column in row:
                tab.write_string(number, at, _fitted(row[column]), text)
            elif column in FILLED_IN:
                tab.write_blank(number, at, None, blank)
        if column in choices:
            # The list only offers: the import reads many more spellings.
            tab.data_validation(
                1, at, len(rows), at, {"validate": "list", "source": choices[column], "show_error": False}
            )
    tab.freeze_panes(1, 1)


def _is_used(column: str, rows: Sequence[Mapping[str, str]]) -> bool:
    return any(row.get(column) != NOT_ASKED if column in FILLED_IN else column in row for row in rows)


def _lines(row: Mapping[str, str]) -> int:
    """Of its tallest cell, with a tenth to spare for words that wrap whole."""
    return max(
        sum(math.ceil(1.1 * cell_len(line) / _WIDTHS.get(column, _ANSWER_WIDTH)) or 1 for line in text.split("\n"))
        for column, text in row.items()
    )


def _fitted(text: str) -> str:
    """A text that no cell holds keeps its start and its end, where the verdict is."""
    quarter = (_LONGEST_CELL - len(_CUT)) // 4
    return text if len(text.encode("utf-16-le")) // 2 <= _LONGEST_CELL else text[:quarter] + _CUT + text[-quarter:]
