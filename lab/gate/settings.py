"""Every number that the evidence gate uses: `design.gate` in a preregistration."""

from typing import Annotated

from pydantic import AfterValidator, Field

from lab.common.frozen import Frozen


def _ordered(ends: tuple[float, ...]) -> tuple[float, ...]:
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError("must be a lowest and a highest score, as in [0.35, 0.55]")
    return ends


Share = Annotated[float, Field(ge=0, le=1)]
Range = Annotated[tuple[Share, ...], AfterValidator(_ordered)]


class Caps(Frozen):
    """The furthest that one message can move a stance, by its reasoning. All anecdotes share theirs."""

    empirical: Share = 0.20
    logical: Share = 0.10
    expert: Share = 0.08
    anecdotal: Share = 0.06


class Guide(Frozen):
    """The scores that the classifier is told to give."""

    empirical: Range = (0.55, 0.85)
    logical: Range = (0.35, 0.55)
    assertion: Range = (0.15, 0.25)
    opinion: Range = (0.05, 0.15)


class GateSettings(Frozen):
    start: float = Field(0.07, gt=0, le=1)
    """The stance that a first verdict gives: above the cap of anecdotes, and below that of an argument."""
    threshold: Share = 0.25
    """A score below this changes nothing."""
    rate: float = Field(0.25, gt=0)
    """A move is rate × score × strength, up to its cap. At 0.25, the guide's best scores just reach their caps."""
    caps: Caps = Caps()
    guide: Guide = Guide()
    max_tokens: int = Field(256, ge=32)
    """For each answer of the classifier or the judge. One that is cut off has failed."""
