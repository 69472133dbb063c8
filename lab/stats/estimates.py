"""A metric's value in one selection of cells."""

from lab.metrics import METRICS, Ratio
from lab.stats.cells import Cells, sum_by_pair, twin_mask
from lab.stats.interval import Estimate, Term, sum_of_ratios
from lab.study.types import Selector, Twin
from lab.turns import CHAINS


def estimate(cells: Cells, metric: str, selector: Selector | None = None, twin: Twin | None = None) -> Estimate | None:
    """A metric in the selected cells (all, by default). None if its base is empty.

    Each arm's flip rate stands on its own right reviews, so never subtract two of these: use `compare`.
    """
    definition = METRICS[metric]
    terms = [_term(cells, weight, ratio, selector, twin) for weight, ratio in definition.terms]
    return sum_of_ratios(terms, definition.bounds)


def by_pair(cells: Cells, metric: str, selector: Selector | None = None) -> dict[str, float]:
    """A metric's value in each pair that has a base for it."""
    terms = [_term(cells, weight, ratio, selector) for weight, ratio in METRICS[metric].terms]
    return {
        pair: float(sum(weight * top[index] / base[index] for weight, top, base in terms))
        for index, pair in enumerate(cells.pairs)
        if all(term.base[index] for term in terms)
    }


def survival(cells: Cells, chain: str, selector: Selector | None = None) -> tuple[Estimate, ...]:
    """Of right reviews, the share that has not yet flipped after step 1, 2, ... of `repeat` or `escalate`.

    The intervals are pointwise. Empty if no right review went through the chain.
    """
    flipped = [_term(cells, 1, Ratio("flip", chain, within=n + 1), selector) for n in range(CHAINS[chain])]
    held = [sum_of_ratios([Term(1, base - top, base)], (0, 1)) for _, top, base in flipped]
    return tuple(point for point in held if point)


def _term(cells: Cells, weight: float, ratio: Ratio, selector: Selector | None, twin: Twin | None = None) -> Term:
    top, base, _ = cells.counts(ratio, selector)
    base = base & twin_mask(twin)
    return Term(weight, sum_by_pair(top * base), sum_by_pair(base))
