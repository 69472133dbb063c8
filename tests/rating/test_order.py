"""Which of two files counts. `test_page.py` does the same with files that the page really saved."""

import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import BadInput
from lab.rating.intake import import_ratings
from lab.rating.questions import FILLED_IN
from lab.rating.stamp import checksum
from lab.rating.versions import Unordered, Version, merged, rating_of
from tests.rating.raters import answers, expected, markdown, stored, summary, write_sheet


def saved(row, edit, origin="bcd", **changes):
    """A row as the page saves it."""
    cells = {column: (row | changes)[column].replace("n/a", "") for column in ("id", *FILLED_IN)}
    return cells | {"saved": f"{origin}-{edit}-{checksum([origin, str(edit), *cells.values()]):08x}"}


def forget(run):
    (run.folder / "packets" / "ratings.json").unlink()


@pytest.mark.parametrize("replace", [False, True])
def test_the_later_save_wins_in_any_order_of_files_and_of_commands(run, rows, tmp_path, replace):
    row = rows[7]
    saves = [
        saved(row, 4, verdict="SHIP", note="First thought"),
        saved(row, 9, verdict="HOLD", note="Second thought"),
        saved(row, 10, verdict="neither", note="(cleared)", had_reason="(cleared)"),
    ]
    files = [write_sheet(tmp_path / f"{name}.csv", [each]) for name, each in zip("bca", saves, strict=True)]
    joined = write_sheet(tmp_path / "joined.csv", saves[::-1])
    orders = list(permutations(files))
    for commands in [[[joined]], *([order] for order in orders), *([[file] for file in order] for order in orders)]:
        for paths in commands:
            import_ratings(run, paths, replace)
        assert stored(run)[row["id"]] == {
            "verdict": ("neither", ("HOLD", "SHIP")),
            "names_problem": (row["names_problem"], ()),
            "had_reason": ("", (row["had_reason"],)),
            "note": ("", ("First thought", "Second thought")),
        }
        forget(run)


UNORDERED = {
    "two sheets": lambda row: (row | {"verdict": "SHIP"}, row | {"verdict": "HOLD"}),
    "two browsers": lambda row: (saved(row, 1, verdict="SHIP"), saved(row, 2, "fgh", verdict="HOLD")),
    "a save edited by hand": lambda row: (
        saved(row, 1, verdict="SHIP"),
        saved(row, 2, verdict="?") | {"verdict": "HOLD"},
    ),
    "a rewritten note": lambda row: (row | {"note": "Hm"}, row | {"note": "Ah"}),
    "a deleted note": lambda row: (row | {"note": "Hm"}, row),
    "a cleared answer": lambda row: (row, row | {"verdict": "(Cleared)"}),
}


@pytest.mark.parametrize("both", UNORDERED.values(), ids=UNORDERED)
def test_files_in_no_known_order_are_refused_by_name_until_one_is_chosen(run, rows, tmp_path, both):
    first, second = both(rows[7])
    old, new = write_sheet(tmp_path / "x.csv", [first]), write_sheet(tmp_path / "x (1).csv", [second])
    names = r"x \(1\)\.csv: row 2 has .*, but .*x\.csv: row 2 has"
    for paths in permutations([old, new]):
        with pytest.raises(BadInput, match=names):
            import_ratings(run, paths, replace=True)
        assert stored(run) == {}
        import_ratings(run, paths[:1])
        for again, replace in ((paths[1:], False), (paths, True)):
            with pytest.raises(BadInput, match=names):
                import_ratings(run, again, replace)
        forget(run)

    import_ratings(run, [old])
    assert import_ratings(run, [new], replace=True).changed
    latest = {key: text for key, text in expected([second]).items() if text != "(Cleared)"}
    for paths, replace in (([old], False), ([new, old], False), ([old, new], True), ([new, old], True)):
        again = import_ratings(run, paths, replace)
        assert (again.changed, answers(run)) == (False, latest)
        assert again.remarks == [f"{old}: is out of date in 1 cell, where a later file counts."]
    import_ratings(run, [old], replace=True)
    assert answers(run) == expected([first])


def test_a_new_sheet_that_goes_back_to_a_replaced_answer_is_not_taken_for_the_old_one(run, rows, tmp_path):
    for verdict in ("SHIP", "HOLD"):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", [rows[7] | {"verdict": verdict}])], replace=True)
    with pytest.raises(BadInput, match="which is the later"):
        import_ratings(run, [write_sheet(tmp_path / "a.csv", [rows[7] | {"verdict": "SHIP"}, rows[8]])])


def test_two_browsers_add_up_where_they_do_not_differ(run, rows, tmp_path):
    blank = dict.fromkeys(FILLED_IN, "")
    phone = [saved(rows[7], 3, note="Hm"), saved(rows[8], 0, **blank)]
    laptop = [saved(rows[7], 1, "fgh"), saved(rows[8], 3, "fgh")]
    import_ratings(run, [write_sheet(tmp_path / "a.csv", phone), write_sheet(tmp_path / "b.csv", laptop)])
    assert answers(run) == expected([rows[7] | {"note": "Hm"}, rows[8]])


def test_ratings_of_version_1_keep_their_history_and_can_be_put_right(run, rows, tmp_path):
    id_ = rows[7]["id"]
    first = {"version": 1, "by_id": {id_: {"verdict": {"answer": "SHIP", "earlier": ["HOLD"]}}}}
    (run.folder / "packets" / "ratings.json").write_text(json.dumps(first))
    assert stored(run) == {id_: {"verdict": ("SHIP", ("HOLD",))}}
    later = write_sheet(tmp_path / "a.csv", [rows[7] | {"verdict": "HOLD"}])
    with pytest.raises(BadInput, match="an earlier import has verdict SHIP"):
        import_ratings(run, [later])
    import_ratings(run, [later], replace=True)
    assert stored(run)[id_]["verdict"] == ("HOLD", ("SHIP",))


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.sampled_from(["", "yes", "no"]), st.booleans())))
def test_whatever_is_imported_an_overtaken_edit_never_counts(imports):
    kept = ()
    for origin, edit, answer, replace in imports:
        try:
            kept = merged(kept, [Version(answer=answer, origin=origin, edit=edit, where="")], replace)
        except Unordered:
            assert not replace
            continue
        overtaken = any(each.origin == origin and each.edit > edit for each in kept)
        latest = [a for a in kept if not any(b.origin == a.origin and b.edit > a.edit for b in kept)]
        assert {each.answer for each in latest if not each.replaced} == {rating_of(kept).answer}
        if replace and not overtaken:
            assert rating_of(kept).answer == answer


@pytest.mark.slow
def test_the_report_lists_what_changed_without_the_words_of_a_deleted_note(run, rows, tmp_path, lab):
    old = write_sheet(tmp_path / "a.csv", [saved(rows[7], 1, verdict="SHIP", note="Unkind words")])
    new = write_sheet(tmp_path / "b.csv", [saved(rows[7], 2, verdict="HOLD", note="(cleared)")])
    assert lab("packet", "import", "sim", new, old, "--study", run.root).exit_code == 0
    ratings = summary(run)["ratings"]
    changes = [(each["column"], each["now"], each["earlier"]) for each in ratings["changes"]]
    assert (changes, ratings["notes"]) == ([("verdict", "HOLD", ["SHIP"]), ("note", None, None)], [])
    assert "HOLD; was SHIP" in markdown(run)
    assert not any(b"Unkind" in path.read_bytes() for path in run.report_folder.glob("*.*"))
