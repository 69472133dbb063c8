"""How numbers are written, the same in the terminal, the page and the Markdown."""

from lab.metrics import METRICS
from lab.stats.interval import Estimate

NOTHING = "–"


def count(n: int, one: str, many: str | None = None) -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"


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


def _minus(text: str) -> str:
    return text.replace("-", "−")
