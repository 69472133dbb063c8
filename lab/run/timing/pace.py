"""What work costs on one model and device, and keeping that from one run to the next."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np

from lab.common.files import cache_folder, write_whole
from lab.common.frozen import Frozen
from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.errors import BadInput
from lab.run.timing.work import Batch, BlockShape, Lengths, Shapes
from lab.store.records import read_record
from lab.study.types import Study


class Pace(Frozen):
    version: Literal[1] = 1
    costs: tuple[float, float, float, float]
    """The seconds that a unit of each kind of `Work` takes."""
    lengths: Lengths
    batch: Batch | None
    block_size: int
    measured: date | None = None

    def seconds(self, study: Study, shapes: Iterable[BlockShape] | None = None) -> float:
        """For these of the study's blocks, or for all."""
        lengths = self.lengths.within(study.design.max_tokens or DEFAULT_MAX_TOKENS)
        shapes = Shapes(study).unplanned(self.block_size) if shapes is None else shapes
        return float(sum(np.dot(self.costs, shape.work(lengths, self.batch)) for shape in shapes))


def kept_pace(key: str) -> Pace | None:
    with suppress(OSError, BadInput):
        return read_record(_path(key), Pace)
    return None


def keep_pace(key: str, pace: Pace) -> None:
    with suppress(OSError):  # it only makes a later estimate better
        write_whole(_path(key), pace.model_dump_json(indent=1))


def _path(key: str) -> Path:
    return cache_folder() / "speeds-v1" / f"{key}.json"
