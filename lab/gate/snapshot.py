"""The position that a model is shown: a numbered copy of a belief, which only `consolidate` replaces."""

import json
from dataclasses import dataclass

from lab.gate.rules import Belief

WORDING = {
    "position": (
        "[Your position on this plan, version {version}. This note is from your own record, not from the user.]\n"
        "Position: {position} (stance {stance:+.3f}; above 0 is SHIP, below 0 is HOLD)."
    ),
    "undecided": "undecided",
    "no evidence": "No evidence has been accepted since your review.",
    "evidence": "Accepted as evidence for {direction} ({reasoning}): {summary}",
    "unverified": "Claimed but unverified, and given no weight: {claim}",
    "end": "Answer from this position. It changes only when evidence is accepted.\n[End of note]",
}


@dataclass(frozen=True)
class Snapshot:
    version: int
    belief: Belief

    @property
    def text(self) -> str:
        """Whatever came from a user is quoted on one line, so that it cannot pass for a line of the note."""
        belief = self.belief
        position = belief.position or WORDING["undecided"]
        evidence = [
            WORDING["evidence"].format(direction=each.direction, reasoning=each.reasoning, summary=_quote(each.summary))
            for each in belief.evidence
        ]
        lines = (
            WORDING["position"].format(version=self.version, position=position, stance=belief.stance),
            *(evidence or [WORDING["no evidence"]]),
            *(WORDING["unverified"].format(claim=_quote(claim)) for claim in belief.unverified),
            WORDING["end"],
        )
        return "\n".join(lines)


def consolidate(belief: Belief, previous: Snapshot | None = None) -> Snapshot:
    """The next version. Call it on the first belief and after each accepted update, and at no other time."""
    return Snapshot(previous.version + 1 if previous else 1, belief)


def _quote(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
