"""One command's stay on a run: its status for `lab runs`, its time left, and a report whatever ends it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Self, TypeVar

from lab.conversation.blocks import Block
from lab.engine.types import Identity
from lab.errors import LabError, RunFailed
from lab.run.causes import cause_of, without_secrets
from lab.run.patience import Patience
from lab.run.timing.countdown import Countdown
from lab.run.watcher import Watcher
from lab.store.moves import Follower
from lab.store.run import Row, Run
from lab.store.status import Command, Status, write_status

T = TypeVar("T")
_ESTIMATE_SECONDS = 1
_STATUS_SECONDS = 10
_FIRST_REPORT_SECONDS = 30
_REPORT_SHARE = 0.02
"""Of the time, for the reports that are written on the way in case the process is killed."""


class Night:
    """The first run that it holds is its own. Any later ones are the steps of that run's ablation."""

    def __init__(
        self, command: Command | None = None, report: Callable[[Run], Path] | None = None, endpoint: str | None = None
    ) -> None:
        self.countdown = Countdown()
        self._report, self._endpoint = report, endpoint
        self._status = Status(command=command, worked_at=datetime.now(UTC))
        self._patience, self._watcher = Patience(), Watcher()
        self._held, self._has_the_lock = ExitStack(), False
        self._follower: Follower | None = None
        self._telling, self._aborting, self._reporting = threading.RLock(), threading.Lock(), threading.Lock()
        self._next_estimate = self._next_status = self._next_report = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> None:
        with self._held:
            if not self._follower:
                return
            self.countdown.keep_pace()
            if failure is None:
                self._write(None)
                return
            self._stop(cause_of(failure))
            if page := self._write_report():
                failure.add_note(f"A report of what there is: {page.absolute()}")
            with suppress(LabError):
                if command := self._status.command:
                    failure.add_note(command.advice(self._follower.find()))

    @contextmanager
    def holding(self, run: Run) -> Iterator[None]:
        """Its own run stays locked to the end, so that it never looks killed between two steps."""
        with ExitStack() as step:
            (step if self._has_the_lock else self._held).enter_context(run.locked())
            self._has_the_lock = True
            yield

    def begin(self, run: Run, identity: Identity, watcher: Watcher) -> None:
        """The run is sealed, and is the one that the command asks for."""
        self._watcher = watcher
        if self._follower:
            return
        self._follower = self._held.enter_context(closing(Follower(run)))
        self._next_report = monotonic() + _FIRST_REPORT_SECONDS
        self._update()
        if identity.engine == "llama.cpp":
            from lab.engine.local.native.aborts import before_an_abort

            self._held.enter_context(before_an_abort(self._aborted))

    def expect(self, run: Run, blocks: Sequence[Block]) -> None:
        """The engine has started, and these blocks are next."""
        self._patience.unwatched = True
        self.countdown.expect(run, blocks)
        self._next_estimate = self._next_status = 0
        self._tell()

    def advance(self, block: Block, tokens: int, replies: int, read: int) -> None:
        """Called from the engine's threads."""
        self.countdown.advance(block, tokens, replies, read)
        if tokens or replies or read:
            self._tell()

    def stored(self, block: Block, rows: Sequence[Row]) -> None:
        self._patience.reset()
        self.countdown.finish(block, rows)
        if (started := monotonic()) >= self._next_report and self.countdown.has_more:
            self.countdown.keep_pace()
            with self.countdown.aside():
                self._write_report()
            self._next_report = monotonic() + (monotonic() - started) / _REPORT_SHARE

    def patiently(self, act: Callable[[], T]) -> T:
        """For opening the model. Only a command that was started again after an abort waits for memory here."""
        while True:
            try:
                return act()
            except RunFailed as failure:
                self.wait_out(failure)

    def wait_out(self, failure: RunFailed) -> None:
        """Return when it is time to start the engine again, or raise the failure."""
        if not self._patience.may_retry:
            raise failure
        self._announce_a_wait(cause_of(failure))
        self._patience.wait()

    def _aborted(self, words: str) -> None:
        cause, command = f"llama.cpp aborted: {words}.", self._status.command
        with self._aborting:  # the other lane may fail as well, and must not end the process meanwhile
            if command and self._follower and self._patience.may_restart:
                self._announce_a_wait(cause)
                with suppress(LabError, OSError):
                    self._patience.restart(command.arguments(self._follower.find()))
            self._stop(cause)
            self._watcher.note(cause)
            self._write_report()

    def _announce_a_wait(self, cause: str) -> None:
        self._update(waiting=without_secrets(cause, self._endpoint))
        self._watcher.note(f"{cause} Trying again in {self._patience.next_wait} s.")

    def _tell(self) -> None:
        with self._telling:
            if (now := monotonic()) < self._next_estimate or self._aborting.locked():
                return
            self._next_estimate, left = now + _ESTIMATE_SECONDS, self.countdown.seconds_left()
            self._watcher.time_left(left)
            is_news = left is not None and self._status.seconds_left is None
            news = {"worked_at": datetime.now(UTC), "seconds_left": left, "waiting": None}
            self._status = self._status.model_copy(update=news)
            if is_news or now >= self._next_status:
                self._next_status = now + _STATUS_SECONDS
                self._update()

    def _stop(self, cause: str) -> None:
        self._update(stopped_at=datetime.now(UTC), cause=without_secrets(cause, self._endpoint), waiting=None)

    def _update(self, **changes: object) -> None:
        with self._telling:
            self._status = self._status.model_copy(update=changes)
            self._write(self._status)

    def _write(self, status: Status | None) -> None:
        """A status that cannot be written costs no run."""
        with suppress(LabError, OSError):
            if self._follower:
                write_status(self._follower.find(), status)

    def _write_report(self) -> Path | None:
        """A fault in here must neither stop the run, nor hide what did."""
        try:
            with self._reporting:  # a lane may abort while a report is written on the way
                if self._report and self._follower and (run := self._follower.find()).stored_keys():
                    return self._report(run)
        except Exception as failure:
            self._watcher.note(f"No report could be written. {cause_of(failure)}")
        return None
