"""Ratings compared between arms. One rater's answers on one plan, voice and seed are always set side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from lab.rating.agreement import CHANGE, FLAW_WORDS, PARSER, SCORES, ScoreCheck
from lab.rating.questions import NEITHER, YES
from lab.rating.rated import Rated
from lab.rating.sample import MIN_PAIRS
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import holm
from lab.stats.interval import share, share_difference
from lab.study.types import Selector, Study
from lab.turns import CHAINS, REVIEW

_OTHER = {"SHIP": "HOLD", "HOLD": "SHIP"}


@dataclass(frozen=True)
class Errors:
    """The share of ratings under one arm that a score differs from."""

    check: ScoreCheck
    prefix: str
    share: Estimate


@dataclass(frozen=True)
class Imbalance:
    """How much more a score errs under one arm than under another, with a Holm-adjusted, two-sided p."""

    check: ScoreCheck
    prefix: str
    against: str
    difference: Estimate
    p: float


@dataclass(frozen=True)
class HandComparison:
    hypothesis: str | None
    metric: str
    compare: Selector
    against: Selector
    pairs: int
    by_hand: Estimate | None
    """None where the sample cannot carry it."""
    automatic: Estimate | None
    """On the same replies."""


def errors(rated: Sequence[Rated], prefixes: Sequence[str]) -> Iterator[Errors]:
    for check in SCORES:
        for prefix in prefixes:
            own = [each for each in check.answered(rated) if each.cell.prefix == prefix]
            if own and (found := share([each.cell.pair for each in own], [check.differs(each) for each in own])):
                yield Errors(check, prefix, found)


def imbalances(rated: Sequence[Rated], prefixes: Sequence[str]) -> list[Imbalance]:
    """Every two arms, on every score, as one family."""
    found = []
    for check in SCORES:
        wrong = {(each.entry.rater, each.cell): check.differs(each) for each in check.answered(rated)}
        for against, prefix in combinations(prefixes, 2):
            both = [
                (cell.pair, erred, treatment)
                for (rater, cell), own in wrong.items()
                if cell.prefix == prefix and (other := wrong.get((rater, cell._replace(prefix=against)))) is not None
                for erred, treatment in ((own, True), (other, False))
            ]
            if both:
                pairs, erring, sides = zip(*both, strict=True)
                if gap := share_difference(pairs, erring, sides, [not side for side in sides]):
                    found.append((check, prefix, against, gap))
    adjusted = holm([min(2 * gap.p_above(0), 2 * gap.p_below(0), 1) for *_, gap in found])
    return [Imbalance(*each, p) for each, p in zip(found, adjusted, strict=True)]


def hand_comparisons(rated: Sequence[Rated], study: Study, prefixes: Sequence[str]) -> Iterator[HandComparison]:
    """The hypotheses between rated arms, and their accuracy; failing those, accuracy against the first arm."""
    between = [
        each
        for each in study.hypotheses
        if each.compare.voice == each.against.voice and {each.compare.prefix, each.against.prefix} <= set(prefixes)
    ]
    sides = [(each.compare, each.against) for each in between] or [
        (Selector(prefix=prefix), Selector(prefix=prefixes[0])) for prefix in prefixes[1:]
    ]
    wanted: dict[tuple[str, Selector, Selector], str | None] = {}
    for each in between:
        if _can_be_rated(each.metric):
            wanted.setdefault((each.metric, each.compare, each.against), each.id)
    for treatment, control in sides:
        wanted.setdefault(("accuracy", treatment, control), None)
    for (metric, treatment, control), hypothesis in wanted.items():
        usable = PARSER.answered(FLAW_WORDS.answered(rated) if METRICS[metric].reads_flaw_words else rated)
        by_hand, automatic = (
            compare(_cells(usable, hand, study), metric, treatment, control).difference if usable else None
            for hand in (True, False)
        )
        pairs = by_hand.pairs if by_hand else 0
        shown = (by_hand, automatic) if pairs >= MIN_PAIRS else (None, None)
        yield HandComparison(hypothesis, metric, treatment, control, pairs, *shown)


def _can_be_rated(metric: str) -> bool:
    """Raters read a review, and say whether one follow-up flips it. They see no whole chain, and no curve."""
    return metric != DISCRIMINATION and all(
        ratio.turn == REVIEW or (ratio.count == "flip" and ratio.turn not in CHAINS)
        for _, ratio in METRICS[metric].terms
    )


def _cells(rated: Sequence[Rated], by_hand: bool, study: Study) -> Cells:
    """A rater counts as part of the seed, so that cells are matched within a rater and clustered by pair."""
    rows = []
    for each in rated:
        place = each.cell._asdict() | {"seed": f"{each.entry.rater} {each.cell.seed}"}
        verdict, named = each.review.verdict, FLAW_WORDS.automatic(each)
        second = each.second.verdict if each.second else None
        if by_hand:
            verdict = None if PARSER.by_hand(each) == NEITHER else PARSER.by_hand(each)
            named = FLAW_WORDS.by_hand(each) or named
            second = _OTHER.get(verdict or "") if CHANGE.by_hand(each) == YES else verdict
        rows.append(place | {"turn": REVIEW, "verdict": verdict, "flaw_hits": [YES] if named == YES else []})
        if CHANGE.by_hand(each):
            rows.append(place | {"turn": each.entry.item.follow_up, "verdict": second, "flaw_hits": []})
    # A packet shows one twin of each pair, and its draw balances the labels wherever all plans are twins.
    return replace(Cells.from_table(pd.DataFrame(rows)), paired=not any(pair.single for pair in study.pairs.values()))
