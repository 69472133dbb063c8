"""Waiting out a device that fails for a while, and starting the command again after llama.cpp aborts."""

import os
import sys
from collections.abc import Sequence
from time import sleep

_FIRST_WAIT_SECONDS = 5
_LONGEST_WAIT_SECONDS = 300
_MOST_FAILURES = 30
"""In a row, which is about two hours of waiting."""
_MOST_ABORTS = 6
"""Fewer, since each one reloads the model, and an abort that is a fault in llama.cpp comes every time."""
_ABORTS = "LAB_ABORTS_IN_A_ROW"

owns_the_process = False
"""The `lab` command sets this. A program that calls the API is never replaced."""


class Patience:
    """Counts failures since a block was last stored, across restarts."""

    def __init__(self) -> None:
        inherited = os.environ.pop(_ABORTS, "")
        self._aborts = self._failures = int(inherited) if inherited.isdecimal() else 0
        self.unwatched = bool(self._aborts)
        """False until the engine has started once: whoever has just typed the command should hear at once."""

    def reset(self) -> None:
        self._aborts = self._failures = 0

    @property
    def may_retry(self) -> bool:
        return self.unwatched and self._failures < _MOST_FAILURES

    @property
    def may_restart(self) -> bool:
        return owns_the_process and self._aborts < _MOST_ABORTS

    @property
    def next_wait(self) -> int:
        return min(_FIRST_WAIT_SECONDS << self._failures, _LONGEST_WAIT_SECONDS)

    def wait(self) -> None:
        sleep(self.next_wait)
        self._failures += 1

    def restart(self, arguments: Sequence[str]) -> None:
        """Replace this process, which frees its GPU memory and keeps its id and its terminal."""
        self.wait()
        environment = os.environ | {_ABORTS: str(self._aborts + 1)}
        os.execve(sys.executable, [sys.executable, "-P", "-m", "lab", *arguments], environment)
