"""An entry for each run, from its manifest, its files' names and its last report. No reply is read."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from lab.errors import BadInput
from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.store.manifest import Manifest
from lab.store.run import Run, list_runs
from lab.store.status import Status, read_status

METRICS = (DISCRIMINATION, STRICTNESS, "accuracy")


class Gap(NamedTuple):
    value: float
    shown: bool
    """Whether its test rules out 0."""
    bound: bool
    """Whether the value is only the bound that is nearest to 0."""


class Numbers(NamedTuple):
    prompt: str
    against: str
    gaps: dict[str, Gap]
    """By metric. A report of the first release has accuracy alone."""


class Unfinished(NamedTuple):
    """Of a run that is going on, or whose last command did not end well."""

    run: Run
    running: bool
    status: Status | None
    """None if an earlier release worked on it last."""


class Listed(NamedTuple):
    name: str
    model: str
    sealed: str
    state: str
    replies: int | None
    headline: str
    numbers: Numbers | None = None
    unfinished: Unfinished | None = None


def listing(root: Path) -> list[Listed]:
    """The latest last. The steps of an ablation are part of their try."""
    # A fresh Run for each, so that its manifest, which holds a whole study, is let go before the next is read.
    entries = (_entry(Run(root, run.name)) for run in list_runs(root))
    return [entry for entry in entries if entry]


def _entry(run: Run) -> Listed | None:
    try:
        manifest = run.manifest
    except BadInput as error:
        return Listed(run.name, "", "", "unreadable", None, error.problems[0])
    if manifest.stage:
        return None
    keys, planned = run.stored_keys(), sum(block.replies for block in manifest.blocks)
    stored = sum(block.replies for block in manifest.blocks if block.key in keys)
    state, status = f"{100 * stored // planned}%" if stored < planned else "", read_status(run)
    if not state and manifest.tryout and manifest.tryout.ablation:
        state = "the ablation"
        with suppress(BadInput):
            state = "" if run.ended else state
    facts = run.name, manifest.study.design.model, f"{manifest.sealed_at.astimezone():%Y-%m-%d %H:%M}"
    unfinished = Unfinished(run, _is_locked(run.folder), status) if state or status else None
    if unfinished and state:
        state = f"running, at {state}" if unfinished.running else f"stopped at {state}"
        return Listed(*facts, state, stored, "", None, unfinished)
    return Listed(*facts, "quick run" if manifest.quick else "complete", stored, *_reported(run, planned), unfinished)


def _is_locked(folder: Path) -> bool:
    try:
        with FileLock(folder / "lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that can only be read
        return False


def _reported(run: Run, planned: int) -> tuple[str, Numbers | None]:
    """From a report on the whole run. One that was written on the way may say something else."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        summary = json.loads((run.report_folder / "summary.json").read_bytes())
        whole = summary["replies"] + len(summary.get("missing", ())) == planned and (
            summary["complete"] or run.manifest.quick
        )
        if whole and summary["seal"] == run.manifest_hash:
            return " ".join(str(summary["answer"]).split()), _numbers(summary, run.manifest)
    return "(not reported yet)", None


def _numbers(summary: dict[str, Any], manifest: Manifest) -> Numbers | None:
    """Of the prompt that is called better, or else of the one of which most is shown."""
    design = manifest.study.design
    candidates = manifest.tryout.candidates if manifest.tryout else set(design.arms) - set(design.controls)
    readings = summary.get("readings") or [each | {each["metric"]: each} for each in summary["comparisons"]]
    found = [_of_one(each) for each in readings if each["prefix"] in candidates]

    def rank(each: Numbers) -> tuple[object, ...]:
        gaps = list(each.gaps.values())
        return each.prompt == summary["better"], any(gap.shown for gap in gaps), gaps[0].value

    return None if manifest.is_install_check else max((each for each in found if each.gaps), key=rank, default=None)


def _of_one(reading: dict[str, Any]) -> Numbers:
    bounded = reading.get("basis") == "concavity"
    gaps = {
        metric: Gap(float(each["estimate"]), bool(each["direction"]), bounded and metric == DISCRIMINATION)
        for metric in METRICS
        if (each := reading.get(metric)) and each["estimate"] is not None
    }
    return Numbers(str(reading["prefix"]), str(reading["against"]), gaps)
