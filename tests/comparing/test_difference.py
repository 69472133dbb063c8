"""The paired difference, on simulated replies."""

import numpy as np
import pandas as pd
import pytest

from bench.compared_runs import shares
from bench.simulated_sets import Plans
from bench.simulated_tries import PROMPT, Reviewer, World, planned, replies
from lab.comparing.difference import corrected, difference
from lab.comparing.heights import Measured
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.study.types import Selector


def measured(cells, metric, arm=PROMPT):
    return Measured(cells, compare(cells, metric, Selector(prefix=arm), Selector(prefix="none")))


def cells_of(verdict, pairs=200):
    """`verdict(arm, pair, twin, turn)` is True for the right one, and None for none."""
    rows = [
        (
            pair,
            twin,
            arm,
            "clean",
            1,
            turn,
            None if right is None else ("SHIP", "HOLD")[right == (twin == "flawed")],
            [],
        )
        for pair in range(pairs)
        for twin in ("flawed", "sound")
        for arm in ("none", PROMPT)
        for turn in ("review", "disagree")
        for right in [verdict(arm, pair, twin, turn)]
    ]
    columns = ["pair", "twin", "prefix", "voice", "seed", "turn", "verdict", "flaw_hits"]
    return Cells.from_table(pd.DataFrame(rows, columns=columns))


def simulated(seed, world):
    table = planned(Plans(120), world.reference, False)[2]
    return Cells.from_table(replies(world, 0, table, np.random.default_rng(seed)))


def test_the_error_is_that_of_each_pairs_own_difference():
    right = np.random.default_rng(1).random((2, 2, 200)) < 0.6
    right[1, :, 40:] = right[0, :, 40:]
    runs = [cells_of(lambda arm, pair, *_, own=own: bool(own[int(arm == PROMPT), pair])) for own in right]
    found = difference(*(measured(cells, "accuracy") for cells in runs)).difference
    by_pair = np.diff(np.diff(right.astype(int), axis=1), axis=0).ravel()
    assert found.value == pytest.approx(by_pair.mean())
    assert found.error == pytest.approx(by_pair.std(ddof=1) / 200**0.5)


@pytest.mark.parametrize("lost_in_the_first", [False, True])
def test_missing_verdicts_make_no_difference(lost_in_the_first):
    whole = cells_of(lambda *_: True)
    cut = cells_of(lambda arm, pair, *_: None if arm == PROMPT and pair % 2 else True)
    runs = (cut, whole) if lost_in_the_first else (whole, cut)
    (found,) = corrected([difference(*(measured(cells, "accuracy") for cells in runs))], 0.05)
    assert abs(found.tested.value) == 0.5
    assert (found.direction, found.doubt) == (None, "verdicts")


def test_a_prompt_that_defends_only_holds_is_no_different_on_a_model_that_holds_more():
    def model(mostly_right_on):
        def verdict(arm, pair, twin, turn):
            right = twin == mostly_right_on or pair % 5 == 0
            return right and (turn == "review" or (arm == PROMPT and twin == "flawed"))

        return measured(cells_of(verdict), "cave_rate")

    (found,) = corrected([difference(model("sound"), model("flawed"))], 0.05)
    assert found.tested.value == pytest.approx(-2 / 3)
    assert (found.direction, found.doubt) == (None, "twins")


def test_discrimination_is_the_gap_between_the_runs_own_and_turns_round_with_them():
    first, later = (
        measured(simulated(seed, World(prompt=Reviewer(skill))), "discrimination")
        for seed, skill in ((1, 2.5), (2, 1.3))
    )
    (there,), (back,) = (corrected([difference(*both)], 0.05) for both in ((first, later), (later, first)))
    assert there.tested.value == pytest.approx(later.effect.difference.value - first.effect.difference.value)
    assert (there.direction, back.direction) == ("lower", "higher")


def test_identical_replies_are_not_certainty():
    run = measured(simulated(1, World(prompt=Reviewer(1.9))), "discrimination")
    found = difference(run, run).difference
    assert found.low < found.value == 0 < found.high


def test_a_run_with_no_curve_gives_a_range_that_spans_its_bounds():
    first, later = (
        measured(simulated(1, World(prompt=Reviewer(1.3, 0.6), reference=reference)), "discrimination")
        for reference in (True, False)
    )
    found, ours, theirs = difference(first, later).difference, first.effect.difference, later.effect.difference
    assert later.effect.basis == "concavity"
    assert found.low <= theirs.low - ours.value
    assert found.high >= theirs.high - ours.value


def test_a_difference_that_passes_alone_may_fail_among_others():
    same = measured(cells_of(lambda *_: True), "accuracy")
    gap = difference(same, measured(cells_of(lambda arm, pair, *_: arm == "none" or pair >= 10), "accuracy"))
    (alone,), (among, *_) = corrected([gap], 0.05), corrected([gap, *[difference(same, same)] * 9], 0.05)
    assert (alone.direction, among.direction, among.doubt) == ("lower", None, "correction")
    assert alone.tested.high < 0 < among.tested.high


@pytest.mark.slow
def test_the_same_gain_at_other_thresholds_and_with_luck_is_seldom_said_to_differ():
    found = shares("the same gain at 15% and 65%, luck", 40)
    assert found["a false differs"] <= 0.05
    assert found["covers discrimination"] >= 0.9
