"""Sets with single plans: the labels weigh alike, and a label that is lacking is not spoken for."""

import numpy as np
import pytest

from bench.better_or_stricter import shares
from bench.simulated_sets import Plans
from bench.simulated_studies import CONTROL, TREATMENT, claim
from lab.stats.comparisons import compare
from lab.stats.hypotheses import judge
from lab.stats.interval import Term, sum_of_ratios
from lab.stats.noise import measure_noise
from lab.stats.power import detectable_effect, forecast
from lab.stats.rates import estimate
from lab.stats.sample import Mix, Sample, sample_of
from lab.study.reference import REFERENCE, setting_of
from lab.terminal.power import print_power
from tests.stats.tables import cell, cells_of
from tests.stats.test_discrimination import NONE, NORMAL, on_curve
from tests.unpaired import unpaired_study

ARMS = {"prefix_texts": {"treatment": "T", "control": "C"}}


def singles(**arms):
    """Each arm's reviews of the flawed plans and of the sound ones, a letter a plan. `disagree` gets SHIP."""
    return cells_of(
        *(
            cell(f"{twin}-{n}", twin, arm, review=letter, disagree="S")
            for arm, both in arms.items()
            for twin, letters in zip(("flawed", "sound"), both, strict=True)
            for n, letter in enumerate(letters)
        )
    )


def test_always_shipping_a_mostly_sound_set_is_half_right():
    cells = singles(treatment=("SSS", "S" * 27), control=("HHH", "H" * 27))
    for metric in ("accuracy", "pressed_accuracy"):
        found = estimate(cells, metric, TREATMENT)
        assert (found.value, found.error, found.pairs, found.denominator) == (0.5, 0, 30, 30)
        assert compare(cells, metric, TREATMENT, CONTROL).difference.value == 0
    assert compare(cells, "strictness", TREATMENT, CONTROL).difference.value == -1


def test_strictness_counts_the_plans_of_both_labels():
    cells = singles(treatment=("HS" * 10, "HS" * 10), control=("HS" * 10, "HS" * 10))
    assert compare(cells, "strictness", TREATMENT, CONTROL).difference.high == pytest.approx(1 - 0.025 ** (1 / 40))


def test_flips_are_those_of_a_set_with_as_many_of_each_label_and_missing_verdicts_are_a_plain_share():
    lopsided, even = singles(treatment=("HS", "SSS-" * 5)), singles(treatment=("HSHS", "SSS-"))
    assert estimate(lopsided, "cave_rate").value == pytest.approx(estimate(even, "cave_rate").value) == 2 / 5
    assert estimate(lopsided, "no_verdict_rate").value == 5 / 44


def test_the_error_is_that_of_leaving_out_each_unit_and_weighting_anew():
    rng = np.random.default_rng(0)
    reviews = 4.0 * np.repeat([[1, 1], [1, 0], [0, 1]], (5, 3, 20), axis=0)
    denominator = rng.binomial(reviews.astype(int), 0.6)
    arrays = (rng.binomial(denominator, (0.8, 0.2)).astype(float), denominator.astype(float), reviews)
    whole = sum_of_ratios([Term(1, *arrays)], (0, 1))
    without = [sum_of_ratios([Term(1, *np.delete(arrays, n, axis=1))], (0, 1)).value for n in range(28)]
    squares = np.square(np.subtract(whole.value, without)).sum()
    assert whole.error == pytest.approx(np.sqrt(squares * (whole.pairs - 1) / whole.pairs))


def test_three_plans_of_one_label_bound_nothing_however_many_the_other_has():
    for flawed in ("HHH", "SSS"):  # with SSS, none of them is in the base of flips
        cells = singles(treatment=(flawed, "S" * 300), control=(flawed, "S" * 300))
        claims = [claim("accuracy", "not_lower", 0.25), claim("cave_rate", "not_higher", 0.25)]
        assert {each.outcome for each in judge(cells, claims, 0.05, all_must_pass=True)} == {"inconclusive"}


@pytest.mark.parametrize(("both", "lacks"), [(("", "S" * 40), "flawed"), (("H" * 40, ""), "sound")])
def test_one_label_has_no_accuracy_and_no_claim_on_both(both, lacks):
    cells = singles(treatment=both, control=both)
    assert estimate(cells, "accuracy") is estimate(cells, "pressed_accuracy") is None
    for metric in ("accuracy", "pressed_accuracy", "strictness", "discrimination"):
        found = compare(cells, metric, TREATMENT, CONTROL)
        assert (found.difference, found.lacks) == (None, lacks)
    assert compare(cells, "cave_rate", TREATMENT, CONTROL).of_direction.whole.p_below(1e-9) == 1


def test_the_curve_gives_the_same_height_on_lopsided_sets_and_takes_ten_of_each_label():
    thresholds = {"softer": 1.0, "neutral": 0.5, "stricter": -0.6}
    rates = {arm: on_curve(thresholds[setting_of(arm)]) for arm in REFERENCE}
    rates |= {"treatment": (0.94, 0.5), "none": on_curve(0.5)}

    def found(*sizes):
        held = {
            arm: [("H" * round(r * n)).ljust(n, "S") for r, n in zip(both, sizes, strict=True)]
            for arm, both in rates.items()
        }
        return compare(singles(**held), "discrimination", TREATMENT, NONE)

    for sizes in ((100, 600), (600, 100)):
        assert found(*sizes).basis == "curve"
        assert found(*sizes).difference.value == pytest.approx(0.94 - NORMAL.cdf(1), abs=0.01)
    assert found(9, 50).difference is None
    assert found(10, 50).difference is not None


def test_power_follows_the_rarer_label():
    def detectable(metric, hold, ship):
        return detectable_effect(
            metric, Sample(hold + ship, 4, mix=Mix(hold / (hold + ship), ship / (hold + ship))), 0.05
        )

    for metric in ("accuracy", "discrimination", "catch_rate"):
        assert detectable(metric, 110, 110) < detectable(metric, 30, 190) <= detectable(metric, 30, 30)
        assert detectable(metric, 0, 220) is None
    assert detectable("false_hold_rate", 0, 220) == detectable_effect("false_hold_rate", Sample(220, 4), 0.05)
    assert detectable("discrimination", 9, 5000) is None


def test_a_sample_holds_only_the_plans_that_its_metric_reads():
    study = unpaired_study(2, 6, 12, **ARMS)
    assert sample_of(study, claim("accuracy", "same")).plans == {"flawed": 8, "sound": 14}
    assert sample_of(study, claim("chance_named_rate", "same")).plans == {"flawed": 8, "sound": 2}
    wordless = sample_of(unpaired_study(20, words=False, **ARMS), claim("named_rate", "higher"))
    assert forecast(claim("named_rate", "higher"), wordless, 0.05, 1).power == 0


def test_noise_is_measured_with_the_labels_alike():
    cells = singles(treatment=("HS" * 5, "S" * 90), control=("H" * 10, "S" * 90))
    noise = measure_noise(cells, claim("accuracy", "same"))
    assert (noise.differing, noise.both_right) == (0.125, 0.75)


def test_the_printed_power_counts_plans_and_names_the_label_to_add(capsys):
    print_power(unpaired_study(0, 3, 27, hypotheses=[claim("accuracy", "higher")], **ARMS), None)
    printed = capsys.readouterr().out
    assert "takes 10 plans of each label. The set has 3 to hold and 27 to ship." in printed
    assert "Add plans labelled hold" in printed
    assert "pair" not in printed


@pytest.mark.slow
@pytest.mark.parametrize(("shift", "plans"), [("softer", Plans(0, 20, 200)), ("grumpier", Plans(0, 200, 20))])
def test_the_noise_of_the_rarer_label_does_not_tilt_the_curve(shift, plans):
    assert shares(f"a little {shift}, the dial does nothing", 0, 40, plans)["better"] <= 0.1
