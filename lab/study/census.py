"""How many pairs and single plans a set holds, and what to call them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from lab.common.plurals import count
from lab.scoring.expected import Twin, expected_verdict
from lab.study.pair import Pair


@dataclass(frozen=True)
class Census:
    units: int
    """Pairs and single plans together."""
    plans: dict[Twin, int]
    """By label, with twins counted."""

    @classmethod
    def of(cls, fixtures: Iterable[Pair]) -> Self:
        twins = [each.plans for each in fixtures]
        return cls(len(twins), {"flawed": sum("flawed" in t for t in twins), "sound": sum("sound" in t for t in twins)})

    @property
    def pairs(self) -> int:
        return sum(self.plans.values()) - self.units

    @property
    def singles(self) -> int:
        return self.units - self.pairs

    @property
    def fewest(self) -> int:
        """How many plans have the rarer label."""
        return min(self.plans.values())

    @property
    def noun(self) -> str:
        """For one unit."""
        return "pair" if not self.singles else "pair or plan" if self.pairs else "plan"

    @property
    def nouns(self) -> str:
        return "pairs" if not self.singles else "pairs or plans" if self.pairs else "plans"

    @property
    def wanted(self) -> str:
        """What to add for a sharper answer. Where one label has under half the plans of the other, it is that."""
        rarer = min(self.plans, key=self.plans.__getitem__)
        lopsided = 2 * self.fewest < max(self.plans.values())
        return f"plans labelled {expected_verdict(rarer).lower()}" if lopsided else self.nouns

    @property
    def twin(self) -> str:
        """For one plan, as in "the sound twin"."""
        return "plan" if self.singles else "twin"

    def some(self, units: int, adjective: str = "") -> str:
        """So many of these units, where it is not known which."""
        return count(units, *(f"{adjective} {noun}".lstrip() for noun in (self.noun, self.nouns)))

    def __str__(self) -> str:
        if self.pairs and self.singles:
            return f"{count(self.pairs, 'pair')} and {count(self.singles, 'single plan')}"
        return self.some(self.units)
