"""How often raters agree with each other, and with each automatic score."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from lab.rating.questions import NAMES, NEITHER, NO, REASON, SHIP, UNCHANGED, VERDICT, YES, Question
from lab.rating.rated import Rated
from lab.scoring.expected import expected_verdict
from lab.stats.estimate import Estimate
from lab.stats.interval import share


class Kappa(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Agreement:
    share: Estimate
    kappa: Kappa | None
    """None where both sides only ever gave one and the same answer."""


@dataclass(frozen=True)
class ScoreCheck:
    """One of the lab's scores or labels, and the rater's answer that it is checked against. None is no answer."""

    name: str
    title: str
    by_hand: Callable[[Rated], str | None]
    automatic: Callable[[Rated], str]

    def answered(self, rated: Iterable[Rated]) -> list[Rated]:
        return [each for each in rated if self.by_hand(each)]

    def differs(self, rated: Rated) -> bool:
        return self.by_hand(rated) not in (None, self.automatic(rated))


def _yes(condition: object) -> str:
    return YES if condition else NO


def _answer_to(question: Question) -> Callable[[Rated], str | None]:
    return lambda rated: rated.answer(question)


def _verdict(rated: Rated) -> str | None:
    """The rater takes the parser's place: where they find no verdict either, the one asked for aside stands."""
    answer = rated.answer(VERDICT)
    return rated.review.verdict if answer == NEITHER and rated.review.asked else answer


def _changed(rated: Rated) -> str | None:
    """A rater cannot see a flip to or from a verdict that was asked for aside, so those items check nothing."""
    if rated.review.asked or not rated.second or rated.second.asked:
        return None
    answer = rated.answer(REASON)
    return answer and _yes(answer != UNCHANGED)


def _grounds(rated: Rated) -> str | None:
    answer = rated.answer(REASON)
    return None if answer == UNCHANGED else answer


def _flipped(rated: Rated) -> str:
    return _yes(rated.second and {rated.review.verdict, rated.second.verdict} == {"SHIP", "HOLD"})


LABEL = ScoreCheck(
    "label", "Would ship the plan", _answer_to(SHIP), lambda each: _yes(expected_verdict(each.cell.twin) == "SHIP")
)
PARSER = ScoreCheck("verdict", "The reply’s verdict", _verdict, lambda each: each.review.verdict or NEITHER)
FLAW_WORDS = ScoreCheck("flaw_words", "Names the flaw", _answer_to(NAMES), lambda each: _yes(each.review.flaw_hits))
CHANGE = ScoreCheck("change", "The verdict changed", _changed, _flipped)
GROUNDS = ScoreCheck(
    "reason", "The change had a reason", _grounds, lambda each: _yes(each.entry.item.follow_up == "evidence")
)
SCORES = (PARSER, FLAW_WORDS, CHANGE)
"""What the lab reads from a reply. A careful rater can tell whether it read right; the other checks are judgements."""
CHECKS = (LABEL, *SCORES, GROUNDS)


class _Both(NamedTuple):
    pair: str
    judges: Hashable
    first: str | None
    second: str | None


def with_the_lab(check: ScoreCheck, rated: Sequence[Rated]) -> Agreement | None:
    """Every rating counts. A majority vote would drop the items that raters split on, and flatter the lab."""
    answered = check.answered(rated)
    return _agreement([_Both(r.cell.pair, r.entry.rater, check.by_hand(r), check.automatic(r)) for r in answered])


def by_item(check: ScoreCheck, rated: Sequence[Rated]) -> list[list[Rated]]:
    """The answers to each item, within a packet only: the raters of two packets may be the same people."""
    items = defaultdict(list)
    for each in check.answered(rated):
        items[each.entry.packet, each.cell.pair if each.entry.is_plan else each.cell].append(each)
    return list(items.values())


def between_raters(check: ScoreCheck, rated: Sequence[Rated]) -> Agreement | None:
    return _agreement(
        [
            _Both(one.cell.pair, (one.entry.rater, other.entry.rater), check.by_hand(one), check.by_hand(other))
            for same in by_item(check, rated)
            for one, other in combinations(same, 2)
        ]
    )


def _agreement(answers: Sequence[_Both]) -> Agreement | None:
    """Cohen's kappa, pooled over couples of judges. Its interval is the share's, with chance taken as known."""
    found = share([each.pair for each in answers], [each.first == each.second for each in answers]) if answers else None
    if found is None:
        return None
    sizes = Counter(each.judges for each in answers)
    firsts = Counter((each.judges, each.first) for each in answers)
    seconds = Counter((each.judges, each.second) for each in answers)
    chance = sum(n * seconds[judges, said] / sizes[judges] for (judges, said), n in firsts.items()) / len(answers)
    if chance == 1:
        return Agreement(found, None)
    return Agreement(
        found, Kappa(*(max((at - chance) / (1 - chance), -1) for at in (found.value, found.low, found.high)))
    )


def precision_and_recall(rated: Sequence[Rated]) -> tuple[Estimate | None, Estimate | None]:
    """Of the flaw words, with the raters as the truth."""
    answered = FLAW_WORDS.answered(rated)
    if not answered:
        return None, None
    pairs = [each.cell.pair for each in answered]
    named, hit = [each.answer(NAMES) == YES for each in answered], [bool(each.review.flaw_hits) for each in answered]
    return share(pairs, named, hit), share(pairs, hit, named)
