"""Finding a run by its name: in a study, or in the folder where a try writes when it is given none."""

import os
import shlex
from pathlib import Path

from lab.errors import BadInput
from lab.store.run import Run, list_runs
from lab.store.tryout import try_of


def tries_folder() -> Path:
    """One folder for them all, so that the controls are shared and no project is littered."""
    from platformdirs import user_data_path

    return Path(os.environ.get("LAB_TRIES") or user_data_path("prefix-lab") / "tries").absolute()


def find_run(root: Path, name: str | None) -> Run:
    """The named run, or the latest that is no step of an ablation."""
    runs = {run.name: run for run in list_runs(root)}
    if not runs:
        raise BadInput(f"{root / 'runs'}: holds no run. Start one with `lab run`, or give --study DIR.")
    if name is not None and name not in runs:
        raise BadInput(f"There is no run named {name}. This study has: {', '.join(runs)}.")
    return runs[name or max(reversed(runs), key=lambda each: try_of(each) is None)]


def find_run_or_try(root: Path | None, name: str | None) -> Run:
    """Without a study: a run of the current folder, or else a try. A try is found only by its name."""
    try:
        return find_run(root or Path(), name)
    except BadInput as error:
        tries = {} if root else {run.name: run for run in list_runs(tries_folder())}
        if name in tries:
            return tries[name]
        hint = ["For a try, give its name, which `lab runs` lists."] if tries else []
        raise BadInput(*error.problems, *hint) from None


def naming(run: Run) -> str:
    """The words that name a run to a command that is typed in the current folder."""
    return shlex.join([run.name] if run.root.resolve() == Path.cwd() else [run.name, "--study", str(run.root)])
