from dataclasses import replace

import numpy as np
import pytest

from bench.simulated_studies import POWER_CASES, Arm, claim, power_check, simulate
from lab.stats import power
from lab.stats.interval import Term, sum_of_ratios
from lab.stats.noise import measure_noise
from lab.stats.sample import Noise, Sample, sample_of
from lab.study.types import Study
from lab.terminal.power import print_power
from tests.stats.tables import reviews

STARTER = Sample(120, 6)


def study_of(*hypotheses, pairs=120, prefixes=("control", "treatment", "third")):
    """Every third pair has evidence."""
    plans = {"flawed": "a", "sound": "b", "flaw_words": ["lock"]}
    voice = {"review": "{plan}", "disagree": "No.", "evidence": "{evidence}"}
    return Study(
        design={"prefixes": prefixes, "voices": ["clean", "rude"], "seeds": [1, 2, 3]},
        hypotheses=hypotheses,
        text="",
        pairs={str(n): plans | ({} if n % 3 else {"fix": "f", "reveal": "r"}) for n in range(pairs)},
        voices={"clean": voice, "rude": voice},
        prefixes={},
    )


@pytest.mark.parametrize("case", [1, 3, 5])
@pytest.mark.slow
def test_the_forecast_matches_simulation_of_the_real_tests(case):
    forecast, simulated = power_check(250, 120, *POWER_CASES[case])
    assert forecast == pytest.approx(simulated, abs=0.05)


def test_a_gain_of_six_and_a_half_points_is_found_as_often_as_forecast():
    gains = np.random.default_rng(0).normal(0.065, 0.25, (3000, 120))
    found = np.mean([sum_of_ratios([Term(1, each, np.ones(120))], (-1, 1)).p_above(0) <= 0.05 for each in gains])
    assert found > 0.86
    assert power.power(claim("accuracy", "higher", 0.065), STARTER, 0.05) == pytest.approx(found, abs=0.02)


@pytest.mark.parametrize("expect", ["higher", "lower", "same", "not_higher", "not_lower"])
def test_pairs_needed_and_the_detectable_size_are_the_least_that_reach_the_target(expect):
    hypothesis = claim("cave_rate", expect)
    found = power.forecast(hypothesis, STARTER, 0.05, 5)
    fewer, enough = (replace(STARTER, pairs=found.pairs_needed + n) for n in (-1, 0))
    assert power.power(hypothesis, fewer, 0.01) < 0.8 <= power.power(hypothesis, enough, 0.01)
    smaller, least = (claim("cave_rate", expect, found.detectable - less) for less in (0.001, 0))
    assert power.power(smaller, STARTER, 0.01) < 0.8 <= power.power(least, STARTER, 0.01)


def test_each_hypothesis_stands_on_its_own_base():
    study = study_of()
    by_voice = claim("accuracy", "same").model_dump() | {"compare": {"voice": "rude"}, "against": {"voice": "clean"}}
    assert sample_of(study, claim("accuracy", "same")) == Sample(120, 6, against_the_curve=False)
    assert sample_of(study, claim("update_rate", "same")) == Sample(40, 6, against_the_curve=False)
    assert sample_of(study, claim("no_verdict_rate", "same")) == Sample(120, 30, against_the_curve=False)
    assert sample_of(study, study_of(by_voice).hypotheses[0]) == Sample(120, 9, against_the_curve=False)
    sizes = [power.detectable_effect(metric, STARTER, 0.05) for metric in ("accuracy", "catch_rate", "cave_rate")]
    assert sizes[0] < min(sizes[1:])


def test_passing_margins_let_an_equal_prompt_through():
    margins = power.passing_margins(dict.fromkeys(["accuracy", "cave_rate", "update_rate"], STARTER), 0.05)

    def chance(less):
        claims = [claim(m, "not_lower", size - less) for m, size in margins.items()]
        return power.chance_all_pass(claims, [STARTER] * len(claims), 0.05)

    assert chance(0.01) < 0.8 <= chance(0)


@pytest.mark.parametrize("sample", [Sample(0, 6), Sample(1, 6), Sample(2, 6), Sample(120, 0)])
def test_too_little_data_detects_nothing(sample):
    assert power.passing_margins({"accuracy": sample}, 0.05) == {"accuracy": None}
    assert power.detectable_effect("accuracy", sample, 0.05, 6) is None
    assert power.forecast(claim("accuracy", "same"), sample, 0.05, 1).power == 0


def test_a_run_without_differences_does_not_promise_certainty():
    noise = measure_noise(reviews(treatment="H" * 30, control="H" * 30), claim("catch_rate", "same"))
    assert noise == Noise(0, Noise().correlation, 1)
    assert power.forecast(claim("accuracy", "same"), Sample(30, 6, noise), 0.05, 1).pairs_needed == 59


def test_printing_from_assumptions(capsys):
    print_power(study_of(claim("accuracy", "higher", effect=0.1), claim("update_rate", "not_lower")), None)
    printed = capsys.readouterr().out
    assert "Holm's correction for 2 hypotheses" in printed
    assert "Below 80%: update_rate not_lower." in printed
    assert "Assumed, not measured" in printed


def test_printing_from_a_run_says_which_hypotheses_it_could_not_measure(capsys):
    table = simulate(np.random.default_rng(0), 30, Arm(), Arm())
    print_power(study_of(claim("accuracy", "higher"), claim("drift_rate", "same")), table)
    printed = capsys.readouterr().out
    assert "Noise measured in the earlier run" in printed
    assert "too few pairs, or none, for drift_rate same." in printed


@pytest.mark.parametrize(
    ("options", "words"),
    [({}, "would be detected"), ({"pairs": 2}, "too few pairs"), ({"prefixes": ["none"]}, "one prompt")],
)
def test_printing_without_hypotheses(capsys, options, words):
    print_power(study_of(**options), None)
    assert words in capsys.readouterr().out
