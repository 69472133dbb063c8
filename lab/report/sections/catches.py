"""Better, or only grumpier: catches against false holds, and whether the flaw is named."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lab.report import drawing
from lab.report.analysis import Analysis
from lab.report.links import rate_cell
from lab.report.parts import Figure, Figures, Folded, Part, Section, Table, name
from lab.study.types import Selector

_NAMED = {"catch_rate": "Caught", "named_rate": "Caught, with a flaw word", "chance_named_rate": "Flaw word by chance"}


def catches(analysis: Analysis) -> Section:
    rows = [
        [name(arm), *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for metric in _NAMED)]
        for arm in analysis.arms
    ]
    numbers = Folded("Named flaws, in numbers", [Table(("Prefix", *_NAMED.values()), rows)])
    parts: list[Part] = [] if analysis.table.empty else [Figures([_trade_off(analysis), _named(analysis)]), numbers]
    return Section("catches", "Better or grumpier", parts)


def _trade_off(analysis: Analysis) -> Figure:
    points = {
        arm: (held, caught)
        for arm in analysis.arms
        if (held := analysis.rate("false_hold_rate", arm)) and (caught := analysis.rate("catch_rate", arm))
    }

    def draw(axes: Axes) -> None:
        styles = dict(zip(analysis.arms, drawing.marks(len(analysis.arms)), strict=True))
        handles, labels = [], list(points)
        for arm, (held, caught) in points.items():
            across, up = drawing.whiskers(held), drawing.whiskers(caught)
            axes.errorbar(held.value, caught.value, up, across, color=styles[arm]["color"], linewidth=1, alpha=0.45)
            handles += axes.plot(held.value, caught.value, linestyle="", markersize=6.5, zorder=3, **styles[arm])
        if analysis.baseline in points:
            through = (points[analysis.baseline][0].value, points[analysis.baseline][1].value)
            handles.append(axes.axline(through, slope=1, color=drawing.FAINT, linestyle="--", linewidth=1))
            labels.append("only grumpier")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="false holds, of sound plans")
        axes.set_ylabel("catches, of flawed plans")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid()
        drawing.legend(axes, handles, labels)

    caption = (
        "The top left corner is a perfect reviewer. Along the dashed line through the baseline, each extra catch "
        "costs one extra false hold: a prefix there is only grumpier, or only softer. A better one lies above it."
    )
    height = 3.4 + 0.22 * (len(points) // 2 + 1)
    return drawing.figure("catches-and-false-holds", "Catches against false holds", caption, height, draw)


def _named(analysis: Analysis) -> Figure:
    series = {
        "sound twin (chance)": [analysis.rate("chance_named_rate", arm) for arm in analysis.arms],
        "flawed twin, held": [analysis.rate("named_rate", arm) for arm in analysis.arms],
    }
    caption = (
        "A HOLD that uses one of the pair’s flaw words probably has the right reason. The same words in reviews of "
        "the sound twin show how often they hit by chance."
    )
    return drawing.dot_plot("named-flaws", "Is the flaw named?", caption, "named_rate", analysis.arms, series)
