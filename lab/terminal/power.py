"""The part of `lab check` that says what a study can detect."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.power import MOST_PAIRS, TARGET, Forecast, detectable_effect, forecast
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.stats.sample import Noise, sample_of, whole_sample
from lab.study.census import Census
from lab.study.types import Hypothesis, Study
from lab.terminal import console

if TYPE_CHECKING:
    from pandas import DataFrame


def print_power(study: Study, table: "DataFrame | None") -> None:
    """Print each hypothesis's power, from stated assumptions or from the scored table of an earlier run."""
    measured = {} if table is None else _measure(study.hypotheses, table)
    family, census = len(study.hypotheses), Census.of(study.pairs.values())
    forecasts = [
        forecast(
            each, replace(sample_of(study, each), noise=measured.get(each.id, Noise())), study.design.alpha, family
        )
        for each in study.hypotheses
    ]
    if shortage := of_labels(census):
        console.say(shortage)
    if forecasts:
        _print_forecasts(forecasts, study.design.alpha, census)
    else:
        console.say(_without_hypotheses(study, census))
    curved = {each.id for each in study.hypotheses if each.metric == DISCRIMINATION}
    if measured:
        console.say("", "Noise measured in the earlier run (the true effects are still assumed):")
        console.table(
            ("id", "cells differing", f"correlation in a {census.noun}", "both right", "rewording, in d′"),
            [
                (
                    name,
                    f"{n.differing:.0%}",
                    f"{n.correlation:.2f}",
                    f"{n.both_right:.0%}",
                    f"{n.rewording:.2f}" if name in curved else "",
                )
                for name, n in measured.items()
            ],
        )
    assumed = [each.id for each in study.hypotheses if each.id not in measured]
    if table is not None and assumed:
        console.say("", f"The earlier run has too few {census.nouns}, or none, for {', '.join(assumed)}.")
    if assumed or (not forecasts and len(study.design.arms) > 1):
        _print_assumptions(census, study.design.reference, suggest_run=table is None and bool(forecasts))


def of_labels(census: Census) -> str | None:
    """What a set with single plans cannot show, for want of one label."""
    if not census.singles or census.fewest >= FEWEST_PAIRS:
        return None
    have = f"The set has {census.plans['flawed']:,} to hold and {census.plans['sound']:,} to ship."
    if not census.fewest:
        return f"Accuracy, strictness and telling better from stricter take plans of both labels. {have}"
    return f"Telling better from stricter takes {FEWEST_PAIRS} plans of each label. {have}"


def _measure(hypotheses: Sequence[Hypothesis], table: "DataFrame") -> dict[str, Noise]:
    from lab.stats.cells import Cells
    from lab.stats.noise import measure_noise

    cells = Cells.from_table(table)
    return {each.id: noise for each in hypotheses if (noise := measure_noise(cells, each))}


def _print_forecasts(forecasts: Sequence[Forecast], alpha: float, census: Census) -> None:
    correction = f", after Holm's correction for {len(forecasts)} hypotheses" if len(forecasts) > 1 else ""
    console.say(f"Power at alpha {alpha:g}{correction}:")
    console.table(
        ("id", "metric", "expect", "margin", "if truly", census.nouns, "power", f"{census.nouns} for 80%", "80% at"),
        map(_row, forecasts),
    )
    if weak := [each.hypothesis.id for each in forecasts if each.power < TARGET]:
        of_one_label = {each.hypothesis.id for each in forecasts if len(METRICS[each.hypothesis.metric].labels) == 1}
        wanted = census.nouns if of_one_label.intersection(weak) else census.wanted
        console.say(
            f"Below 80%: {', '.join(weak)}. Add {wanted}, test fewer hypotheses, or state a larger `margin` or "
            "`assumed_effect`."
        )


def _row(found: Forecast) -> tuple[str, ...]:
    hypothesis = found.hypothesis
    size = "effect" if hypothesis.is_directed else "margin"
    return (
        hypothesis.id,
        hypothesis.metric,
        hypothesis.expect,
        f"{hypothesis.margin:g}",
        f"{found.effect:+g}" if found.effect else "0",
        f"{found.sample.pairs:,}",
        # Rounded down, so that nothing below the target is printed as reaching it.
        f"{min(int(found.power * 100), 99)}%",
        f"{found.pairs_needed:,}" if found.pairs_needed else f"over {MOST_PAIRS:,}",
        f"{size} {found.detectable:g}" if found.detectable else f"no {size}",
    )


def _without_hypotheses(study: Study, census: Census) -> str:
    design = study.design
    if len(design.arms) == 1:
        return "There are no hypotheses, and one prompt: a run will describe it and compare it with nothing."
    if design.reference:
        # The headline gives each direction the whole of alpha.
        metric, sample, alpha = DISCRIMINATION, whole_sample(study, len(design.seeds)), 2 * design.alpha
    else:
        metric, sample, alpha = (
            "accuracy",
            whole_sample(study, len(design.voices) * len(design.seeds)),
            design.alpha,
        )
    effect = detectable_effect(metric, sample, alpha, len(design.arms) - 1)
    if effect is None:
        return (
            f"There are no hypotheses, and too few {census.wanted} to detect any difference in {metric} with 80% power."
        )
    return f"There are no hypotheses. A difference of {effect:g} in {metric} would be detected with 80% power."


def _print_assumptions(census: Census, with_curve: bool, suggest_run: bool) -> None:
    noise = Noise()
    console.say(
        f"Assumed, not measured: two sides differ in {noise.differing:.0%} of matched cells; those differences "
        f"correlate {noise.correlation:g} within a {census.noun};",
        f"both sides get {noise.both_right:.0%} of reviews right, which is the base of flip rates.",
    )
    if with_curve:
        console.say(
            f"For discrimination: the baseline catches {noise.catch:.0%} at {noise.false_hold:.0%} false holds, and "
            f"rewording alone moves d′ by {noise.rewording:g}, which more {census.nouns} do not shrink."
        )
    if suggest_run:
        console.say("To measure these: lab check --from-run NAME")
