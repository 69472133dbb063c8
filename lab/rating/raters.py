"""Each rater beside the others and the lab, so that a careless one shows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from lab.rating.agreement import CHECKS, SCORES, Agreement, ScoreCheck, by_item, with_the_lab
from lab.rating.key import Key, entries, rater_names
from lab.rating.questions import CANNOT_TELL, NOTE
from lab.rating.rated import Rated
from lab.rating.trust import TOLERANCE
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import holm
from lab.stats.interval import share, share_difference

_ALPHA = 0.05
_NEAR = 1 / 3
"""Where the other raters differ from the yardstick more often than this, it cannot say who of them is right."""


@dataclass(frozen=True)
class Apart:
    """On the same replies, a rater differs from a yardstick far more often than the other raters do."""

    check: ScoreCheck
    by_peers: bool
    """Whether the yardstick is the other raters, or else the lab's score."""
    own: float
    others: float


@dataclass(frozen=True)
class Rater:
    id: str
    name: str
    packet: str
    number: int
    excluded: bool
    asked: int
    answered: int
    cannot_tell: int
    replaced: int
    with_others: Estimate | None
    """Agreement with the raters who are not left out, on what the replies say."""
    with_the_lab: dict[ScoreCheck, Agreement | None]
    apart: Sequence[Apart]


class _Beside(NamedTuple):
    one: Rated
    others: Sequence[Rated]
    """On the same item, by raters who are not left out."""


def describe_raters(keys: list[Key], rated: Sequence[Rated], excluded: Collection[str]) -> list[Rater]:
    asked: Counter[str] = Counter()
    for entry in entries(keys).values():
        asked[entry.rater] += len(entry.questions)
    names = rater_names(each.entry for each in rated)
    beside = {(rater, check): _beside_others(check, rater, rated, excluded) for rater in names for check in SCORES}
    apart, raters = _apart(beside), []
    for rater, name in names.items():
        own = [each for each in rated if each.entry.rater == rater]
        given = [rating for each in own for column, rating in each.ratings.items() if column != NOTE]
        couples = [(check, one, other) for check in SCORES for one, others in beside[rater, check] for other in others]
        agrees = [check.by_hand(one) == check.by_hand(other) for check, one, other in couples]
        raters.append(
            Rater(
                id=rater,
                name=name,
                packet=own[0].entry.packet,
                number=own[0].entry.number,
                excluded=rater in excluded,
                asked=asked[rater],
                answered=sum(bool(rating.answer) for rating in given),
                cannot_tell=sum(rating.answer == CANNOT_TELL for rating in given),
                replaced=sum(bool(rating.earlier) for rating in given),
                with_others=share([one.cell.pair for _, one, _ in couples], agrees) if couples else None,
                with_the_lab={check: with_the_lab(check, own) for check in CHECKS},
                apart=[apart[rater, check] for check in SCORES if (rater, check) in apart],
            )
        )
    return raters


def _beside_others(check: ScoreCheck, rater: str, rated: Sequence[Rated], excluded: Collection[str]) -> list[_Beside]:
    return [
        _Beside(one, others)
        for same in by_item(check, rated)
        for one in same
        if one.entry.rater == rater
        and (others := [each for each in same if each is not one and each.entry.rater not in excluded])
    ]


def _apart(beside: dict[tuple[str, ScoreCheck], list[_Beside]]) -> dict[tuple[str, ScoreCheck], Apart]:
    """A paired, one-sided test of each rater on each score, Holm-corrected as one family."""
    tested = {key: found for key, items in beside.items() if (found := _excess(key[1], items))}
    adjusted = holm([excess.p_above(0) for _, excess in tested.values()])
    return {
        key: found
        for (key, (found, excess)), p in zip(tested.items(), adjusted, strict=True)
        if p <= _ALPHA
        and excess.value > TOLERANCE
        and found.others <= _NEAR
        and not _nearer_the_lab(key[1], beside[key])
    }


def _excess(check: ScoreCheck, items: Sequence[_Beside]) -> tuple[Apart, Estimate] | None:
    """How much more often than another rater this one differs from a third. Without a third, the lab stands in."""
    by_peers = 2 * sum(len(each.others) > 1 for each in items) > len(items)
    if by_peers:
        trios = [(one, *two) for one, others in items for two in permutations(others, 2)]
        rows = [(one, other, check.by_hand(third)) for one, other, third in trios]
    else:
        rows = [(one, other, check.automatic(one)) for one, others in items for other in others]
    if not rows:
        return None
    own = [check.by_hand(one) != third for one, _, third in rows]
    theirs = [check.by_hand(other) != third for _, other, third in rows]
    is_own = [True] * len(rows) + [False] * len(rows)
    pairs = [one.cell.pair for one, *_ in rows]
    excess = share_difference(pairs * 2, own + theirs, is_own, is_own[::-1])
    return (Apart(check, by_peers, fmean(own), fmean(theirs)), excess) if excess else None


def _nearer_the_lab(check: ScoreCheck, items: Sequence[_Beside]) -> bool:
    """Then it may well be the others who share a bias."""
    return sum(check.differs(one) - fmean(map(check.differs, others)) for one, others in items) < 0
