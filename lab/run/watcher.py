"""Whoever is told how a run goes."""

from collections.abc import Sequence
from typing import Self

from lab.conversation.blocks import Block
from lab.store.run import Run


class Watcher:
    """This one shows nothing."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """The run has ended, or failed."""

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        """The run is sealed, and `reused` of its stored blocks were just copied from other runs.

        It comes again when the engine has been started anew.
        """

    def on_progress(self, tokens: int, replies: int, read: int = 0) -> None:
        """Called from the engine's threads, as is `time_left`."""

    def time_left(self, seconds: float | None) -> None:
        """Of the whole command, with any steps to come. None until it can be told."""

    def note(self, text: str) -> None:
        """Something went wrong that need not end the run."""

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        """Every arm is done on the first group of pairs."""
