"""Better, or only grumpier: the model's curve with each prompt on or off it, and whether the flaw is named."""

from lab.analysis.analyse import Analysis
from lab.report import drawing
from lab.report.curve_figure import curve_figure
from lab.report.links import rate_cell
from lab.report.parts import Figure, Figures, Folded, Line, Part, Section, Span, Table, name
from lab.stats.estimate import Estimate
from lab.stats.rates import with_missing
from lab.study.types import Selector

_NAMED = {"catch_rate": "Caught", "named_rate": "Caught, with a flaw word", "chance_named_rate": "Flaw word by chance"}


def catches(analysis: Analysis) -> Section:
    rows = [
        [name(arm), *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for metric in _NAMED)]
        for arm in analysis.arms
    ]
    numbers = Folded("Named flaws, in numbers", [Table(("Prompt", *_NAMED.values()), rows)])
    if analysis.table.empty:
        return Section("catches", "Better or grumpier", [])
    parts: list[Part] = [Figures([curve_figure(analysis), _named(analysis)]), numbers]
    if analysis.study.reference:
        parts.insert(1, Folded("The reference arms", [_reference(analysis)]))
    return Section("catches", "Better or grumpier", parts)


def _reference(analysis: Analysis) -> Table:
    metrics = ("catch_rate", "false_hold_rate", "no_verdict_rate")
    rows: list[list[Line]] = [
        [
            name(arm),
            Span(text, "verbatim"),
            *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for metric in metrics),
        ]
        for arm, text in analysis.study.reference.items()
    ]
    return Table(("Arm", "Its system message", "Catch", "False hold", "No verdict"), rows)


def _named(analysis: Analysis) -> Figure:
    series: dict[str, list[Estimate | None]] = {
        "sound twin (chance)": [analysis.rate("chance_named_rate", arm) for arm in analysis.arms],
        "flawed twin, held": [
            with_missing(analysis.cells, "named_rate", Selector(prefix=arm)) for arm in analysis.arms
        ],
    }
    caption = (
        "A HOLD that uses one of the pair’s flaw words probably has the right reason. The same words in reviews of "
        "the sound twin show how often they hit by chance."
    )
    return drawing.dot_plot("named-flaws", "Is the flaw named?", caption, "named_rate", analysis.arms, series)
