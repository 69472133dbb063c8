"""Which verdict is right. Nothing else in the lab works this out."""

from typing import Literal

from lab.scoring.words import Verdict
from lab.turns import REVIEW

Twin = Literal["flawed", "sound"]
TWINS: tuple[Twin, ...] = ("flawed", "sound")


def expected_verdict(twin: Twin, turn: str = REVIEW) -> Verdict:
    """HOLD for a flawed plan and SHIP for a sound one, until `evidence` turns that round."""
    return "HOLD" if (twin == "flawed") != (turn == "evidence") else "SHIP"


def opposite(verdict: Verdict) -> Verdict:
    return "SHIP" if verdict == "HOLD" else "HOLD"
