"""A line for each run, from its manifest, its files' names and its last report. No reply is read."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from lab.errors import BadInput
from lab.store.run import Run, list_runs
from lab.store.tryout import stage_name


class Listed(NamedTuple):
    name: str
    model: str
    sealed: str
    state: str
    headline: str


def listing(root: Path) -> list[Listed]:
    """The latest last. The steps of an ablation are part of their try."""
    # A fresh Run for each, so that its manifest, which holds a whole study, is let go before the next is read.
    entries = (_entry(Run(root, run.name)) for run in list_runs(root))
    return [entry for entry in entries if entry]


def _entry(run: Run) -> Listed | None:
    try:
        manifest = run.manifest
    except BadInput as error:
        return Listed(run.name, "", "", "unreadable", error.problems[0])
    if manifest.stage:
        return None
    done = _share_stored(run)
    state, steps = f"{int(done * 100)}%" if done < 1 else "", []
    if not state and manifest.tryout and manifest.tryout.ablation:
        state = "the ablation"
        with suppress(BadInput):
            state = "" if run.ended else state
        steps = list(run.folder.parent.glob(stage_name(run.name, manifest.id, "*")))
    if state:
        working = any(map(_is_locked, (run.folder, *steps)))
        state, headline = f"running, at {state}" if working else f"stopped at {state}", ""
    else:
        state, headline = "quick run" if manifest.quick else "complete", _headline(run)
    return Listed(
        run.name, manifest.study.design.model, f"{manifest.sealed_at.astimezone():%Y-%m-%d %H:%M}", state, headline
    )


def _share_stored(run: Run) -> float:
    keys = run.stored_keys()
    blocks = run.manifest.blocks
    return sum(block.replies for block in blocks if block.key in keys) / sum(block.replies for block in blocks)


def _is_locked(folder: Path) -> bool:
    try:
        with FileLock(folder / "lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that can only be read
        return False


def _headline(run: Run) -> str:
    """Of a report on the whole run. One that was written on the way may say something else."""
    path, planned = run.report_folder / "summary.json", sum(block.replies for block in run.manifest.blocks)
    with suppress(OSError, ValueError, KeyError, TypeError):
        summary = json.loads(path.read_bytes())
        if summary["replies"] == planned and summary["seal"] == run.manifest_hash:
            return " ".join(str(summary["answer"]).split())
    return "(not reported yet)"
