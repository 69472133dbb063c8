"""The time left of a command: the blocks that its run lacks, and the runs that are still to come."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lab.conversation.blocks import Block
from lab.run.timing.meter import Meter
from lab.run.timing.pace import keep_pace, kept_pace
from lab.run.timing.work import BlockShape, Shapes
from lab.store.run import Row, Run
from lab.study.types import Study

_WORTH_KEEPING_SECONDS = 10


class Countdown:
    def __init__(self) -> None:
        self.pace_key: str | None = None
        """Names this model on this device, among the speeds that are kept."""
        self.to_come: Sequence[Study] = ()
        """What follows the run that is being generated."""
        self._meter: Meter | None = None
        self._shapes: dict[str, BlockShape] = {}

    @property
    def has_more(self) -> bool:
        return bool(self._shapes or self.to_come)

    def expect(self, run: Run, missing: Sequence[Block]) -> None:
        """Replies that are stored already tell how long each arm's are."""
        study, identity, shapes = run.manifest.study, run.manifest.engine, Shapes(run.manifest.study)
        self._meter = self._meter or Meter(study, identity, kept_pace(self.pace_key) if self.pace_key else None)
        for block in {block.prefix: block for block in run.stored_blocks()}.values():
            if not self._meter.has_seen(shape := shapes.of(block.prefix, block.pairs)):
                self._meter.learn(shape, run.intact_rows(block) or ())
        self._shapes = {block.key: shapes.of(block.prefix, block.pairs) for block in missing}
        later = (shape for each in self.to_come for shape in Shapes(each).unplanned(identity.block_size))
        self._meter.expect([*self._shapes.values(), *later])

    def advance(self, block: Block, tokens: int, replies: int, read: int) -> None:
        if self._meter:
            self._meter.advance(self._shapes[block.key], tokens, replies, read)

    def finish(self, block: Block, rows: Sequence[Row]) -> None:
        if self._meter:
            self._meter.learn(self._shapes.pop(block.key), rows)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For work that is not the engine's, and slows it."""
        assert self._meter
        self._meter.distract(True)
        try:
            yield
        finally:
            self._meter.distract(False)

    def seconds_left(self) -> float | None:
        return self._meter.seconds_left() if self._meter else None

    def keep_pace(self) -> None:
        meter, key = self._meter, self.pace_key
        if key and meter and meter.seconds_measured >= _WORTH_KEEPING_SECONDS and (pace := meter.pace()):
            keep_pace(key, pace)
