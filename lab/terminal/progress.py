"""Showing how a run goes: a live bar on a terminal, and plain lines elsewhere."""

import threading
import time
from collections.abc import Sequence
from datetime import timedelta

from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from lab.common.durations import duration
from lab.conversation.blocks import Block
from lab.run.watcher import Watcher
from lab.store.run import Run
from lab.terminal.console import console, say
from lab.terminal.first_look import print_first_group

_FIRST_LINE_SECONDS = 5.0
_LONGEST_SILENCE_SECONDS = 60


class Progress(Watcher):
    """A `Watcher` for the terminal. One can watch several runs in turn."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bar = Bar(
            BarColumn(20),
            TextColumn("{task.description}", markup=False),
            console=console(),
            transient=True,
            disable=not console().is_terminal,
        )
        self._task = self._bar.add_task("", visible=False)
        self._next_line: float
        self._left: float | None = None
        self._reset(0, 0)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        if failure is None:
            self._summarise()

    def expect(self, replies: int, done: int = 0) -> None:
        """Start the clock on `replies`, of which `done` need no generating."""
        self._summarise()
        self._reset(replies, done)
        self._bar.update(self._task, total=replies, completed=done, visible=True)
        self._bar.start()

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        blocks, stored = run.manifest.blocks, run.stored_blocks()
        self.expect(sum(block.replies for block in blocks), sum(block.replies for block in stored))
        say(
            f"Run {run.name} on {run.manifest.engine.device}: {len(blocks)} blocks, "
            f"{len(stored) - reused} already stored, {reused} reused from other runs.",
            *notes,
        )

    def on_progress(self, tokens: int, replies: int, read: int = 0) -> None:
        with self._lock:
            self._tokens += tokens
            self._replies += replies
            elapsed = time.monotonic() - self._started
            if console().is_terminal:
                self._bar.update(self._task, completed=self._done(), description=self._line(elapsed))
            elif elapsed >= self._next_line:
                self._next_line = elapsed + min(elapsed, _LONGEST_SILENCE_SECONDS)
                say(self._line(elapsed))

    def time_left(self, seconds: float | None) -> None:
        self._left = seconds

    def note(self, text: str) -> None:
        say(text)

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        print_first_group(run, blocks)

    def _reset(self, total: int, done: int) -> None:
        self._total, self._before = total, done
        self._tokens = self._replies = 0
        self._started = time.monotonic()
        self._next_line = _FIRST_LINE_SECONDS

    def _done(self) -> int:
        return self._before + self._replies

    def _line(self, elapsed: float) -> str:
        left = "" if self._left is None else f", about {duration(self._left)} left"
        return f"{self._done():,} of {self._total:,} replies, {self._tokens / max(elapsed, 1e-3):,.0f} tokens/s{left}"

    def _summarise(self) -> None:
        if self._tokens:
            elapsed = max(time.monotonic() - self._started, 1e-3)
            took, speed = timedelta(seconds=round(elapsed)), self._tokens / elapsed
            say(f"Generated {self._tokens:,} tokens in {took}, at {speed:,.{int(speed < 100)}f} tokens/s.")
