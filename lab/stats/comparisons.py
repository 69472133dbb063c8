"""Paired comparisons: two arms or voices, on the cells that both have in the metric's base."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab.metrics import METRICS, Metric
from lab.stats.cells import Cells, Counts, sum_by_pair, twin_mask
from lab.stats.interval import Estimate, Term, sum_of_ratios
from lab.study.types import TWINS, Selector, Twin


@dataclass(frozen=True)
class Contrast:
    """Both sides on one shared base. `difference` is `ours − theirs`, and holds the size of that base."""

    ours: Estimate
    theirs: Estimate
    difference: Estimate


@dataclass(frozen=True)
class Comparison:
    """`compare` (ours) less `against` (theirs). For flips, the base is the cells that both got right."""

    metric: str
    compare: Selector
    against: Selector
    overall: Contrast | None
    """None if the two sides share no base."""
    twins: dict[Twin, Contrast]
    """The same for each twin that has a base."""
    answered: Contrast | None
    """The same on the cells where both sides gave verdicts. A claim must hold here too."""
    no_verdict: tuple[int, int]
    """How many of the base's reviews or follow-ups had no verdict: ours, and theirs."""

    @property
    def difference(self) -> Estimate | None:
        return self.overall.difference if self.overall else None


class Matched(NamedTuple):
    """One term of a metric on both sides, cell by cell."""

    weight: float
    ours: Counts
    theirs: Counts

    @property
    def base(self) -> NDArray[np.bool_]:
        return self.ours.base & self.theirs.base


def match(cells: Cells, metric: str, ours: Selector, theirs: Selector) -> list[Matched]:
    return [
        Matched(weight, cells.counts(ratio, ours), cells.counts(ratio, theirs))
        for weight, ratio in METRICS[metric].terms
    ]


def compare(cells: Cells, metric: str, ours: Selector, theirs: Selector) -> Comparison:
    """Compare two selectors that have the same keys. Cells are matched on everything else."""
    definition, terms = METRICS[metric], match(cells, metric, ours, theirs)
    twins = {twin: _contrast(definition, terms, [term.base & twin_mask(twin) for term in terms]) for twin in TWINS}
    answered = [term.base & term.ours.answered & term.theirs.answered for term in terms]
    return Comparison(
        metric=metric,
        compare=ours,
        against=theirs,
        overall=_contrast(definition, terms, [term.base for term in terms]),
        twins={twin: contrast for twin, contrast in twins.items() if contrast},
        answered=_contrast(definition, terms, answered),
        no_verdict=(
            sum(int((term.base & ~term.ours.answered).sum()) for term in terms),
            sum(int((term.base & ~term.theirs.answered).sum()) for term in terms),
        ),
    )


def _contrast(metric: Metric, terms: Sequence[Matched], bases: Sequence[NDArray[np.bool_]]) -> Contrast | None:
    ours, theirs, differences = [], [], []
    for term, base in zip(terms, bases, strict=True):
        size = sum_by_pair(base)
        our_top, their_top = sum_by_pair(term.ours.top * base), sum_by_pair(term.theirs.top * base)
        ours.append(Term(term.weight, our_top, size))
        theirs.append(Term(term.weight, their_top, size))
        differences.append(Term(term.weight, our_top - their_top, size))
    our_side, their_side = sum_of_ratios(ours, metric.bounds), sum_of_ratios(theirs, metric.bounds)
    difference = sum_of_ratios(differences, (-metric.span, metric.span))
    return Contrast(our_side, their_side, difference) if our_side and their_side and difference else None
