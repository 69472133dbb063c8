"""Matplotlib figures in one style. Each is narrow enough to read on a phone, and two fit across a laptop."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, MaxNLocator

from lab.report import numbers
from lab.report.parts import Figure
from lab.scoring.metrics import METRICS
from lab.stats.estimate import Estimate

INK, FAINT, RULE, BLUE = "#1c2430", "#5b6675", "#e3e6eb", "#0b62a4"
_COLOURS = (BLUE, "#d55e00", "#7b4fa3", "#2a9bd5", "#b8860b", "#1c2430", "#b5528a")
_MARKERS = "osD^vPX<>h*"
_WIDTH = 4.8
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lab",  # else ids are random, and the same run gives another file
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": FAINT,
    "axes.edgecolor": "#b9c0ca",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_FONTS = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"


def figure(name: str, title: str, caption: str, height: float, draw: Callable[[Axes], None]) -> Figure:
    """Let `draw` fill one pair of axes. `height` is in inches."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's matplotlibrc may ask for LaTeX, or for a dark page
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        canvas = Canvas(figsize=(_WIDTH, height), layout="constrained")
        canvas.suptitle(title, x=0.01, ha="left", fontsize=10.5, fontweight="bold")
        draw(canvas.add_subplot())
        svg = io.StringIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Figure(name, caption, svg.getvalue().replace("'DejaVu Sans', sans-serif", _FONTS))


def short(label: str) -> str:
    """A name on at most two short lines, without the characters that SVG cannot hold."""
    text = "".join(char if char.isprintable() else " " for char in label)
    lines = textwrap.wrap(text if len(text) <= 40 else f"{text[:22]}…{text[-15:]}", 22)
    return "\n".join(lines)


def marks(count: int) -> list[dict[str, Any]]:
    """A style for each series. They differ in shape as well as colour; the first, a baseline, is hollow."""
    styles = zip(range(count - 1), cycle(_COLOURS), cycle(_MARKERS))
    hollow = {"color": FAINT, "marker": "o", "markerfacecolor": "white"}
    return [hollow, *({"color": colour, "marker": marker} for _, colour, marker in styles)][:count]


def whiskers(found: Estimate) -> list[list[float]]:
    return [[max(found.value - found.low, 0)], [max(found.high - found.value, 0)]]


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    axes.figure.legend(handles, [short(label) for label in labels], loc="outside lower center", ncols=2)


def rows_of_dots(axes: Axes, labels: Sequence[str], series: Mapping[str, Sequence[Estimate | None]]) -> None:
    """A row for each label, holding each series' estimate and interval."""
    styles = marks(len(series)) if len(series) > 1 else marks(2)[1:]
    for n, (style, estimates) in enumerate(zip(styles, series.values(), strict=True)):
        shift = (n - (len(series) - 1) / 2) * 0.6 / len(series)
        for row, found in enumerate(estimates):
            if found:
                axes.errorbar(found.value, row + shift, xerr=whiskers(found), markersize=5, linewidth=1.3, **style)
    axes.set_yticks(range(len(labels)), [short(label) for label in labels], color=INK)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    if len(series) > 1:
        legend(axes, [axes.plot([], [], linestyle="", **style)[0] for style in styles], list(series))


def height_for(rows: int, series: int = 1) -> float:
    return 0.95 + rows * max(0.34, 0.13 * series) + (0.3 * ((series + 1) // 2) if series > 1 else 0)


def dot_plot(
    name: str,
    title: str,
    caption: str,
    metric: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[Estimate | None]],
) -> Figure:
    """A metric's values over its whole range, so that a small difference looks small."""
    low, high = METRICS[metric].bounds

    def draw(axes: Axes) -> None:
        rows_of_dots(axes, labels, series)
        axes.set_xlim(low - (high - low) * 0.03, high + (high - low) * 0.03)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: numbers.value(metric, round(x, 6))))
        axes.set_xlabel(numbers.label(metric))

    return figure(name, title, caption, height_for(len(labels), len(series)), draw)
