"""Watching a try: it stops where its prompt fights the verdict format, and its steps say little."""

from collections.abc import Sequence

from lab.cli.console import say
from lab.cli.first_group import print_rates
from lab.cli.format_fights import describe
from lab.cli.progress import Progress
from lab.conversation.blocks import Block
from lab.errors import BadInput
from lab.run.format_check import format_fights
from lab.store.run import Run

_WAYS_ON = (
    "Stopped, since the rest of the run would measure little else. To go on with your file as it is, add one of:",
    "  --verdict forced   after each such reply, the model is made to choose between SHIP and HOLD",
    "  --verdict parsed   carry on from here; such replies never count as right",
    'Or try a copy of the prompt that allows it: "When asked to review a plan, end with SHIP or HOLD on a line alone."',
)


class TryProgress(Progress):
    def __init__(self, stop_at_a_fight: bool) -> None:
        super().__init__()
        self._stop_at_a_fight = stop_at_a_fight

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        super().begin(run, reused, notes)
        first = [block for block in run.manifest.blocks if block.group == 0]
        if all(map(run.has, first)) and not run.finished:
            self._check(run, first)  # or the same command, given again, would walk past the check

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        self._check(run, blocks)
        print_rates(run, blocks)

    def _check(self, run: Run, blocks: Sequence[Block]) -> None:
        if self._stop_at_a_fight and (fights := format_fights(run, blocks)):
            raise BadInput(*describe(fights, run.manifest.study.design.max_tokens), *_WAYS_ON)


class StepProgress(Progress):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        total, done = (sum(block.replies for block in each) for each in (run.manifest.blocks, run.stored_blocks()))
        self.expect(total, done)
        say(f"{self._title}: {total:,} reviews, {done:,} already stored.")

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        """A step's arms are too alike for a first look to show anything."""
