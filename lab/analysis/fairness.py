"""What would make a set of plans an unfair test, found from the plans alone."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal
from unicodedata import normalize

from lab.scoring.expected import TWINS, Twin
from lab.scoring.flaw_words import FlawWords
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.stats.shortcuts import Guess, Plan, Sides, Tell, by_length, by_vocabulary, by_word
from lab.study.census import Census
from lab.study.pair import Pair
from lab.study.twins import near_copies, phrases, shared, words

ALPHA = 0.05
"""The chance that a fair set is told of any shortcut at all."""
# In a large set, a lean that is of no use to a reviewer is significant too.
USEFUL_GUESS = 0.65
USEFUL_GAP = 0.15
_PLAINLY_TWINS = 0.8
_LEAST_KINSHIP = 0.15
_STRANGERS = 3

Among = Literal["twins", "singles", "all"]
_Plans = Mapping[str, Mapping[Twin, Plan]]


@dataclass(frozen=True)
class Shortcuts:
    among: Among
    holds: int
    ships: int
    length: Guess
    median_lengths: tuple[float, float]
    """Of the hold plans and the ship plans, in words."""
    vocabulary: Guess
    leaning: tuple[Tell, ...]
    """The surest first. Most lean by chance."""
    alpha: float
    """Of each of its three tests."""

    @property
    def tells(self) -> list[Tell]:
        sure = (each for each in self.leaning if each.p <= self.alpha)
        return [each for each in sure if abs(each.hold / self.holds - each.ship / self.ships) >= USEFUL_GAP]

    @property
    def length_tells(self) -> bool:
        return self.length.p <= self.alpha and max(self.length.right, 1 - self.length.right) >= USEFUL_GUESS

    @property
    def vocabulary_tells(self) -> bool:
        return self.vocabulary.p <= self.alpha and self.vocabulary.right >= USEFUL_GUESS

    @property
    def found(self) -> bool:
        return self.length_tells or self.vocabulary_tells or bool(self.tells)


@dataclass(frozen=True)
class Fairness:
    census: Census
    shortcuts: tuple[Shortcuts, ...]
    """One for each way of comparing that has enough plans."""
    unrelated: tuple[str, ...]
    near_copies: tuple[tuple[str, str], ...]
    words_in_both: dict[str, tuple[str, ...]]
    """By pair, the flaw words that stand in both of its plans."""

    @property
    def scarce(self) -> bool:
        """Whether a label has so few plans that its rate is little more than an anecdote."""
        return self.census.fewest < FEWEST_PAIRS


def examine(pairs: Mapping[str, Pair]) -> Fairness:
    plans = {name: {twin: _plan(text) for twin, text in pair.plans.items()} for name, pair in pairs.items()}
    views = dict(_views(plans))
    twins = {name: pair for name, pair in pairs.items() if not pair.single}
    shortcuts = [_shortcuts(among, sides, ALPHA / 3 / len(views)) for among, sides in views.items()]
    if any(each.found for each in shortcuts if each.among != "all"):
        shortcuts = [each for each in shortcuts if each.among != "all"]
    names, copies = list(pairs), near_copies([pair.plans.values() for pair in pairs.values()])
    return Fairness(
        Census.of(pairs.values()),
        shortcuts=tuple(shortcuts),
        unrelated=tuple(_unrelated(twins, plans)),
        near_copies=tuple((names[one], names[other]) for one, other in copies),
        words_in_both={name: found for name, pair in twins.items() if (found := _in_both(pair))},
    )


def _plan(text: str) -> Plan:
    """A line's opening counts as a word too: any long plan may say `rejected`, but not `Status: rejected`."""
    lines = [words(line) for line in text.splitlines()]
    terms = {" ".join(line[:2]) for line in lines if line}.union(*lines)
    return Plan(sum(map(len, lines)), frozenset(map(sys.intern, terms)))


def _views(plans: _Plans) -> Iterator[tuple[Among, Sides]]:
    """A mixed set is also taken whole, since its single plans may all be hold, and all unlike its pairs.

    That test is conservative: it treats twins as independent, where they are more alike than that.
    """
    twins, singles = ([each for each in plans.values() if len(each) == n] for n in (2, 1))
    groups: dict[Among, list[Mapping[Twin, Plan]]] = {"twins": twins, "singles": singles}
    if twins and singles:
        groups["all"] = twins + singles
    for among, group in groups.items():
        hold, ship = ([each[twin] for each in group if twin in each] for twin in TWINS)
        if min(len(hold), len(ship)) > 1:
            yield among, Sides(hold, ship, paired=among == "twins")


def _shortcuts(among: Among, sides: Sides, alpha: float) -> Shortcuts:
    return Shortcuts(
        among,
        len(sides.hold),
        len(sides.ship),
        length=by_length(sides),
        median_lengths=(median(plan.length for plan in sides.hold), median(plan.length for plan in sides.ship)),
        vocabulary=by_vocabulary(sides),
        leaning=tuple(by_word(sides, alpha)),
        alpha=alpha,
    )


def _unrelated(twins: Mapping[str, Pair], plans: _Plans) -> Iterator[str]:
    """Twins that share little beyond what a stranger shares too, such as the team's template."""
    strangers = {name: phrases(twins[name].plan("sound")) for name in list(twins)[: _STRANGERS + 1]}
    for name, pair in twins.items():
        flawed, sound = (plans[name][twin].words for twin in TWINS)
        if len(flawed & sound) < _PLAINLY_TWINS * max(len(flawed), len(sound)):
            own = phrases(pair.plan("flawed"))
            usual = min((shared(own, each) for other, each in strangers.items() if other != name), default=0)
            kinship = shared(own, phrases(pair.plan("sound")))
            if kinship < _PLAINLY_TWINS and kinship - usual < _LEAST_KINSHIP * (1 - usual):
                yield name


def _in_both(pair: Pair) -> tuple[str, ...]:
    """The scorer compiles a pattern for each phrase, which is slow, so it sees only those whose letters are there."""
    found = list(pair.flaw_words)
    for plan in pair.plans.values() if found else ():
        letters = _letters(plan)
        likely = [word for word in found if all(_letters(part) in letters for part in word.split("*"))]
        found = FlawWords(likely).hits(plan)
    return tuple(found)


def _letters(text: str) -> str:
    return "".join(words(normalize("NFKC", text))).replace("_", "")
