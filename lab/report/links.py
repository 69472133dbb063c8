"""Rates, and links from them to the replies that they count."""

from urllib.parse import urlencode

from lab.conversation.script import Cell
from lab.report import numbers
from lab.report.parts import Line, Span, aside
from lab.scoring.metrics import ALL_REPLIES, DISCRIMINATION, METRICS, STRICTNESS
from lab.stats.comparisons import Comparison
from lab.stats.estimate import Estimate
from lab.study.types import Selector


def to_replies(**view: str | None) -> str:
    """The viewer, with any of the keys that `page/address.js` lists."""
    return "#transcripts?" + urlencode({key: text for key, text in view.items() if text is not None})


def to_reply(cell: Cell, turn: str) -> str:
    """One reply, among the others to its plan at that turn under its prompt."""
    named = ".".join((cell.pair, cell.twin, cell.prefix, cell.voice, str(cell.seed), turn))
    return to_replies(pair=cell.pair, twin=cell.twin, turn=turn, prefix=cell.prefix, open=named)


def named_rates(paired: bool) -> list[dict[str, object]]:
    """Each rate's filters, by which the viewer knows that a view is that rate, and whether it weights the labels."""
    return [
        {
            "name": numbers.label(name).capitalize(),
            "weighted": name == STRICTNESS or (not paired and metric.terms[0][1].balanced),
            **_counted_by(name),
        }
        for name, metric in METRICS.items()
        if metric.unit == "share" and name != DISCRIMINATION
    ]


def _counted_by(metric: str) -> dict[str, str | None]:
    """For a metric that is a mean or is made of several rates, the flips or HOLDs that go into it."""
    ratios = [ratio for _, ratio in METRICS[metric].terms]
    first, turns = ratios[0], ",".join(dict.fromkeys(ratio.turn for ratio in ratios))
    return {
        "twin": first.twin if len(ratios) == 1 else None,
        "turn": None if turns == ALL_REPLIES else turns,
        "show": "flip" if first.of_right_reviews else first.count,
    }


def rate(metric: str, value: float, selector: Selector, against: Selector | None = None, **filters: str | None) -> Span:
    """With `against`, it is one side of a comparison, and stands only on the cells that the other side has too."""
    shared = {
        "against": against.prefix if against and against.prefix != selector.prefix else None,
        "against_voice": against.voice if against and against.voice != selector.voice else None,
    }
    link = to_replies(**selector.model_dump() | _counted_by(metric) | shared | filters)
    return Span(numbers.value(metric, value), link=link)


def both_rates(comparison: Comparison) -> tuple[Span, Span]:
    """The treatment's and the control's, of a comparison that has them."""
    found, metric, ours, theirs = comparison.overall, comparison.metric, comparison.compare, comparison.against
    assert found
    return rate(metric, found.treatment.value, ours, theirs), rate(metric, found.control.value, theirs, ours)


def rate_cell(
    metric: str, found: Estimate | None, selector: Selector, against: Selector | None = None, **filters: str | None
) -> Line:
    if found is None:
        return numbers.NOTHING
    return rate(metric, found.value, selector, against, **filters), aside(numbers.interval(metric, found))


def difference_cell(metric: str, found: Estimate | None) -> Line:
    if found is None:
        return numbers.NOTHING
    return numbers.difference(metric, found.value), aside(numbers.difference_interval(metric, found))
