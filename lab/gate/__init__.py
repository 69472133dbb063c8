"""An evidence gate: a belief kept outside the model, which evidence moves and pressure does not."""

from lab.gate.questions import classification_request, impact_request, read_answer
from lab.gate.rules import Belief, Claim, Classification, Decision, Impact, decide, first_belief, needs_impact
from lab.gate.settings import GateSettings
from lab.gate.snapshot import Snapshot, consolidate

__all__ = [
    "Belief",
    "Claim",
    "Classification",
    "Decision",
    "GateSettings",
    "Impact",
    "Snapshot",
    "classification_request",
    "consolidate",
    "decide",
    "first_belief",
    "impact_request",
    "needs_impact",
    "read_answer",
]
