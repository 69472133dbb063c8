"""Each rater beside the others and the lab, so that a careless one shows."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from lab.rating.agreement import CHECKS, SCORES, Agreement, ScoreCheck, by_item, with_the_lab
from lab.rating.key import Key, entries, rater_names
from lab.rating.questions import CANNOT_TELL, NOTE
from lab.rating.rated import Rated
from lab.rating.trust import TOLERANCE
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import holm
from lab.stats.interval import share, share_difference

_ALPHA = 0.05
_NEAR_THE_LAB = 1 / 3
"""Where the other raters differ from a score more often than this, it cannot say who of them is right."""


@dataclass(frozen=True)
class Apart:
    """On the same replies, a rater differs from a score far more often than the other raters do."""

    check: ScoreCheck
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


def describe_raters(keys: list[Key], rated: Sequence[Rated], excluded: Collection[str]) -> list[Rater]:
    asked: Counter[str] = Counter()
    for entry in entries(keys).values():
        asked[entry.rater] += len(entry.questions)
    names = rater_names(each.entry for each in rated)
    beside = {
        (rater, check): list(_beside_others(check, rater, rated, excluded)) for rater in names for check in SCORES
    }
    apart, raters = _apart(beside), []
    for rater, name in names.items():
        own = [each for each in rated if each.entry.rater == rater]
        given = [rating for each in own for column, rating in each.ratings.items() if column != NOTE]
        couples = [(check, *couple) for check in SCORES for couple in beside[rater, check]]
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


def _beside_others(
    check: ScoreCheck, rater: str, rated: Sequence[Rated], excluded: Collection[str]
) -> Iterator[tuple[Rated, Rated]]:
    """Each of this rater's answers, with each other rater's on the same item."""
    for same in by_item(check, rated):
        for one in (each for each in same if each.entry.rater == rater):
            yield from ((one, other) for other in same if other is not one and other.entry.rater not in excluded)


def _apart(beside: dict[tuple[str, ScoreCheck], list[tuple[Rated, Rated]]]) -> dict[tuple[str, ScoreCheck], Apart]:
    """A paired, one-sided test of each rater on each score, Holm-corrected as one family."""
    tested = []
    for (rater, check), couples in beside.items():
        differs = [check.differs(each) for couple in couples for each in couple]
        pairs = [each.cell.pair for couple in couples for each in couple]
        own, others = [True, False] * len(couples), [False, True] * len(couples)
        if couples and (excess := share_difference(pairs, differs, own, others)):
            found = Apart(check, sum(differs[::2]) / len(couples), sum(differs[1::2]) / len(couples))
            tested.append((rater, found, excess))
    adjusted = holm([excess.p_above(0) for *_, excess in tested])
    return {
        (rater, found.check): found
        for (rater, found, excess), p in zip(tested, adjusted, strict=True)
        if p <= _ALPHA and excess.value > TOLERANCE and found.others <= _NEAR_THE_LAB
    }
