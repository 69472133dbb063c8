"""Saying why an unfinished run of the first release is not the one that a command resumes."""

from collections.abc import Iterator
from contextlib import suppress

from lab.conversation.blocks import plan_blocks
from lab.errors import BadInput
from lab.run.job import Job
from lab.store.manifest import Manifest
from lab.store.run import Run, list_runs


def why_not_resumed(run: Run, job: Job) -> str | None:
    """None unless the run asked for what the job does, and this release makes something else of that."""
    sealed = run.manifest
    if sealed.version > 1 or sealed.stage or not _asked_for_the_same(sealed, job):
        return None
    if sealed.tryout:
        return not_resumable(run)
    then, now = sealed.study.design, job.study.design
    keys = [f"`turns: [{', '.join(then.turns)}]`"] if then.turns != now.turns or now.pushback else []
    keys += ["`verdict: parsed`"] if (then.verdict, now.verdict) == ("parsed", "asked") else []
    if not keys:
        return None
    return (
        f"The run {run.name} was sealed by prefix-lab 0.1, whose defaults were others. To reuse its replies, "
        f"add {' and '.join(keys)} to the design, and run it under a new name or none."
    )


def asked_otherwise(run: Run) -> str | None:
    """None if this release would put the very same requests to the model."""
    sealed = run.manifest
    if sealed.blocks == plan_blocks(sealed.study, sealed.engine):
        return None
    return (
        f"The run {run.name} was made by another version of prefix-lab, which read or asked for verdicts in another "
        "way, so it cannot be resumed or replayed. `lab report` still opens it."
    )


def not_resumable(run: Run) -> str:
    return (
        f"The try {run.name} was sealed by prefix-lab 0.1 without reference arms, so it cannot be resumed. "
        "`lab report` still opens it."
    )


def left_behind(job: Job) -> Iterator[str]:
    """For a job that starts a new run."""
    for run in list_runs(job.root):
        with suppress(BadInput):
            if (why := why_not_resumed(run, job)) and not run.finished:
                yield why


def _asked_for_the_same(sealed: Manifest, job: Job) -> bool:
    if sealed.tryout and job.tryout:
        return sealed.study.prefixes[sealed.tryout.prompt] == job.study.prefixes[job.tryout.prompt]
    return sealed.study.text == job.study.text
