"""Finding the runs to compare: by name as `lab report` does, or by folder."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from lab.errors import BadInput
from lab.store.find import find_run_or_try
from lab.store.run import Run, list_runs


@dataclass(frozen=True)
class _Loose(Run):
    """A run that is not where its name says: a copy, or an artifact from CI."""

    place: Path

    @property
    def folder(self) -> Path:
        return self.place


def find(given: str | os.PathLike[str], study: Path | None) -> Run:
    """A bare word is a run's name before it is a folder."""
    path = Path(given)
    if isinstance(given, str) and given == path.name:
        try:
            return find_run_or_try(study, given)
        except BadInput as error:
            if not (given and os.path.isdir(path)):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
                raise BadInput(*error.problems, f"If {given} is a run of another study, give its folder.") from None
    return _in_folder(path)


def _in_folder(path: Path) -> Run:
    folder = path.resolve()
    if (folder / "run.json").is_file():
        root = folder.parents[1] if folder.parent.name == "runs" else folder.parent
        run = Run(root, regex.sub(r"[^\w.+\-]+", "-", folder.name).strip(".+-")[:100] or "run")
        return run if run.folder == folder else _Loose(root, run.name, folder)
    if runs := list_runs(path):
        raise BadInput(f"{path}: is a study. Give the folder of one of its runs, such as {runs[-1].folder}.")
    raise BadInput(f"{path}: is not a run's folder, which holds run.json. Give one like my-study/runs/NAME.")


def labels_of(runs: Sequence[Run]) -> list[str]:
    """What to call each. Runs of one name are numbered in the order given, since a folder's path may be private."""
    if len(runs) < 2:
        raise BadInput("Give at least two runs to compare. `lab runs` lists them.")
    seen: dict[str, Run] = {}
    for run in runs:
        if (earlier := seen.get(run.manifest.id)) is not None:
            how = "is given twice" if earlier.folder.samefile(run.folder) else f"is a copy of {earlier.folder}"
            raise BadInput(f"The run {run.name} {how}. Give different runs: `lab runs` lists them.")
        seen[run.manifest.id] = run
    names = Counter(run.name for run in runs)
    return [f"{run.name} ({n})" if names[run.name] > 1 else run.name for n, run in enumerate(runs, 1)]
