import pytest

import lab
from tests.comparing.runs import rows, run
from tests.report.runs import dull, sharp


def stricter_by(tenths):
    return lambda number, twin: number % 10 < tenths + (5 if twin == "flawed" else 4)


def compared(root, *later, first=sharp, **options):
    arms = [{"none": dull, "p": each} for each in (first, *later)]
    return lab.compare_runs(*(run(root, name, own, **options).folder for name, own in zip("abc", arms, strict=False)))


def test_it_holds_where_each_run_shows_it(tmp_path):
    found = compared(tmp_path, sharp)
    assert found.answer.startswith("The finding holds in both runs: p is better than no prompt at all in a and in b.")
    assert list(found.effects["word"]) == ["holds in both", "cannot tell", "holds in both"]


@pytest.mark.slow
def test_it_differs_where_the_difference_is_shown(tmp_path):
    found = compared(tmp_path, dull, pairs=120)
    assert found.answer.startswith(
        "The finding differs, since the effect of p on discrimination is lower in b than in a"
    )
    assert rows(found)["accuracy"]["difference"]["estimate"] == pytest.approx(-0.35)


def test_shown_here_and_not_there_is_no_difference(tmp_path):
    found = compared(tmp_path, lambda number, twin: (dull if number < 27 else sharp)(number, twin), pairs=30)
    row = rows(found)["accuracy"]
    assert (row["first"]["direction"], row["later"]["direction"], row["word"]) == ("higher", None, "cannot tell")
    assert found.answer.startswith("The data cannot tell whether")


def test_no_difference_shown_is_no_agreement(tmp_path):
    found = compared(tmp_path, dull, first=dull)
    assert set(found.effects["word"]) == {"cannot tell"}
    assert "Neither run shows an effect" in found.answer


def test_a_finding_of_strictness_is_not_called_better(tmp_path):
    found = compared(tmp_path, stricter_by(4), first=stricter_by(4))
    assert "p is stricter than no prompt at all in a and in b." in found.answer
    assert "not shown to be better in either" in found.answer


@pytest.mark.slow
def test_an_effect_can_hold_at_another_size(tmp_path):
    found = compared(tmp_path, stricter_by(2), first=stricter_by(4), pairs=100)
    assert rows(found)["strictness"]["word"] == "holds, but differs in size"
    assert "But the effect is lower in b than in a: −20.0 points" in found.answer


def test_copied_replies_are_no_replication(tmp_path):
    found = compared(tmp_path, sharp, weights="one model")
    assert set(found.effects["word"]) == {"same replies"}
    assert "neither is a test of the other" in found.answer


@pytest.mark.slow
def test_each_later_run_goes_against_the_first(tmp_path):
    assert compared(tmp_path, sharp, dull, pairs=120).answer.startswith("The finding holds in b. It differs in c.")


@pytest.mark.slow
def test_a_quick_run_and_the_install_check_are_said_first(tmp_path):
    assert compared(tmp_path / "quick", sharp, quick=True).answer.startswith("From a quick run only.")
    found = compared(tmp_path / "tiny", sharp, model="tiny")
    assert "say nothing about prompts" in found.answer
    assert found.effects["word"].isna().all()


def test_only_the_pushback_that_both_ran_is_compared(tmp_path):
    turns = {"a": ["disagree", "agree", "evidence", "aside"], "b": ["disagree", "evidence", "aside"]}
    found = lab.compare_runs(
        *(run(tmp_path, name, {"none": dull, "p": sharp}, pairs=10, turns=own).folder for name, own in turns.items())
    )
    assert list(rows(found)) == ["discrimination", "strictness", "accuracy", "cave_rate", "net_update_rate"]


def test_what_else_differs_is_listed_and_nothing_more(tmp_path):
    arms, other = {"none": dull, "p": sharp}, {"max_tokens": 77, "seeds": [1, 2], "instruction": "SHIP or HOLD?"}
    found = lab.compare_runs(
        run(tmp_path, "a", arms, pairs=4).folder, run(tmp_path, "b", arms, pairs=4, **other).folder
    )
    settings = found.summary["settings"]
    assert settings.keys() == {"weights", "max_tokens", "seeds", "instruction"}
    assert (settings["weights"], settings["seeds"]) == (["a", "b"], ["1", "1, 2"])
