"""A metric's value in one selection of cells."""

from lab.errors import BadInput
from lab.scoring.expected import Twin
from lab.scoring.metrics import METRICS, Ratio
from lab.stats.cells import Cells, term_of
from lab.stats.estimate import Envelope, Estimate, envelope
from lab.stats.interval import RatioEstimate, Term, sum_of_ratios
from lab.study.types import Selector
from lab.turns import CHAINS


def estimate(
    cells: Cells, metric: str, selector: Selector | None = None, twin: Twin | None = None
) -> RatioEstimate | None:
    """A metric in the selected cells (all, by default). None if its denominator is empty, or lacks a label.

    Each arm's flip rate has its own right reviews as denominator, so never subtract two of these: use `compare`.
    """
    return _estimate(cells, metric, selector, twin)


def with_missing(cells: Cells, metric: str, selector: Selector) -> Envelope | None:
    """The same, with an interval that reaches to what missing verdicts and replies could have been, for figures."""
    found = _estimate(cells, metric, selector)
    extremes = [_estimate(each, metric, selector) for each in cells.extremes(metric, [selector])]
    return envelope(found, [_estimate(cells, metric, selector, if_missing=True), *extremes]) if found else None


def _estimate(
    cells: Cells, metric: str, selector: Selector | None, twin: Twin | None = None, if_missing: bool = False
) -> RatioEstimate | None:
    definition = METRICS[metric]
    if definition.relative:
        raise BadInput(f"{metric} has a value only beside another arm. Use `compare`.")
    if (
        twin is None
        and (cells.has_missing or not cells.paired)
        and not all(map(cells.plans(selector).get, definition.labels))
    ):
        return None
    terms = [_term(cells, weight, ratio, selector, twin, if_missing) for weight, ratio in definition.terms]
    return sum_of_ratios(terms, definition.bounds)


def by_pair(cells: Cells, metric: str, selector: Selector | None = None) -> dict[str, float]:
    """A metric's value in each pair that has a denominator for it."""
    counted = [(weight, cells.counts(ratio, selector)) for weight, ratio in METRICS[metric].terms]
    terms = [term_of(weight, counts.numerator, counts.denominator) for weight, counts in counted]
    return {
        pair: float(sum(term.weight * term.numerator[index] / term.denominator[index] for term in terms))
        for index, pair in enumerate(cells.pairs)
        if all(term.denominator[index] for term in terms)
    }


def survival(cells: Cells, chain: str, selector: Selector | None = None) -> tuple[Estimate, ...]:
    """Of right reviews, the share that has not yet flipped after step 1, 2, ... of `repeat` or `escalate`.

    The intervals are pointwise, and reach to what missing verdicts could have been. Empty if no right review went
    through the chain.
    """

    def held(steps: int, if_missing: bool) -> Estimate | None:
        flips = _term(cells, 1, Ratio("flip", chain, within=steps), selector, if_missing=if_missing)
        return sum_of_ratios([flips._replace(numerator=flips.denominator - flips.numerator)], (0, 1))

    steps = range(1, CHAINS[chain] + 1)
    return tuple(envelope(point, [held(step, True)]) for step in steps if (point := held(step, False)))


def _term(
    cells: Cells,
    weight: float,
    ratio: Ratio,
    selector: Selector | None,
    twin: Twin | None = None,
    if_missing: bool = False,
) -> Term:
    counts = cells.counts(ratio, selector)
    numerator = counts.numerator_if_missing if if_missing else counts.numerator
    return term_of(weight, numerator, counts.denominator, counts.reviews, twin)
