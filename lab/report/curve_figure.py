"""The main figure: catches against false holds, with the measured curve and each prompt on or off it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lab.analysis.analyse import Analysis
from lab.analysis.threats import MISSING_SHARE
from lab.report import drawing
from lab.report.numbers import percent
from lab.report.parts import Figure
from lab.stats.curve import Curve, measured_curve, reference_voice
from lab.stats.estimate import Envelope
from lab.stats.interval import Floats
from lab.stats.rates import with_missing
from lab.study.reference import setting_of
from lab.study.types import Selector

_SETTINGS = {"softer": "<", "neutral": ".", "stricter": ">"}
_PALE = "#9aa4b1"


def curve_figure(analysis: Analysis) -> Figure:
    curve = measured_curve(analysis.cells)
    voice = reference_voice(analysis.cells) if curve else None
    places = {arm: place for arm in analysis.study.all_arms if (place := _Place.of(analysis, arm, voice))}
    prompts = [arm for arm in analysis.arms if arm in places]

    def draw(axes: Axes) -> None:
        axes.axline((0, 0), slope=1, color=drawing.RULE, linewidth=1, zorder=0)
        entries = []
        for arm, style in zip(prompts, _styles(analysis, prompts), strict=True):
            entries.append((places[arm].draw(axes, style), places[arm].label(arm)))
        if curve:
            entries += _draw_curve(axes, curve)
        elif analysis.baseline in places:
            entries += _draw_bounds(axes, places[analysis.baseline])
        entries += _draw_reference(axes, places)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="false holds, of sound plans")
        axes.set_ylabel("catches, of flawed plans")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid()
        drawing.legend(axes, *zip(*entries, strict=True))

    rows = (len(prompts) + (4 if analysis.study.reference else 1) + 1) // 2
    caption = _caption(analysis, curve is not None, voice)
    return drawing.figure("catches-and-false-holds", "Catches against false holds", caption, 3.6 + 0.24 * rows, draw)


class _Place:
    """An arm's point. A review without a verdict is drawn as a mistake, and its bars reach to what it could be."""

    def __init__(self, false_hold: Envelope, catch: Envelope) -> None:
        self._false_hold, self._catch = false_hold, catch
        held, caught = (max(each.value for each in found.members if each) for found in (false_hold, catch))
        self.x, self.y = held, catch.value
        self._missing = (held - false_hold.value + caught - catch.value) / 2

    @classmethod
    def of(cls, analysis: Analysis, arm: str, voice: str | None) -> "_Place | None":
        side = Selector(prefix=arm, voice=voice)
        false_hold, catch = (with_missing(analysis.cells, rate, side) for rate in ("false_hold_rate", "catch_rate"))
        return cls(false_hold, catch) if false_hold and catch else None

    def draw(self, axes: Axes, style: dict[str, Any]) -> Any:
        bar = {"color": style["color"], "linewidth": 1, "alpha": 0.45}
        axes.hlines(self.y, self._false_hold.low, self._false_hold.high, **bar)
        axes.vlines(self.x, self._catch.low, self._catch.high, **bar)
        return axes.plot(self.x, self.y, linestyle="", markersize=7, zorder=4, **style)[0]

    def label(self, arm: str) -> str:
        return f"{arm} ({percent(self._missing)} no verdict)" if self._missing > MISSING_SHARE else arm


def _styles(analysis: Analysis, arms: list[str]) -> list[dict[str, Any]]:
    by_arm = dict(zip((analysis.baseline, *analysis.others), drawing.marks(len(analysis.arms)), strict=True))
    return [by_arm[arm] for arm in arms]


def _draw_curve(axes: Axes, curve: Curve) -> Iterator[tuple[Any, str]]:
    yield axes.plot(*curve.trace(), color=drawing.INK, linewidth=1.5, zorder=2)[0], "the model’s own curve"


def shift_bounds(false_hold: float, catch: float, across: Floats) -> tuple[Floats, Floats]:
    """Every concave curve through a point lies between the lines that join it to the two corners.

    From a corner itself, that is any curve at all.
    """
    steep = catch / false_hold * across if false_hold else np.ones_like(across)
    flat = 1 - (1 - catch) / (1 - false_hold) * (1 - across) if false_hold < 1 else np.ones_like(across)
    return steep.clip(0, 1), flat.clip(0, 1)


def _draw_bounds(axes: Axes, base: _Place) -> Iterator[tuple[Any, str]]:
    across = np.union1d(np.linspace(0, 1, 201), [base.x])
    band = axes.fill_between(across, *shift_bounds(base.x, base.y, across), color=drawing.RULE, linewidth=0, zorder=1)
    yield band, "may be only a shift"


def _draw_reference(axes: Axes, places: dict[str, _Place]) -> Iterator[tuple[Any, str]]:
    for setting, marker in _SETTINGS.items():
        if own := [(place.x, place.y) for arm, place in places.items() if setting_of(arm) == setting]:
            [dots] = axes.plot(*zip(*own, strict=True), marker, color=_PALE, markersize=5, zorder=3)
            yield dots, "neutral wordings" if setting == "neutral" else f"asked to be {setting}"


def _caption(analysis: Analysis, has_curve: bool, voice: str | None) -> str:
    missing = "A review without a verdict is drawn as a mistake, and the bars reach to what it might have been."
    if has_curve:
        where = f" All are in the {voice} voice." if len(analysis.study.design.voices) > 1 else ""
        return (
            "The line is the model’s own curve, fitted to prompts that only reword the task or ask for more or fewer "
            "HOLDs. A prompt along it is only stricter or softer; a better one lies above it by more than those "
            f"prompts scatter. The diagonal is chance.{where} {missing}"
        )
    return (
        "No curve was measured. A model made only stricter or softer could land anywhere in the shaded wedges through "
        f"the baseline, so a better prompt must lie clearly above them. The diagonal is chance. {missing}"
    )
