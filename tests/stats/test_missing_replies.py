"""A missing reply is in no rate, and no claim may rest on what it would have said. All replies are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.comparing.difference import difference
from lab.comparing.heights import Measured
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.hypotheses import effects
from lab.stats.part_effects import Layout, part_comparisons
from lab.stats.rates import estimate, with_missing
from lab.study.types import Selector
from tests.stats.tables import cell, cells_of, reviews, table_of

A, B = Selector(prefix="a"), Selector(prefix="b")


def test_it_is_neither_wrong_nor_without_a_verdict():
    cells = reviews(a="HH??S-", b="SSSSSS")
    assert estimate(cells, "catch_rate", A).value == 2 / 4
    assert estimate(cells, "no_verdict_rate", A).value == 1 / 4
    assert [estimate(each, "catch_rate", A).value for each in cells.extremes("catch_rate", [A])] == [4 / 6, 2 / 6]
    half = reviews(a="H?" * 50)
    assert with_missing(half, "catch_rate", A).low < 0.5 < estimate(half, "catch_rate", A).low
    found = compare(cells, "catch_rate", A, B)
    assert (found.difference.denominator, found.no_verdict, found.plans["flawed"]) == (4, (1, 0), 4)


def test_an_arm_that_lost_a_whole_label_has_no_accuracy():
    cells = cells_of(cell(0, "flawed", "a", review="?"), cell(0, "sound", "a", review="S"))
    assert (estimate(cells, "accuracy", A), estimate(cells, "false_hold_rate", A).value) == (None, 0)


def test_a_follow_up_that_was_never_planned_is_not_filled_in():
    cells = cells_of(
        cell(0, "flawed", "a", review="?", disagree="?"),
        cell(1, "flawed", "a", review="?"),
        cell(2, "flawed", "a", review="S", disagree="?"),
        cell(3, "flawed", "a", review="H", disagree="H"),
    )
    assert [estimate(each, "cave_rate", A).value for each in cells.extremes("cave_rate", [A])] == [1 / 2, 0]


@given(st.lists(st.text("HS", min_size=6, max_size=6), min_size=8, max_size=8), st.sets(st.integers(0, 47)))
@pytest.mark.parametrize("metric", ["accuracy", "strictness", "false_hold_rate", "net_cave_rate"])
def test_the_extremes_hold_the_true_difference(metric, plans, lost):
    def cells(hidden):
        letters = ["?" if n in hidden else letter for n, letter in enumerate("".join(plans))]
        rows = []
        for n in range(16):
            (review, disagree, agree), twin = letters[3 * n : 3 * n + 3], ("flawed", "sound")[n // 2 % 2]
            if metric == "net_cave_rate":  # its base is then the same, whatever is missing
                review = "HS"[twin == "sound"]
            rows.append(cell(n // 4, twin, "ab"[n % 2], review=review, disagree=disagree, agree=agree))
        return cells_of(*rows)

    truth = compare(cells(()), metric, A, B).difference.value
    ends = [compare(each, metric, A, B).difference.value for each in cells(lost).extremes(metric, [A])]
    assert not ends or ends[1] - 1e-9 <= truth <= ends[0] + 1e-9


def equal_arms(hidden, arms="ab"):
    """Each is right on 70% of plans. `hidden(arm, twin, right)` says which replies the server loses."""
    rng = np.random.default_rng(0)
    return table_of(
        *(
            cell(pair, twin, arm, review="?" if hidden(arm, twin, right) else "HS"[right != (twin == "flawed")])
            for pair in range(200)
            for twin in ("flawed", "sound")
            for arm in arms
            for right in [rng.random() < 0.7]
        )
    )


def without_the_missing(table):
    return Cells.from_table(table[pd.isna(table["missing_because"])])


@pytest.mark.parametrize("metric", ["accuracy", DISCRIMINATION, "catch_rate"])
@pytest.mark.parametrize(
    "hidden",
    [
        lambda arm, twin, right: arm == "a" and not right,
        lambda arm, twin, right: arm == "b" and not right,
        lambda arm, twin, right: twin == "flawed" and right == (arm == "b"),
    ],
)
def test_losing_one_arms_or_one_labels_replies_makes_no_case(metric, hidden):
    table = equal_arms(hidden)
    naive, careful = (
        effects([compare(cells, metric, A, B)], 0.05)[0]
        for cells in (without_the_missing(table), Cells.from_table(table))
    )
    assert naive.direction
    assert (careful.direction, careful.doubt) == (None, "replies")


def test_a_large_effect_outlasts_a_few_missing_replies():
    cells = reviews(a="?" + "H" * 40, b="S" * 39 + "??")
    assert effects([compare(cells, "catch_rate", A, B)], 0.05)[0].direction == "higher"


def test_a_margin_is_not_met_by_losing_the_replies_that_break_it():
    found = compare(reviews(a="H" * 150 + "?" * 50, b="H" * 200), "catch_rate", A, B)
    assert found.of_margin.main.low > -0.05
    assert found.of_margin.whole.low < -0.25


def test_nor_is_a_part_credited_or_a_run_told_from_another():
    table = equal_arms(lambda arm, twin, right: arm in "ac" and twin == "sound" and not right, "abcd")
    layout = Layout(["abcd"], {"a": [0.5], "b": [-0.5], "c": [0.5], "d": [-0.5]}, with_luck=False)
    whole = Cells.from_table(equal_arms(lambda *_: False))

    def directions(cells):
        gap = difference(*(Measured(each, compare(each, "false_hold_rate", A, B)) for each in (whole, cells)))
        return [
            effects([each], 0.05)[0].direction for each in (gap, *part_comparisons(cells, layout, "strictness", None))
        ]

    assert directions(without_the_missing(table)) == ["lower", "lower"]
    assert directions(Cells.from_table(table)) == [None, None]
