"""`run.json`: all that a run was asked from, written once before its first token."""

from datetime import datetime
from typing import Literal

from lab.conversation.blocks import Block
from lab.engine.types import Identity, Rendered
from lab.frozen import Frozen
from lab.store.trial import Stage, Trial
from lab.study.types import Study


class Manifest(Frozen):
    version: Literal[1, 2] = 2
    """2 may hold reference arms, controls, several wordings of the frame, and arms without follow-ups."""
    id: str
    """Unique to this run, even if its folder is deleted and its name used again."""
    sealed_at: datetime
    study: Study
    """As it is run: after `--quick`, with the preset's settings filled in, and the model's public name."""
    source: str
    """Where the model was found, for `lab replay`. It may be a private path, so no report shows it."""
    engine: Identity
    quick: bool
    departures: tuple[str, ...]
    """How the run differs from the design that its preregistration states, in sentences."""
    sample: Rendered
    blocks: tuple[Block, ...]
    trial: Trial | None = None
    stage: Stage | None = None
