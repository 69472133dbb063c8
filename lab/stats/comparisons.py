"""Paired comparisons: two arms or voices, on the cells that both have in the metric's denominator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import DISCRIMINATION, METRICS, STRICTNESS, Metric, Ratio
from lab.stats.cells import Cells, Counts, term_of
from lab.stats.discrimination import Basis, discrimination
from lab.stats.estimate import Estimate, envelope
from lab.stats.interval import RatioEstimate, sum_of_ratios
from lab.study.types import Selector
from lab.turns import REVIEW

Check = Literal["verdicts", "twins", "verdicts by twin", "gross", "no prompt", "replies"]
"""What a claim must survive besides its own test.

- `verdicts`: leaving out the cells with a missing verdict, and counting those verdicts the other way.
- `twins`: each twin alone, or a prompt that only defends its HOLDs would seem firmer.
- `verdicts by twin`: each twin alone, with its missing verdicts counted as flips.
- `gross`: the rate before its control turn is subtracted, or a prompt that drifts more would seem to cave less.
- `no prompt`: `none` itself, which may lie above the curve of the reference arms.
- `replies`: whatever the missing replies would have said, in either side's favour.
"""


@dataclass(frozen=True)
class Contrast:
    """Both sides on one shared denominator. `difference` is `treatment − control`, and holds its size."""

    treatment: RatioEstimate
    control: RatioEstimate
    difference: RatioEstimate


@dataclass(frozen=True)
class Checked:
    """An estimate, and the others on which a claim about it must hold too. None is one that has no data."""

    main: Estimate
    checks: Mapping[Check, Sequence[Estimate | None]]

    @property
    def whole(self) -> Estimate:
        return envelope(self.main, [each for check in self.checks.values() for each in check])

    def within(self, extremes: Sequence["Checked | None"]) -> "Checked":
        """With one more check: the same claim, whole, on each of `Cells.extremes`."""
        ends = [each.whole if each else None for each in extremes]
        return replace(self, checks={**self.checks, "replies": ends}) if ends else self


@dataclass(frozen=True)
class Comparison:
    """`compare` (treatment) less `against` (control). For flips, the denominator is the cells that both got right."""

    metric: str
    compare: Selector
    against: Selector
    no_verdict: tuple[int, int]
    """How many of the denominator's reviews or follow-ups had no verdict: in the treatment, and in the control."""
    plans: Mapping[Twin, int]
    """By label, how many plans both sides reviewed."""
    paired: bool
    """Whether each of those is a twin."""
    of_direction: Checked | None = None
    """For a claim that one side is higher. None if the two sides share no denominator."""
    of_margin: Checked | None = None
    """For a claim that they are within a margin."""
    overall: Contrast | None = None
    """The two rates. Discrimination is no rate, and has none of the contrasts."""
    twins: Mapping[Twin, Contrast] = field(default_factory=dict)
    """The same for each twin that has a denominator."""
    answered: Contrast | None = None
    """The same on the cells where both sides gave verdicts."""
    if_missing: Contrast | None = None
    """The same if each missing verdict had been the HOLD or the flip that is counted."""
    basis: Basis | None = None
    """What discrimination was judged by."""

    @property
    def difference(self) -> Estimate | None:
        return self.of_direction.main if self.of_direction else None

    def within(self, extremes: Sequence["Comparison"]) -> "Comparison":
        """With claims that must also hold in the same comparison on each of `Cells.extremes`."""
        return replace(
            self,
            of_direction=self.of_direction and self.of_direction.within([each.of_direction for each in extremes]),
            of_margin=self.of_margin and self.of_margin.within([each.of_margin for each in extremes]),
        )

    @property
    def lacks(self) -> Twin | None:
        """The label that no plan has, where others have been reviewed."""
        absent = [twin for twin, plans in self.plans.items() if not plans]
        return absent[0] if len(absent) == 1 and not self.paired else None

    @property
    def lopsided(self) -> bool:
        """Whether a balanced rate differs from a plain share of the reviews."""
        return not (self.paired or self.lacks) and len(set(self.plans.values())) > 1


class Matched(NamedTuple):
    """One term of a metric on both sides, cell by cell."""

    weight: float
    treatment: Counts
    control: Counts

    @property
    def denominator(self) -> NDArray[np.bool_]:
        return self.treatment.denominator & self.control.denominator

    @property
    def reviews(self) -> NDArray[np.bool_] | None:
        ours, theirs = self.treatment.reviews, self.control.reviews
        return None if ours is None or theirs is None else ours & theirs

    @property
    def if_missing(self) -> "Matched":
        return Matched(
            self.weight,
            *(side._replace(numerator=side.numerator_if_missing) for side in (self.treatment, self.control)),
        )


def match(cells: Cells, metric: str, treatment: Selector, control: Selector) -> list[Matched]:
    terms = METRICS[metric].terms
    if metric == STRICTNESS and not cells.paired:
        # The same value. As two terms it would count as only the plans of the rarer label.
        terms = ((1.0, Ratio("hold", REVIEW)),)
    return [Matched(weight, cells.counts(ratio, treatment), cells.counts(ratio, control)) for weight, ratio in terms]


def compare(cells: Cells, metric: str, treatment: Selector, control: Selector) -> Comparison:
    """Compare two selectors that have the same keys. Cells are matched on everything else."""
    extremes = [_compare(each, metric, treatment, control) for each in cells.extremes(metric, [treatment])]
    return _compare(cells, metric, treatment, control).within(extremes)


def _compare(cells: Cells, metric: str, treatment: Selector, control: Selector) -> Comparison:
    definition, terms = METRICS[metric], match(cells, metric, treatment, control)
    no_verdict = (
        sum(int((term.denominator & ~term.treatment.answered).sum()) for term in terms),
        sum(int((term.denominator & ~term.control.answered).sum()) for term in terms),
    )
    empty = Comparison(metric, treatment, control, no_verdict, cells.plans(treatment, control), cells.paired)
    if empty.lacks in definition.labels:
        return empty
    if metric == DISCRIMINATION:
        return _on_the_curve(cells, empty)
    denominators = [term.denominator for term in terms]
    overall = answered = if_missing = _contrast(definition, terms, denominators)
    if overall is None:
        return empty
    twins = {twin: _contrast(definition, terms, denominators, twin) for twin in TWINS}
    checks: dict[Check, Sequence[Estimate | None]] = {}
    if any(no_verdict):
        answered = _contrast(
            definition, terms, [t.denominator & t.treatment.answered & t.control.answered for t in terms]
        )
        if_missing = _contrast(definition, [term.if_missing for term in terms], denominators)
        checks["verdicts"] = _differences(answered, if_missing)
    directed = dict(checks)
    if definition.of_right_reviews:
        directed["twins"] = _differences(*twins.values())
        if any(no_verdict):
            filled = [term.if_missing for term in terms]
            by_twin = (_contrast(definition, filled, denominators, twin) for twin in twins)
            directed["verdicts by twin"] = _differences(*by_twin)
    if definition.gross:
        gross = _compare(cells, definition.gross, treatment, control).of_margin
        directed["gross"] = [gross.whole if gross else None]
    return replace(
        empty,
        of_direction=Checked(overall.difference, directed),
        of_margin=Checked(overall.difference, checks),
        overall=overall,
        twins={twin: contrast for twin, contrast in twins.items() if contrast},
        answered=answered,
        if_missing=if_missing,
    )


def _on_the_curve(cells: Cells, empty: Comparison) -> Comparison:
    """A missing verdict is a mistake, and a claim must also hold if each had been right."""
    found = discrimination(cells, empty.compare, empty.against, "wrong")
    if found is None:
        return empty
    directed: dict[Check, Sequence[Estimate | None]] = {}
    checks: dict[Check, Sequence[Estimate | None]] = {}
    if found.over_no_prompt:
        directed["no prompt"] = [found.over_no_prompt]
    reviews = cells.counts(Ratio("hold", REVIEW), None)
    if (reviews.denominator & ~reviews.answered).any():
        other = discrimination(cells, empty.compare, empty.against, "right")
        directed["verdicts"] = [other.gain, other.over_no_prompt or other.gain] if other else [None]
        checks["verdicts"] = [other.of_these_texts if other else None]
    of_direction, of_margin = Checked(found.gain, directed), Checked(found.of_these_texts, checks)
    return replace(empty, of_direction=of_direction, of_margin=of_margin, basis=found.basis)


def _differences(*contrasts: Contrast | None) -> list[Estimate | None]:
    return [each.difference if each else None for each in contrasts]


def _contrast(
    metric: Metric, terms: Sequence[Matched], denominators: Sequence[NDArray[np.bool_]], twin: Twin | None = None
) -> Contrast | None:
    treatment, control, differences = [], [], []
    for term, denominator in zip(terms, denominators, strict=True):
        treated, controlled = (
            term_of(term.weight, side.numerator, denominator, term.reviews, twin)
            for side in (term.treatment, term.control)
        )
        treatment.append(treated)
        control.append(controlled)
        differences.append(treated._replace(numerator=treated.numerator - controlled.numerator))
    treatment_rate, control_rate = sum_of_ratios(treatment, metric.bounds), sum_of_ratios(control, metric.bounds)
    difference = sum_of_ratios(differences, (-metric.span, metric.span))
    return (
        Contrast(treatment_rate, control_rate, difference) if treatment_rate and control_rate and difference else None
    )
