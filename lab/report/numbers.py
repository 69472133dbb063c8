"""How numbers are written, the same in the terminal, the page and the Markdown."""

import math

from lab.scoring.metrics import METRICS
from lab.stats.estimate import Estimate

NOTHING = "–"


def percent(share: float) -> str:
    """A whole percentage, which says 0% or 100% only of none or all."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return _minus(f"{share:z.0%}")


def value(metric: str, number: float) -> str:
    return percent(number) if METRICS[metric].unit == "share" else f"{number:.2f}"


def interval(metric: str, found: Estimate) -> str:
    return f"{value(metric, found.low)} to {value(metric, found.high)}"


def with_interval(metric: str, found: Estimate | None) -> str:
    return f"{value(metric, found.value)} ({interval(metric, found)})" if found else NOTHING


def difference(metric: str, number: float) -> str:
    """Signed, and without its unit: shares differ by percentage points."""
    scale, digits = (100, 1) if METRICS[metric].unit == "share" else (1, 2)
    if abs(number) > 1e-9:  # the end of a range that just clears 0 must not read as 0
        number = math.copysign(max(abs(number), 10**-digits / scale), number)
    return _minus(f"{number * scale:+z.{digits}f}")


def unit(metric: str) -> str:
    """The unit of a difference."""
    return "points" if METRICS[metric].unit == "share" else METRICS[metric].unit


def difference_interval(metric: str, found: Estimate) -> str:
    return f"{difference(metric, found.low)} to {difference(metric, found.high)}"


def gap(metric: str, found: Estimate) -> str:
    """A difference in a sentence: `+8.1 points (+3.0 to +13.2)`."""
    return f"{difference(metric, found.value)} {unit(metric)} ({difference_interval(metric, found)})"


def size(metric: str, number: float) -> str:
    """A margin, or a difference whose direction is said in words: `5 points`."""
    return f"{difference(metric, abs(number))[1:].rstrip('0').rstrip('.')} {unit(metric)}"


def p_value(p: float | None) -> str:
    """Rounded up, so that a p just above alpha never reads as alpha."""
    if p is None:
        return NOTHING
    return "<0.001" if p < 0.001 else f"{math.ceil(round(p * 1000, 9)) / 1000:.3f}"


def label(metric: str) -> str:
    return metric.replace("_", " ")


def _minus(text: str) -> str:
    return text.replace("-", "−")
