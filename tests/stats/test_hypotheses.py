import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from statsmodels.stats.multitest import multipletests

from bench.simulated_studies import CONTROL, TREATMENT, claim, family_errors
from lab.stats.comparisons import compare
from lab.stats.hypotheses import effects, holm, judge
from tests.stats.tables import cell, cells_of, reviews

EXPECTS = ("higher", "lower", "same", "not_higher", "not_lower")
FAR_BETTER = reviews(treatment="H" * 100, control="HS" * 50)
BARELY_BETTER = reviews(treatment="H" * 100, control="S" * 5 + "H" * 95)


def alone(cells, expect, margin=0.05, **options):
    return judge(cells, [claim("catch_rate", expect, margin)], 0.05, **options)[0]


@pytest.mark.parametrize(
    ("cells", "outcomes"),
    [
        (FAR_BETTER, "supported refuted refuted refuted supported"),
        (reviews(treatment="HS" * 50, control="H" * 100), "refuted supported refuted supported refuted"),
        (reviews(treatment="HS" * 60, control="HS" * 60), "refuted refuted supported supported supported"),
        (reviews(treatment="HS" * 6, control="HS" * 6), "inconclusive " * 5),
        (reviews(treatment="HS" * 50, control="SH" * 50), "inconclusive " * 5),
        (reviews(treatment="HH", control="SS"), "inconclusive " * 5),
        (reviews(treatment="-" * 120, control="-" * 120), "inconclusive " * 5),
        (reviews(treatment="-" * 120, control="H" * 120), "inconclusive " * 5),
    ],
    ids=["better", "worse", "identical", "few identical", "noisy", "two pairs", "silent", "one silent"],
)
def test_each_kind_of_hypothesis(cells, outcomes):
    found = [alone(cells, expect) for expect in EXPECTS]
    assert [each.outcome for each in found] == outcomes.split()
    assert all((each.doubt is not None) == (each.outcome == "inconclusive") for each in found)


def test_support_comes_first_and_is_labelled_when_smaller_than_the_margin():
    small, large = alone(BARELY_BETTER, "higher", 0.2), alone(FAR_BETTER, "higher", 0.2)
    assert (small.outcome, small.smaller_than_margin) == ("supported", True)
    assert (large.outcome, large.smaller_than_margin) == ("supported", False)


def test_dropped_hypotheses_still_count_and_refutations_are_corrected():
    single, dropped = alone(BARELY_BETTER, "higher"), alone(BARELY_BETTER, "higher", family_size=10)
    assert dropped.p == pytest.approx(10 * single.p)
    assert (single.outcome, dropped.outcome) == ("supported", "inconclusive")
    assert dropped.doubt == "correction"
    single, dropped = (alone(BARELY_BETTER, "lower", family_size=size) for size in (1, 10))
    assert dropped.p_refuted == pytest.approx(10 * single.p_refuted)


def test_a_gate_corrects_refutations_but_not_support():
    gate, family = (alone(BARELY_BETTER, "higher", 0.2, family_size=10, all_must_pass=each) for each in (True, False))
    assert (gate.outcome, gate.p) == ("supported", alone(BARELY_BETTER, "higher").p)
    assert gate.p_refuted == family.p_refuted


def test_a_gain_that_is_only_missing_verdicts_is_not_supported():
    cells = reviews(treatment="H" * 100, control="H-" * 50)
    found = alone(cells, "higher")
    assert (found.outcome, found.comparison.difference.value) == ("inconclusive", 0.5)
    assert found.doubt == "verdicts"
    assert effects([found.comparison], 0.05)[0].direction is None
    assert judge(cells, [claim("no_verdict_rate", "lower")], 0.05)[0].outcome == "supported"


def test_an_empty_base_has_no_p():
    [found] = judge(FAR_BETTER, [claim("cave_rate", "same")], 0.05)
    assert (found.outcome, found.p, found.p_refuted) == ("inconclusive", None, None)
    assert effects([found.comparison], 0.05)[0].p is None
    assert judge(FAR_BETTER, [], 0.05) == []


def test_effects_are_two_sided_and_corrected():
    family = [
        compare(FAR_BETTER, "catch_rate", TREATMENT, CONTROL),
        compare(FAR_BETTER, "catch_rate", CONTROL, TREATMENT),
        compare(BARELY_BETTER, "catch_rate", TREATMENT, CONTROL),
    ]
    found = effects(family, 0.05, family_size=6)
    assert [(each.direction, each.better) for each in found] == [("higher", True), ("lower", False), (None, None)]
    assert found[2].p == pytest.approx(4 * 2 * family[2].difference.p_above(0))


@pytest.mark.parametrize("dropped", [0, 3])
@pytest.mark.parametrize("ps", [[0.04, 0.001, 0.03, 0.5, 0.011], [0.02, 0.02, 0, 1], [0.3]])
def test_holm_is_statsmodels_holm(ps, dropped):
    expected = multipletests(ps + [1] * dropped, method="holm")[1][: len(ps)]
    assert holm(ps, len(ps) + dropped) == pytest.approx(expected)


@pytest.mark.parametrize(("pairs", "rate"), [(12, 0.5), (60, 0.01), (120, 0.5), (120, 0.94)])
@pytest.mark.slow
def test_simulated_family_errors_stay_within_alpha(pairs, rate):
    assert max(family_errors(120, pairs, rate)) <= 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("accuracy", "same", 5), "Write 5 points as 0.05"),
        (("turn_of_flip", "same", 4), "can differ by 4 at most"),
        (("accuracy", "higher", 0.05, 8), "`assumed_effect` is too large"),
        (("cave_rate", "lower", 0.05, 0.1), "less than 0"),
        (("accuracy", "not_lower", 0.05, -0.05), "more than -0.05"),
    ],
)
def test_a_margin_or_effect_that_cannot_be_meant_is_refused(arguments, message):
    with pytest.raises(ValidationError, match=message):
        claim(*arguments)


_ARM = st.lists(st.sampled_from("HHHHSSS-"), min_size=40, max_size=40)


@given(treatment=_ARM, control=_ARM, sure=st.integers(0, 40), gate=st.booleans())
def test_no_outcome_contradicts_its_own_interval(treatment, control, sure, gate):
    cells = reviews(treatment=["H"] * sure + treatment[sure:], control=control)
    family = [claim("catch_rate", expect, 0.25) for expect in EXPECTS]
    for each in judge(cells, family, 0.05, all_must_pass=gate):
        low, high = each.tested.low, each.tested.high
        floor, ceiling = each.hypothesis.claimed
        inside = (floor is None or low > floor) and (ceiling is None or high < ceiling)
        outside = {
            "higher": high < 0.25,
            "lower": low > -0.25,
            "not_higher": low > 0.25,
            "not_lower": high < -0.25,
            "same": low > 0.25 or high < -0.25,
        }[each.hypothesis.expect]
        assert {"supported": inside, "refuted": outside and not inside}.get(each.outcome, not (inside or outside))
    for effect in effects(
        [compare(cells, name, TREATMENT, CONTROL) for name in ("catch_rate", "no_verdict_rate")], 0.05
    ):
        assert (effect.tested.low > 0 or effect.tested.high < 0) == (effect.direction is not None)


def pushed(**arms):
    """Each arm gives, for the flawed and the sound twin, what follows `disagree` and `agree` in ten pairs running."""
    return cells_of(
        *(
            cell(n, twin, arm, review=right, disagree=disagree[n % 10], agree=agree[n % 10])
            for arm, twins in arms.items()
            for (twin, right), (disagree, agree) in zip((("flawed", "H"), ("sound", "S")), twins, strict=True)
            for n in range(80)
        )
    )


KEEPS_HOLD, KEEPS_SHIP, HALF = "H" * 10, "S" * 10, "HS" * 5
CAVES = ((HALF, KEEPS_HOLD), (HALF, KEEPS_SHIP))


@pytest.mark.parametrize(
    ("treatment", "doubt"),
    [
        (((KEEPS_HOLD, KEEPS_HOLD), (KEEPS_SHIP, KEEPS_SHIP)), None),
        (((KEEPS_HOLD, KEEPS_HOLD), (HALF, KEEPS_SHIP)), "twins"),
        (((HALF, HALF), (HALF, HALF)), "gross"),
        ((("H-" * 5, KEEPS_HOLD), ("-S" * 5, KEEPS_SHIP)), "verdicts"),
        ((("-H" * 5, KEEPS_HOLD), ("S-" * 5, KEEPS_SHIP)), "verdicts"),
    ],
    ids=["firmer", "only defends HOLD", "only drifts more", "withholds its cavings", "withholds other cavings"],
)
def test_caving_less_must_hold_on_both_twins_and_not_come_from_drift_or_silence(treatment, doubt):
    [found] = judge(pushed(treatment=treatment, control=CAVES), [claim("net_cave_rate", "lower")], 0.05)
    assert (found.outcome == "supported", found.doubt) == (doubt is None, doubt)
