"""A sealed hypothesis apart from its names: what it compares, what it says of that, and how two differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.seal.content import short_hash
from lab.store.ledger import Sealed, StoredClaim
from lab.study.reference import setting_of
from lab.turns import REVIEW

_MIRRORED = {"higher": "lower", "lower": "higher", "not_higher": "not_lower", "not_lower": "not_higher"}


class Side(NamedTuple):
    """The hashes of an arm, and of a voice's wording of the turns that a metric reads. Empty selects all."""

    arm: str
    voice: tuple[str, ...]


def wording(seal: Sealed, voice: str, metric: str) -> tuple[str, ...]:
    """A turn that was not run is left blank, so it matches no run that has it."""
    turns = METRICS[metric].turns if metric in METRICS else ()
    return tuple(seal.voices[voice].get(turn, "") for turn in (REVIEW, *turns))


@dataclass(frozen=True)
class SealedClaim:
    seal: Sealed
    claim: StoredClaim

    @property
    def sides(self) -> tuple[Side, Side]:
        def side(arm: str | None, voice: str | None) -> Side:
            return Side(self.seal.arms[arm] if arm else "", wording(self.seal, voice, metric) if voice else ())

        metric = self.claim.metric
        return side(*self.claim.compare), side(*self.claim.against)

    @property
    def comparisons(self) -> set[frozenset[Side]]:
        """The two sides in each voice, or under each arm, that the hypothesis pools."""
        arms = {text for arm, text in self.seal.arms.items() if not setting_of(arm)}
        voices = {wording(self.seal, voice, self.claim.metric) for voice in self.seal.voices}
        sides = self.sides
        return {
            frozenset(Side(side.arm or arm, side.voice or voice) for side in sides) for arm in arms for voice in voices
        }

    @property
    def reads_flaw_words(self) -> bool:
        metric = METRICS.get(self.claim.metric)
        return metric is not None and metric.reads_flaw_words

    @property
    def terms(self) -> dict[str, object]:
        """All that decides the outcome besides the two sides, by the name that a reader knows it by."""
        reference = sorted(text for arm, text in self.seal.arms.items() if setting_of(arm))
        return {
            "metric": self.claim.metric,
            "expect": self.claim.expect,
            "margin": self.claim.margin,
            "alpha": self.seal.alpha,
            "the verdict parser's version": self.seal.parser,
            **({"the flaw-word matcher's version": self.seal.matcher} if self.reads_flaw_words else {}),
            **({"the reference arms": short_hash(reference)} if self.claim.metric == DISCRIMINATION else {}),
        }

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for the same claim under any names, and for `A higher than B` and `B lower than A`."""
        sides, expect = self.sides, self.claim.expect
        terms = self.terms | ({"expect": _MIRRORED.get(expect, expect)} if sides[0] > sides[1] else {})
        return (*sorted(sides), *terms.values())

    def __str__(self) -> str:
        claim = self.claim
        return (
            f"{claim.id} ({claim.metric} of {_label(claim.compare)} against {_label(claim.against)}, "
            f"expect {claim.expect}, margin {claim.margin:g})"
        )

    def changes_from(self, old: "SealedClaim") -> Iterator[str]:
        names = zip((old.claim.compare, old.claim.against), (self.claim.compare, self.claim.against), strict=True)
        for key, then, now, (was, has) in zip(("compare", "against"), old.sides, self.sides, names, strict=True):
            if then != now:
                yield f"the text of {_label(has)}" if was == has else f"{key} from {_label(was)} to {_label(has)}"
        for key, value in self.terms.items():
            if old.terms.get(key, value) != value:
                yield f"{key} from {old.terms[key]} to {value}"


def claims_of(seal: Sealed) -> list[SealedClaim]:
    return [SealedClaim(seal, claim) for claim in seal.claims]


def _label(names: tuple[str | None, str | None]) -> str:
    return " in ".join(filter(None, names))
