"""Numbers in tables, and links from them to the replies that they count."""

from urllib.parse import urlencode

from lab.report import numbers
from lab.report.parts import Line, Span, aside
from lab.scoring.metrics import ALL_REPLIES, METRICS
from lab.stats.estimate import Estimate
from lab.study.types import Selector


def to_replies(**filters: str | None) -> str:
    """The viewer, filtered by any of `prefix shared voice twin turn show pair domain subtlety search`."""
    return "#transcripts?" + urlencode({key: text for key, text in filters.items() if text is not None})


def behind(metric: str, selector: Selector, **filters: str | None) -> str:
    """The replies that a rate counts. For a metric made of several rates, the flips that go into it."""
    (_, ratio), *others = METRICS[metric].terms
    turn = ",".join(METRICS[metric].turns) if others else ratio.turn
    chosen = {"twin": ratio.twin, "turn": None if turn == ALL_REPLIES else turn}
    show = "flip" if ratio.of_right_reviews else ratio.count
    return to_replies(**selector.model_dump() | chosen | {"show": show} | filters)


def rate_cell(metric: str, found: Estimate | None, selector: Selector, **filters: str | None) -> Line:
    if found is None:
        return numbers.NOTHING
    rate = Span(numbers.value(metric, found.value), link=behind(metric, selector, **filters))
    return rate, aside(numbers.interval(metric, found))


def difference_cell(metric: str, found: Estimate | None) -> Line:
    if found is None:
        return numbers.NOTHING
    return numbers.difference(metric, found.value), aside(numbers.difference_interval(metric, found))
