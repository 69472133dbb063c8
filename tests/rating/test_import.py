import csv
import zipfile

import pytest

from lab.errors import BadInput
from lab.rating.export import export_packet
from lab.rating.intake import import_ratings
from tests.rating.raters import answers, expected, exported, filled, stored, write_sheet


def respelled(rows, **spellings):
    return [{column: spellings.get(text, text) for column, text in row.items()} for row in rows]


AS_RETURNED = {
    "sorted": lambda path, rows: write_sheet(path, sorted(rows, key=lambda row: row["id"])),
    "letters": lambda path, rows: write_sheet(path, respelled(rows, yes="\uff59", no="N", SHIP="s", HOLD="hold ")),
    "booleans": lambda path, rows: write_sheet(path, respelled(rows, yes="TRUE", no="FALSCH", unchanged="No change")),
    "numbers": lambda path, rows: write_sheet(path, respelled(rows, yes="1", no="0")),
    "semicolons": lambda path, rows: write_sheet(path, rows, "sep=;\r\n", "utf-8-sig", delimiter=";"),
    "tabs": lambda path, rows: write_sheet(path, rows, delimiter="\t", lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title": lambda path, rows: write_sheet(path, rows, '"My" ratings, final,,\n,,\n\n', quoting=csv.QUOTE_ALL),
    "headings": lambda path, rows: write_sheet(
        path, [{f" {key.replace('_', ' ').title()}": row[key] for key in reversed(row)} for row in rows]
    ),
    "empty rows": lambda path, rows: write_sheet(path, [each for row in rows for each in (row, dict.fromkeys(row))]),
    "rows twice": lambda path, rows: write_sheet(path, [*rows, {key: key for key in rows[0]}, *rows]),
    "upper case": lambda path, rows: write_sheet(path, [{key: row[key].upper() for key in row} for row in rows]),
}


@pytest.mark.parametrize("save", AS_RETURNED.values(), ids=AS_RETURNED)
def test_a_file_as_people_return_it_gives_the_same_answers(run, rows, tmp_path, save):
    import_ratings(run, [save(tmp_path / "rater-2 (1).csv", rows)])
    assert answers(run) == expected(rows)
    assert len(answers(run)) == 6 + 12 * 3


@pytest.mark.slow
def test_importing_twice_changes_no_file(run, rows, tmp_path, lab):
    def files():
        return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in run.root.rglob("*.*") if p.is_file()}

    command = ("packet", "import", "sim", write_sheet(tmp_path / "a.csv", rows), "--study", run.root)
    assert "42 of 42" in lab(*command).output
    before = files()
    assert "Nothing new" in lab(*command).output
    assert files() == before


def test_a_later_file_adds_and_a_blank_erases_nothing(run, rows, tmp_path):
    blank = filled(run.root, rater=lambda row: {})
    import_ratings(run, [write_sheet(tmp_path / "a.csv", rows[:8] + blank[8:])])
    assert answers(run) == expected(rows[:8])
    import_ratings(run, [write_sheet(tmp_path / "b.csv", blank[:5] + rows[5:])])
    assert answers(run) == expected(rows)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "yes"}, "row 10: cannot read `yes` as verdict. Write SHIP, HOLD, neither or cannot tell"),
        ({"names_problem": "y/n"}, "row 10: cannot read `y/n`"),
        ({"id": "17"}, "row 10: `17` is not an id"),
        ({"id": ""}, "row 10: has no id"),
        ({"id": "aaaa1-bcdfgh"}, "row 10: aaaa1-bcdfgh is from another packet"),
    ],
)
def test_one_bad_row_refuses_every_file(run, rows, tmp_path, lab, change, message):
    good = write_sheet(tmp_path / "good.csv", filled(run.root, 2))
    rows[7] |= change
    bad = write_sheet(tmp_path / "bad.csv", rows, "A title\n")
    result = lab("packet", "import", "sim", good, bad, "--study", run.root)
    assert result.exit_code == 2
    assert f"{bad}: {message}" in result.output
    assert stored(run) == {}


def test_rows_that_contradict_or_have_lost_their_ids_are_refused(run, rows, tmp_path):
    with pytest.raises(BadInput, match=r"row 3: gives .* another would_ship than .*row 2"):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", [rows[0], rows[0] | {"would_ship": "?"}])])
    other = next(row for row in rows[6:] if row["reply"] != rows[6]["reply"])
    with pytest.raises(BadInput, match="row 2: holds the reply of another id"):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", [rows[6] | {"id": other["id"]}])])


def test_a_row_whose_question_has_lost_its_column_is_refused(run, rows, tmp_path):
    cut = [{column: text for column, text in row.items() if column != "had_reason"} for row in rows]
    with pytest.raises(BadInput, match="row 8: has no column had_reason"):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", cut)])


def test_what_is_left_out_is_said(run, rows, tmp_path):
    extra = [row | {"would_ship": row["would_ship"].replace("n/a", "yes"), "My comment": "x"} for row in rows]
    remarks = " ".join(import_ratings(run, [write_sheet(tmp_path / "a.csv", extra)]).remarks)
    assert "left out 12 answers to would_ship" in remarks
    assert "left out 18 cells of the column `my_comment`" in remarks
    assert answers(run) == expected(rows)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK", "cannot be read as a workbook"),
        ("a.ODS", b"PK", "cannot be read as a workbook"),
        ("a.html", b"<html>", "Save button"),
        ("a.csv", "id,note\nx,é".encode("cp1252"), "a.csv:2: is not UTF-8.*CSV UTF-8"),
        ("a.csv", "id".encode("utf-16"), "CSV UTF-8"),
        ("a.csv", b"", "is not a file of ratings"),
        ("a.csv", b"would_ship,verdict,names_problem\n", "row 1: lacks the column id"),
        ("a.csv", b"id,would_ship,verdict,names_problem,had_reason,verdict\n", "verdict more than once"),
        ("a.csv", b'id,would_ship,verdict,names_problem,had_reason\n\n"x\n', "row 3: has a stray or unclosed"),
    ],
)
def test_an_unusable_file_gets_its_cause(run, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        import_ratings(run, [tmp_path / name])


def test_a_renamed_workbook_and_a_missing_file(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.csv", "w") as book:
        book.writestr("content.xml", "")
    with pytest.raises(BadInput, match=r"(?s)is a workbook.*gone.csv: cannot be read"):
        import_ratings(run, [tmp_path / "a.csv", tmp_path / "gone.csv"])


def test_packets_of_one_run_share_the_ratings_and_another_run_refuses_them(tmp_path):
    ours, theirs = exported(tmp_path / "ours", size=4, pairs=4), exported(tmp_path / "theirs", size=4, pairs=4)
    export_packet(ours, ours.root / "second", 4, 1, seed=2)
    first, second = filled(ours.root), filled(ours.root, folder="second")
    files = [write_sheet(tmp_path / "a.csv", first), write_sheet(tmp_path / "b.csv", second)]
    assert list(import_ratings(ours, files).new.values()) == [14, 14]
    with pytest.raises(BadInput, match=r"a\.csv: row 2: .* is from another packet"):
        import_ratings(theirs, files)


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"version": 3}', "newer prefix-lab"), ("{", "is damaged"), ('{"version": 1, "by_id": {"a": 1}}', "is damaged")],
)
def test_stored_ratings_that_cannot_be_read_are_not_overwritten(run, rows, tmp_path, content, message):
    path = run.folder / "packets" / "ratings.json"
    path.write_text(content)
    with pytest.raises(BadInput, match=message):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", rows)])
    assert path.read_text() == content
