import re
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

from lab.common.sheet_rows import read_sheets
from lab.rating.intake import import_ratings
from lab.rating.questions import FILLED_IN
from tests.rating.raters import answers, expected, exported


def tabs(path):
    sheets = read_sheets(path, ["id"], 10**7)
    return {each.name: [dict(zip(each.header.cells, row.cells, strict=True)) for row in each.rows] for each in sheets}


def test_the_plans_have_a_tab_without_replies_and_both_hold_what_the_csv_does(run, rows):
    book = tabs(run.root / "out" / "rater-1.xlsx")
    assert list(book["1 Plans"][0]) == ["id", "task", "plan", "would_ship", "note"]
    assert "would_ship" not in book["2 Replies"][0]
    for in_book, in_csv in zip(book["1 Plans"] + book["2 Replies"], rows, strict=True):
        assert all(text == in_csv[column] for column, text in in_book.items() if column not in FILLED_IN)


def test_rows_are_as_tall_as_their_texts(run):
    with ZipFile(run.root / "out" / "rater-1.xlsx") as book:
        heights = re.findall(r' ht="(\d+)"', book.read("xl/worksheets/sheet2.xml").decode())
    assert len(heights) == 12
    assert min(map(int, heights)) >= 4 * 15  # the task has four lines


def test_a_filled_workbook_is_read_from_both_tabs_with_answers_of_any_type(run, rows, tmp_path):
    given, typed = {row["id"]: row for row in rows}, {"yes": True, "no": 0}
    with Workbook(tmp_path / "back.xlsx") as book:
        book.add_worksheet("Mine").write(0, 0, "Scribbles")
        for title, sent in tabs(run.root / "out" / "rater-1.xlsx").items():
            tab = book.add_worksheet(title)
            tab.write_row(0, 0, sent[0])
            for number, row in enumerate(sent, 1):
                tab.write_row(number, 0, [typed.get(text := given[row["id"]][column], text) for column in row])
    import_ratings(run, [tmp_path / "back.xlsx"])
    assert answers(run) == expected(rows)


@pytest.mark.parametrize("text", ["=1+1", "<r>a & <b></r>", "http://example.com/x", "_x000D_ 1/2", "é😀 SHIP"])
def test_a_reply_stays_text(tmp_path, text):
    exported(tmp_path, lambda request: text, size=4, pairs=2, verdict="parsed")
    assert {row["reply"] for row in tabs(tmp_path / "out" / "rater-1.xlsx")["2 Replies"]} == {text}


def test_a_reply_too_long_for_a_cell_says_so_and_keeps_its_verdict(tmp_path):
    exported(tmp_path, lambda request: "😀" * 20_000 + "\nSHIP", size=4, pairs=2, turns=[])
    row = tabs(tmp_path / "out" / "rater-1.xlsx")["2 Replies"][0]
    reply = row["reply"]
    assert "too tall to show whole" in row["task"]
    assert ("Too long for a cell" in reply, reply[-4:], len(reply.encode("utf-16")) < 2 * 32_767) == (
        True,
        "SHIP",
        True,
    )
