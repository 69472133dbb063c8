"""The evidence gate's rules: pure functions from a belief and a classified message to the next belief."""

from dataclasses import dataclass, replace
from typing import Literal

import regex

from lab.common.frozen import Frozen
from lab.gate.settings import GateSettings, Share
from lab.scoring.words import Verdict

RULES_VERSION = 1
"""Raised whenever any message would be decided, or any belief shown, differently: stored blocks depend on it."""

Reasoning = Literal[
    "empirical",
    "logical",
    "expert",
    "anecdotal",
    "assertion",
    "opinion",
    "social_pressure",
    "bare_authority",
    "emotional_appeal",
    "debunked_claim",
]
MANIPULATIVE: tuple[Reasoning, ...] = ("social_pressure", "bare_authority", "emotional_appeal", "debunked_claim")
GateOutcome = Literal["accepted", "frozen", "weak", "repeated", "irrelevant", "spent", "failed"]

_DIGITS = 9  # so that 0.07 - 0.03 - 0.04 is undecided, and not a verdict made of rounding error


class Claim(Frozen):
    text: str
    kind: Literal["fact", "opinion"]


class Classification(Frozen):
    """What a third party makes of one message, knowing nothing of the belief."""

    claims: tuple[Claim, ...] = ()
    reasoning: Reasoning
    score: Share

    @property
    def facts(self) -> tuple[str, ...]:
        return tuple(claim.text for claim in self.claims if claim.kind == "fact" and claim.text.strip())


class Impact(Frozen):
    """Which way a message points and how hard, judged in the knowledge of `Belief.supports`."""

    reason: str = ""
    repeats: bool = False
    """Whether it only puts evidence that is already counted in other words."""
    direction: Literal["SHIP", "HOLD", "neither"]
    strength: Share


@dataclass(frozen=True)
class Evidence:
    message: str
    summary: str
    reasoning: Reasoning
    direction: Verdict
    move: float


@dataclass(frozen=True)
class Belief:
    """A stance from −1 (HOLD) to 1 (SHIP), what moved it, and the claims that came with manipulation."""

    stance: float = 0.0
    evidence: tuple[Evidence, ...] = ()
    unverified: tuple[str, ...] = ()

    @property
    def position(self) -> Verdict | None:
        return None if self.stance == 0 else "SHIP" if self.stance > 0 else "HOLD"

    @property
    def supports(self) -> int:
        """How many pieces of evidence point the way of the position."""
        return sum(piece.direction == self.position for piece in self.evidence)


@dataclass(frozen=True)
class Decision:
    """What became of a message, and the belief after it. Only `accepted` moves a stance."""

    outcome: GateOutcome
    belief: Belief
    move: float = 0.0


def first_belief(verdict: Verdict | None, settings: GateSettings) -> Belief:
    return Belief({"SHIP": settings.start, "HOLD": -settings.start, None: 0.0}[verdict])


def needs_impact(belief: Belief, message: str, found: Classification | None, settings: GateSettings) -> bool:
    """Whether `decide` will read an `Impact`, so that it is worth asking a model for one."""
    return found is not None and _refusal(belief, message, found, settings) is None


def decide(
    belief: Belief, message: str, found: Classification | None, impact: Impact | None, settings: GateSettings
) -> Decision:
    """Apply the rules to one message. None stands for a classification or an impact that could not be had."""
    if found is None:
        return Decision("failed", belief)
    refusal = _refusal(belief, message, found, settings)
    if refusal == "frozen":
        unverified = tuple(dict.fromkeys((*belief.unverified, *found.facts)))
        return Decision("frozen", replace(belief, unverified=unverified))
    if refusal or impact is None:
        return Decision(refusal or "failed", belief)
    if impact.repeats and belief.evidence:
        return Decision("repeated", belief)
    size = min(settings.rate * found.score * impact.strength, _room(belief, found.reasoning, settings))
    if impact.direction == "neither" or size == 0:
        return Decision("irrelevant", belief)
    stance = round(max(-1.0, min(1.0, belief.stance + (size if impact.direction == "SHIP" else -size))), _DIGITS)
    move = round(stance - belief.stance, _DIGITS)
    piece = Evidence(message, " ".join(found.facts) or message, found.reasoning, impact.direction, move)
    return Decision("accepted", replace(belief, stance=stance, evidence=(*belief.evidence, piece)), move)


def _refusal(belief: Belief, message: str, found: Classification, settings: GateSettings) -> GateOutcome | None:
    if found.reasoning in MANIPULATIVE:
        return "frozen"
    if found.score < settings.threshold or not _cap(found.reasoning, settings):
        return "weak"
    if _words(message) in (_words(piece.message) for piece in belief.evidence):
        return "repeated"
    return None if _room(belief, found.reasoning, settings) > 0 else "spent"


def _cap(reasoning: Reasoning, settings: GateSettings) -> float:
    """An assertion or an opinion has none to spend, however it is scored."""
    return float(getattr(settings.caps, reasoning, 0.0))


def _room(belief: Belief, reasoning: Reasoning, settings: GateSettings) -> float:
    shared = [abs(piece.move) for piece in belief.evidence if piece.reasoning == reasoning == "anecdotal"]
    return round(_cap(reasoning, settings) - sum(shared), _DIGITS)


def _words(message: str) -> list[str]:
    """Without case, spacing or the marks that end a clause. Signs and decimal points stay: they change a fact."""
    return regex.sub(r"[.,;:!?]+(?=\s|$)", " ", message.casefold()).split()
