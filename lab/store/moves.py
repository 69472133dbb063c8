"""Following a run whose study is renamed or moved while it goes on."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lab.errors import RunFailed
from lab.store.run import Run


@contextmanager
def following(run: Run) -> Iterator[Callable[[], Run]]:
    """Gives a function that says where the run is now. The system knows where an open file has gone."""
    own = run.short_id
    with (run.folder / "run.json").open("rb") as manifest:

        def is_at(path: Path) -> bool:
            with suppress(OSError):
                return os.path.samestat(path.stat(), os.fstat(manifest.fileno()))
            return False

        def is_a_copy() -> bool:
            """A checkout or a sync may write the same manifest anew."""
            again = Run(run.root, run.name)
            return again.exists and again.short_id == own

        def whereabouts() -> Run:
            nonlocal run
            if is_at(run.folder / "run.json") or is_a_copy():
                return run
            import psutil

            paths = (Path(file.path) for file in psutil.Process().open_files())
            found = next((path for path in paths if path.match("runs/*/run.json") and is_at(path)), None)
            if found is None:
                raise RunFailed(
                    f"{run.folder}: was deleted, or moved to another disk, during the run. "
                    "If it was moved, the same command with the new --study resumes."
                )
            run = Run(found.parents[2], found.parent.name)
            return run

        yield whereabouts
