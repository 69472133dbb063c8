"""Packets from sets with single plans."""

from collections import Counter

import pytest

from lab.rating.key import read_keys
from tests.rating.raters import exported, filled, read_sheet, summary, write_sheet
from tests.unpaired import unpaired_study


def test_a_lopsided_set_fills_the_packet_and_no_plan_comes_more_often_for_its_label(tmp_path):
    run = exported(tmp_path, study=unpaired_study(0, 3, 27, seeds=[1, 2]))
    cells = [item.cell for item in read_keys(run)[0].items if item.cell.prefix == "none"]
    assert Counter(cell.twin for cell in cells) == {"flawed": 3, "sound": 17}
    assert len({cell.pair for cell in cells}) == 20


def test_the_problem_is_shown_only_for_twins_with_flaw_words(tmp_path):
    for name, study, asked in (("mixed", unpaired_study(4, 8, 8), 8), ("bare", unpaired_study(20, words=False), 0)):
        exported(tmp_path / name, study=study)
        rows = read_sheet(tmp_path / name / "out" / "rater-1.csv")
        assert sum("locks the table" in row["problem"] for row in rows) == asked


@pytest.mark.slow
@pytest.mark.parametrize(("sizes", "by_hand"), [((2, 5, 20), 0), ((0, 0, 20), None)])
def test_ratings_are_imported_and_compared_where_both_labels_were_rated(lab, tmp_path, sizes, by_hand):
    run = exported(tmp_path, study=unpaired_study(*sizes))
    sheet = write_sheet(tmp_path / "back.csv", filled(tmp_path))
    assert lab("packet", "import", "sim", "--study", tmp_path, sheet).exit_code == 0
    [accuracy] = summary(run)["ratings"]["comparisons"]
    assert accuracy["by_hand"]["estimate"] == by_hand
