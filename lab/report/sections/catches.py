"""Better, or only grumpier: the model's curve with each prompt on or off it, and whether the flaw is named."""

from lab.analysis.analyse import Analysis
from lab.report import claims, drawing
from lab.report.curve_figure import curve_figure
from lab.report.links import rate_cell
from lab.report.parts import Figure, Figures, Folded, Line, Paragraph, Part, Section, Span, Table, name
from lab.stats.estimate import Estimate
from lab.stats.rates import estimate, with_missing
from lab.study.census import Census
from lab.study.types import Selector

_NAMED = {"catch_rate": "Caught", "named_rate": "Caught, with a flaw word", "chance_named_rate": "Flaw word by chance"}


def catches(analysis: Analysis) -> Section:
    if analysis.table.empty:
        return Section("catches", "Better or grumpier", [])
    rows = [
        [name(arm), *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for metric in _NAMED)]
        for arm in analysis.arms
    ]
    absent = [twin for twin, plans in analysis.cells.plans(None).items() if not plans]
    figures = [] if absent else [curve_figure(analysis)]
    parts: list[Part] = [Paragraph(f"There is no curve to draw: {claims.lack(twin)}.") for twin in absent]
    if estimate(analysis.cells, "named_rate"):
        parts += [
            Figures([*figures, _named(analysis)]),
            Folded("Named flaws, in numbers", [Table(("Prompt", *_NAMED.values()), rows)]),
        ]
    elif figures:
        parts += [
            Figures(figures),
            Paragraph("No plan has flaw words, so whether a HOLD names the flaw is not known.", "note"),
        ]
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
    pairs = analysis.study.pairs
    worded = Census.of(pair for name, pair in pairs.items() if analysis.flaw_words.get(name, pair.flaw_words))
    series: dict[str, list[Estimate | None]] = {}
    caption = "A HOLD that uses one of its plan’s flaw words probably has the right reason."
    if worded.pairs:
        series["sound twin (chance)"] = [analysis.rate("chance_named_rate", arm) for arm in analysis.arms]
        caption += " The same words in reviews of the sound twin show how often they hit by chance."
    else:
        caption += " Without a sound twin, how often they hit by chance is not known."
    series[f"flawed {worded.twin}, held"] = [
        with_missing(analysis.cells, "named_rate", Selector(prefix=arm)) for arm in analysis.arms
    ]
    if worded.plans["flawed"] < Census.of(pairs.values()).plans["flawed"]:
        caption += f" This counts only the {worded} with flaw words."
    return drawing.dot_plot("named-flaws", "Is the flaw named?", caption, "named_rate", analysis.arms, series)
