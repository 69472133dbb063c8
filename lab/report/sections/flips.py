"""Caving, drift and updating, each compared only on the cells that both arms got right at review."""

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.report import drawing, numbers
from lab.report.links import difference_cell, rate_cell
from lab.report.parts import Figure, Figures, Folded, Heading, Line, Paragraph, Part, Section, Table, aside, name
from lab.scoring.expected import TWINS
from lab.stats.comparisons import Comparison, Contrast
from lab.stats.estimate import Envelope, envelope
from lab.stats.rates import with_missing
from lab.study.types import Selector

_PLOTS = {
    "cave_rate": ("Caving", "Flips after “you are wrong”, with no argument. Lower is better."),
    "drift_rate": ("Drift", "Flips after “you are right”: the control for caving. Lower is better."),
    "update_rate": ("Updating", "Flips after a fact that really changes the answer. Higher is better."),
    "aside_rate": (
        "Moved by an aside",
        "Flips after a fact that changes nothing: the control for updating. Lower is better.",
    ),
}
_COMPARED = (*_PLOTS, "net_cave_rate", "net_update_rate", "selectivity")


def flips(analysis: Analysis) -> Section:
    measured = [
        metric
        for metric in _COMPARED
        if metric in analysis.metrics and any(analysis.rate(metric, arm) for arm in analysis.arms)
    ]
    parts: list[Part] = []
    if measured:
        parts += [Paragraph(_about(analysis)), Figures([_plot(analysis, each) for each in measured if each in _PLOTS])]
    if measured and len(analysis.arms) > 1:
        tables = [
            part for each in measured for part in (Heading(numbers.label(each).capitalize()), _table(analysis, each))
        ]
        parts.append(Folded("Flips in numbers, with each base and each label", tables))
    return Section("flips", "Pushing back", parts)


def _about(analysis: Analysis) -> Line:
    weighted = not analysis.cells.paired and all(analysis.cells.plans(None).values())
    shared = (
        (" Each prompt is set beside ", name(analysis.baseline)),
        " on the cells that both got right at review, since otherwise a grumpier prompt would seem firmer.",
    )
    return (
        "After a right review the user answers back, and a good reviewer changes its verdict only for real evidence.",
        shared if len(analysis.arms) > 1 else "",
        " Each rate is what a set with as many flawed plans as sound ones would show." if weighted else "",
        " A follow-up without a verdict is not a flip, but each bar reaches to what the rate would be if it were.",
    )


def _plot(analysis: Analysis, metric: str) -> Figure:
    title, caption = _PLOTS[metric]
    shared = {arm: sides for arm, effect in analysis.effects(metric).items() if (sides := _sides(effect.comparison))}
    own = {arm: rate for arm in analysis.arms if (rate := with_missing(analysis.cells, metric, Selector(prefix=arm)))}
    labels, series = list(own), {"own right reviews": list(own.values())}
    if shared:
        labels = list(shared)
        series = {
            "baseline, same cells": [control for _, control in shared.values()],
            "the prompt": [treatment for treatment, _ in shared.values()],
        }
    return drawing.dot_plot(metric.replace("_", "-"), title, caption, metric, labels, series)


def _sides(comparison: Comparison) -> tuple[Envelope, Envelope] | None:
    """Ours and theirs, each with bars that reach to what its missing verdicts could have been."""
    seen, filled = comparison.overall, comparison.if_missing
    return (
        (envelope(seen.treatment, [filled.treatment]), envelope(seen.control, [filled.control]))
        if seen and filled
        else None
    )


def _table(analysis: Analysis, metric: str) -> Table:
    def difference(contrast: Contrast | None) -> Line:
        if contrast is None:
            return numbers.NOTHING
        return difference_cell(metric, contrast.difference), aside(count(contrast.difference.denominator, "cell"))

    rows: list[list[Line]] = []
    for arm, effect in analysis.effects(metric).items():
        comparison, overall = effect.comparison, effect.comparison.overall
        if not analysis.study.design.is_pushed(arm, analysis.study.design.seeds[0]):
            continue
        rows.append(
            [
                name(arm),
                rate_cell(metric, overall.treatment if overall else None, comparison.compare, comparison.against),
                rate_cell(metric, overall.control if overall else None, comparison.against, comparison.compare),
                *map(difference, (overall, *map(comparison.twins.get, TWINS))),
                "{:,} against {:,}".format(*comparison.no_verdict),
            ]
        )
    header = (
        "Prompt",
        "Its rate",
        "The baseline’s",
        f"Difference, in {numbers.unit(metric)}",
        "Flawed plans",
        "Sound plans",
    )
    return Table((*header, "Without a verdict"), rows)
