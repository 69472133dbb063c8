"""Discrimination on tables that can be checked by hand, and in a few of the simulated worlds."""

from statistics import NormalDist

import numpy as np
import pytest

from bench.better_or_stricter import shares
from bench.simulated_studies import TREATMENT, claim
from bench.simulated_tries import LUCK, STARTER, World, planned, replies
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.noise import measure_noise
from lab.stats.power import power
from lab.stats.sample import Sample
from lab.study.reference import REFERENCE, setting_of
from lab.study.types import Selector
from tests.stats.tables import cell, cells_of

PAIRS, NONE, NORMAL = 400, Selector(prefix="none"), NormalDist()


def at(**arms):
    """Each arm's catches and false holds."""
    return cells_of(
        *(
            cell(n, twin, arm, review="H" if n < round(rate * PAIRS) else "S")
            for arm, rates in arms.items()
            for twin, rate in zip(("flawed", "sound"), rates, strict=True)
            for n in range(PAIRS)
        )
    )


def on_curve(threshold, skill=1.0):
    return NORMAL.cdf(skill - threshold), NORMAL.cdf(-threshold)


def reference(skill=1.0):
    thresholds = {"softer": 1.4, "neutral": 0.5, "stricter": -0.4}
    return {arm: on_curve(thresholds[setting_of(arm)], skill) for arm in REFERENCE}


def test_it_is_the_catches_less_those_of_the_curve_at_the_same_false_holds():
    found = compare(at(treatment=(0.94, 0.5), none=on_curve(0.5), **reference()), "discrimination", TREATMENT, NONE)
    assert (found.basis, found.difference.value) == ("curve", pytest.approx(0.94 - NORMAL.cdf(1), abs=0.004))
    assert found.of_direction.whole.p_above(0) < 0.001


def test_no_prompt_is_better_than_a_curve_that_none_is_above():
    cells = at(treatment=on_curve(0.3, 1.6), none=on_curve(0.5, 1.6), **reference())
    found = compare(cells, "discrimination", TREATMENT, NONE).of_direction
    assert found.main.p_above(0) < 0.05 < found.whole.p_above(0)


@pytest.mark.parametrize(
    ("treatment", "bounds"), [((0.8, 0.3), (-0.1, 0.15)), ((0.95, 0.25), (0.2, 0.325)), ((0.25, 0.1), (-0.3, -0.05))]
)
def test_with_no_curve_it_lies_between_the_lines_to_the_two_corners(treatment, bounds):
    found = compare(at(treatment=treatment, none=(0.6, 0.2)), "discrimination", TREATMENT, NONE)
    assert found.basis == "concavity"
    assert sorted(each.value for each in found.difference.members) == pytest.approx(bounds, abs=0.01)


def test_beyond_the_measured_range_only_concavity_counts():
    found = compare(at(treatment=(0.995, 0.85), none=on_curve(0.5), **reference()), "discrimination", TREATMENT, NONE)
    assert (found.basis, found.difference.low < 0 < found.difference.high) == ("concavity", True)


def test_fewer_than_ten_pairs_give_no_estimate():
    cells = at(treatment=(0.9, 0.1), none=(0.6, 0.2)).only(map(str, range(9)))
    assert compare(cells, "discrimination", TREATMENT, NONE).difference is None


@pytest.mark.slow
@pytest.mark.parametrize("world", ["only softer, z-ROC slope 0.6", "withholds half of its mistakes"])
def test_a_prompt_that_is_not_sharper_is_seldom_called_better(world):
    assert shares(world, LUCK, 60)["better"] <= 0.1  # 60 tries; the benchmark runs enough to show 0.05


@pytest.mark.slow
def test_a_gain_is_found_about_as_often_as_forecast():
    forecast = power(claim("discrimination", "higher", effect=0.185), Sample(120, 4), 0.05)
    assert shares("d′ +0.6", LUCK, 80)["better"] == pytest.approx(forecast, abs=0.1)


@pytest.mark.slow
def test_rewording_is_measured_from_the_reference():
    study, _, table = planned(STARTER, True, False)

    def measured(luck):
        runs = (replies(World(), luck, table, np.random.default_rng(seed)) for seed in range(8))
        return np.mean([measure_noise(Cells.from_table(each), study.hypotheses[0]).rewording for each in runs])

    assert measured(0) < 0.08 and measured(LUCK) == pytest.approx(LUCK, abs=0.05)
