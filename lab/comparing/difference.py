"""The difference between two runs' effects, paired by plan: the later one's less the first's.

It must survive what a claim within one run must. Missing verdicts are counted every way in each run, since the two may
lose theirs for different reasons.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product, zip_longest

from lab.comparing.heights import Measured, in_discrimination
from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.cells import term_of
from lab.stats.comparisons import Check, Checked, Comparison, Matched, match
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect, effects
from lab.stats.interval import Term, sum_of_ratios


def difference(first: Measured, later: Measured) -> Comparison:
    """Its `of_direction` is None unless both runs have the effect."""
    ours, theirs = first.effect, later.effect
    no_verdict = (sum(theirs.no_verdict), sum(ours.no_verdict))
    empty = Comparison(theirs.metric, theirs.compare, ours.compare, no_verdict, theirs.plans, theirs.paired)
    if not (ours.difference and theirs.difference):
        return empty
    # The gap is widest with one run's missing replies at their best, and the other's at their worst.
    opposed = zip_longest(_extremes(first), reversed(_extremes(later)))
    found, ends = _checked(first, later), [_checked(one or first, other or later) for one, other in opposed]
    return replace(empty, of_direction=found and found.within(ends))


def _extremes(run: Measured) -> list[Measured]:
    return [run._replace(cells=cells) for cells in run.cells.extremes(run.effect.metric, [run.effect.compare])]


def _checked(first: Measured, later: Measured) -> Checked | None:
    metric = later.effect.metric
    return in_discrimination(first, later) if metric == DISCRIMINATION else _in_a_rate(metric, first, later)


def corrected(gaps: Sequence[Comparison], alpha: float) -> list[Effect]:
    """Say which differ, naming a false one in at most `alpha`, by Holm's method.

    Those in discrimination, which alone decides "better", have half of alpha to themselves.
    """
    families: dict[bool, list[int]] = {}
    for n, gap in enumerate(gaps):
        if gap.difference:
            families.setdefault(gap.metric == DISCRIMINATION, []).append(n)
    found = [Effect(gap, None, None, None, "no base") for gap in gaps]
    for family in families.values():
        for n, effect in zip(family, effects([gaps[n] for n in family], alpha / len(families)), strict=True):
            found[n] = replace(effect, p=min((effect.p or 0) * len(families), 1))
    return found


def _in_a_rate(metric: str, first: Measured, later: Measured) -> Checked | None:
    main, *others = _every_way(metric, first, later)
    checks: dict[Check, Sequence[Estimate | None]] = {"verdicts": others}
    if METRICS[metric].of_right_reviews:  # a model that holds more has more flawed plans among its right reviews
        by_twin = [_every_way(metric, first, later, twin) for twin in TWINS]
        checks["twins"] = [each[0] for each in by_twin]
        checks["verdicts by twin"] = [other for each in by_twin for other in each[1:]]
    if gross := METRICS[metric].gross:
        checks["gross"] = _every_way(gross, first, later)
    return Checked(main, checks) if main else None


def _every_way(metric: str, first: Measured, later: Measured, twin: Twin | None = None) -> list[Estimate | None]:
    """One jackknife over both runs. The first estimate takes the verdicts as they are."""
    span = 2 * METRICS[metric].span
    ways = (_ways(match(cells, metric, each.compare, each.against), twin) for cells, each in (first, later))
    return [
        sum_of_ratios([*theirs, *(term._replace(weight=-term.weight) for term in ours)], (-span, span))
        for ours, theirs in product(*ways)
    ]


def _ways(matched: Sequence[Matched], twin: Twin | None) -> list[list[Term]]:
    """A run's effect as it is; then, if verdicts are missing, without those cells, and with them counted otherwise."""
    answered = [each.denominator & each.treatment.answered & each.control.answered for each in matched]
    whole = [each.denominator for each in matched]
    ways = [(matched, whole)]
    if any((some != every).any() for some, every in zip(answered, whole, strict=True)):
        ways += [(matched, answered), ([each.if_missing for each in matched], whole)]
    return [
        [
            term_of(each.weight, each.treatment.numerator - each.control.numerator, cells, each.reviews, twin)
            for each, cells in zip(terms, denominators, strict=True)
        ]
        for terms, denominators in ways
    ]
