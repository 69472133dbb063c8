"""Saying why an unfinished run of the first release is not the one that a command resumes."""

from collections.abc import Iterator
from contextlib import suppress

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
    if sealed.study.design.turns != job.study.design.turns or job.study.design.pushback:
        return (
            f"The run {run.name} was sealed by prefix-lab 0.1, and a design that lists no turns now gets only those "
            f"that its hypotheses read. To reuse its replies, add `turns: [{', '.join(sealed.study.design.turns)}]` to "
            "the design, and run it under a new name or none."
        )
    return None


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
