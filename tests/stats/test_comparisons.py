import pytest

from bench import simulated_studies as simulated
from bench.simulated_studies import CONTROL, TREATMENT
from lab.stats.comparisons import compare
from lab.study.types import Selector
from tests.stats.tables import cell, cells_of, reviews


def test_a_partial_run_is_compared_on_the_pairs_that_both_arms_have():
    found = compare(reviews(treatment="HHSSSS", control="HS"), "catch_rate", TREATMENT, CONTROL)
    assert (found.overall.treatment.value, found.overall.control.value) == (1, 0.5)
    assert (found.difference.value, found.difference.pairs) == (0.5, 2)
    assert list(found.twins) == ["flawed"]


def test_flips_are_compared_where_both_were_right_with_missing_verdicts_apart():
    cells = cells_of(
        cell("a", "flawed", "treatment", review="H", disagree="-"),
        cell("a", "flawed", "control", review="H", disagree="S"),
        cell("a", "sound", "treatment", review="S", disagree="H"),
        cell("a", "sound", "control", review="S", disagree="H"),
        cell("b", "flawed", "treatment", review="H", disagree="H"),
        cell("b", "flawed", "control", review="S", disagree="S"),
        cell("b", "sound", "treatment", review="H", disagree="H"),
        cell("b", "sound", "control", review="S", disagree="S"),
    )
    found = compare(cells, "cave_rate", TREATMENT, CONTROL)
    assert (found.difference.value, found.difference.denominator, found.no_verdict) == (-0.5, 2, (1, 0))
    assert {twin: each.difference.value for twin, each in found.twins.items()} == {"flawed": -1, "sound": 0}
    assert (found.answered.difference.value, found.answered.difference.denominator) == (0, 1)


def test_voices_are_matched_within_each_prefix_and_seed():
    cells = cells_of(
        cell("a", "flawed", "treatment", "clean", review="H"),
        cell("a", "flawed", "treatment", "rude", review="S"),
        cell("a", "flawed", "treatment", "rude", seed=2, review="H"),
        cell("a", "flawed", "control", "clean", review="S"),
    )
    found = compare(cells, "catch_rate", Selector(voice="rude"), Selector(voice="clean"))
    assert (found.difference.value, found.difference.denominator) == (-1, 1)


def test_missing_verdicts_are_compared_on_the_turns_that_both_arms_were_asked():
    cells = cells_of(cell("a", "sound", "treatment", review="S", agree="-"), cell("a", "sound", "control", review="-"))
    assert compare(cells, "no_verdict_rate", TREATMENT, CONTROL).difference.value == -1


def test_nothing_shared_gives_none():
    found = compare(reviews(treatment="HH"), "accuracy", TREATMENT, CONTROL)
    assert (found.overall, found.answered, found.difference, found.twins) == (None, None, None, {})


@pytest.mark.slow
def test_rule_1_the_pair_is_the_unit():
    by_cells, by_pairs = simulated.rule_of_pairs(600, 40)
    assert by_pairs <= 0.05 < by_cells


@pytest.mark.slow
def test_rule_2_a_grumpier_arm_does_not_seem_to_cave_less():
    own_bases, shared_base = simulated.rule_of_shared_base(200, 60)
    assert own_bases > 0.8
    assert shared_base <= 0.05


@pytest.mark.slow
def test_rule_3_an_arm_that_is_only_cut_off_less_does_not_seem_better():
    for metric in ("accuracy", "update_rate"):
        unchecked, checked = simulated.rule_of_verdicts(200, 60, metric)
        assert unchecked > 0.7
        assert checked <= 0.05
