"""`run.json`: all that a run was asked from, written once before its first token."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field

from lab.common.frozen import Frozen
from lab.conversation.blocks import Block
from lab.engine.types import Identity, Rendered
from lab.models.presets import TINY_PARAMETERS
from lab.store.tryout import Stage, Tryout
from lab.study.types import Study


class Manifest(Frozen):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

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
    tryout: Tryout | None = Field(None, alias="trial")
    stage: Stage | None = None
    fresh: bool = False
    """Whether it copies no replies from other runs."""

    @property
    def is_install_check(self) -> bool:
        """Whether the model is `tiny`, under any name. Its numbers say nothing about prompts."""
        return self.study.design.model == "tiny" or self.engine.parameters == TINY_PARAMETERS
