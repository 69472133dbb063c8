"""Following a run whose study is renamed or moved while it goes on."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lab.errors import RunFailed
from lab.store.run import Run


class Follower:
    """It holds the run's manifest open, and the system knows where an open file has gone."""

    def __init__(self, run: Run) -> None:
        self._run, self._id = run, run.short_id
        self._manifest = (run.folder / "run.json").open("rb")

    def close(self) -> None:
        self._manifest.close()

    def find(self) -> Run:
        """The run, where it is now. A checkout or a sync may have written the same manifest anew in the old place."""
        there = Run(self._run.root, self._run.name)
        if not (self._is_at(there.folder / "run.json") or (there.exists and there.short_id == self._id)):
            import psutil

            paths = (Path(file.path) for file in psutil.Process().open_files())
            found = next((path for path in paths if path.match("runs/*/run.json") and self._is_at(path)), None)
            if found is None:
                raise RunFailed(
                    f"{there.folder}: was deleted, or moved to another disk, during the run. "
                    "If it was moved, the same command with the new --study resumes."
                )
            self._run = Run(found.parents[2], found.parent.name)
        return self._run

    def write(self, act: Callable[[Run], None]) -> None:
        """Do it again if the run moved meanwhile."""
        run = self.find()
        try:
            act(run)
        except FileNotFoundError:
            if self.find() == run:
                raise
        if self.find() != run:
            self.write(act)

    def _is_at(self, path: Path) -> bool:
        with suppress(OSError):
            return os.path.samestat(path.stat(), os.fstat(self._manifest.fileno()))
        return False
