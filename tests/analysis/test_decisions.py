"""The answer's decisions, as data."""

import pytest

from lab.analysis import ranking, threats
from lab.analysis.analyse import Rules, analyse
from tests.report.runs import catches, dull, run_arms, sharp
from tests.report.simulated import hypothesis


def harsh(number, twin):
    return number % 10 < (9 if twin == "flawed" else 8)


def soft(number, twin):
    return number % 10 < 1


def test_each_arm_gets_one_word_and_the_answer_is_about_the_winner(tmp_path):
    analysis = analyse(run_arms(tmp_path, {"harsh": harsh, "none": dull, "soft": soft, "same": dull, "sharp": sharp}))
    words = {arm: reading.word for arm, reading in analysis.readings.items()}
    assert words == {"harsh": "stricter", "soft": "softer", "same": "cannot tell", "sharp": "better"}
    assert (ranking.standout(analysis), ranking.better(analysis)) == ("sharp", "sharp")


def test_without_a_winner_it_is_about_an_arm_of_which_something_is_shown(tmp_path):
    analysis = analyse(run_arms(tmp_path, {"none": dull, "same": dull, "harsh": harsh}))
    assert (ranking.standout(analysis), ranking.better(analysis)) == ("harsh", None)


def test_a_control_is_never_the_answer(tmp_path):
    analysis = analyse(run_arms(tmp_path, {"none": dull, "placebo": sharp, "same": dull}, controls=["placebo"]))
    assert (analysis.readings["placebo"].word, ranking.standout(analysis)) == ("better", "same")


def test_a_primary_hypothesis_is_not_corrected_for_the_others(tmp_path):
    claims = [hypothesis("A", "accuracy", "good", "higher"), hypothesis("B", "catch_rate", "good", "lower")]
    run = run_arms(tmp_path, {"none": catches(3), "good": catches(5)}, hypotheses=claims)
    shared, alone = (analyse(run, rules=rules).judgements[0] for rules in (Rules(), Rules(primary=("A",))))
    assert alone.p == pytest.approx(shared.p / 2)
    assert [each.hypothesis.id for each in threats.unmet(analyse(run)).unsupported] == ["B"]
