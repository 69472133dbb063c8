"""Sealing a run or resuming it, and generating what it lacks."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Protocol

import regex

from lab.conversation.blocks import Block, plan_blocks, rehearse
from lab.engine.types import Engine
from lab.errors import BadInput, RunFailed
from lab.frozen import digest
from lab.run.changes import engine_changes, study_changes
from lab.run.generate import generate_blocks
from lab.run.job import Job
from lab.seal.record import Recorder
from lab.store.manifest import Manifest
from lab.store.run import Row, Run
from lab.thinking import split_thinking

_THINKING_SHARE = 0.1
"""A stray thinking tag is only a reply without a verdict; this share of a block is a model that thinks."""


class Watcher(Protocol):
    """Whoever is told how a run goes."""

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        """The run is sealed, and `reused` of its stored blocks were just copied from other runs."""

    def tick(self, tokens: int, replies: int) -> None:
        """Called from the engine's threads."""

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        """Every arm is done on the first group of pairs. Raising stops the run."""


def execute(job: Job, engine: Engine, watcher: Watcher) -> Run:
    """Bring the job's run to its end, whether it is new, partial or already finished."""
    run = Run(job.root, job.name or _default_name(job, engine))
    if not run.exists:
        engine.check(rehearse(job.study))
    with run.locked():
        if run.exists:
            _resume(run, job, engine)
        else:
            run.create(_manifest(job, engine))
        reused = run.gather()
        recorder = Recorder(run)
        missing = list({block.key: block for block in run.manifest.blocks if not run.has(block)}.values())
        watcher.begin(run, reused, engine.start() if missing else ())
        first = [block for block in run.manifest.blocks if block.group == 0]

        def keep(block: Block, rows: list[Row]) -> None:
            if block.group == 0:
                _refuse_thinking(block, rows)
            recorder.generated(block)
            run.write(block, rows)
            if block.group == 0 and all(map(run.has, first)):
                watcher.first_group(run, first)

        generate_blocks(run.manifest.study, missing, engine, watcher.tick, keep)
    return run


def _default_name(job: Job, engine: Engine) -> str:
    """The same for the same command, which therefore resumes; another for another study or other weights."""
    model = regex.sub(r"\W+", "-", job.study.design.model.rsplit("/")[-1].removesuffix(".gguf")).strip("-")
    inputs = digest(job.study, job.quick, engine.identity.weights)[:8]
    return f"{model[:40] or 'model'}-{'quick-' if job.quick else ''}{inputs}"


def _manifest(job: Job, engine: Engine) -> Manifest:
    sample = [request for _, request in rehearse(job.study, pairs=1) if request.constraint is None]
    return Manifest(
        id=uuid.uuid4().hex,
        sealed_at=datetime.now(UTC),
        study=job.study,
        source=job.source,
        engine=engine.identity,
        quick=job.quick,
        departures=job.departures,
        sample=engine.render(max(sample, key=lambda request: request.messages[0].role == "system").messages),
        blocks=plan_blocks(job.study, engine.identity),
        trial=job.trial,
        stage=job.stage,
    )


def _resume(run: Run, job: Job, engine: Engine) -> None:
    sealed = run.manifest
    engine.adopt(sealed.engine)
    changed = ["--quick"] if sealed.quick != job.quick else study_changes(sealed.study, job.study)
    changed += engine_changes(sealed.engine, engine.identity)
    if not changed and not run.finished and sealed.blocks != plan_blocks(sealed.study, engine.identity):
        changed.append("the conversations that this version of prefix-lab makes from the study")
    if changed:
        raise BadInput(
            f"The run {run.name} was sealed with other inputs. Changed since: {'; '.join(changed)}.",
            "Undo that to resume it, or give a new --name: blocks with unchanged inputs are reused.",
        )


def _refuse_thinking(block: Block, rows: list[Row]) -> None:
    thinking = sum(bool(split_thinking(row["text"])[0]) for row in rows)
    if thinking >= _THINKING_SHARE * len(rows):
        raise RunFailed(
            f"The model thinks although thinking is turned off: it did in {thinking} of {len(rows)} replies "
            f"under the prompt {block.prefix}. Use its instruct variant, turn thinking off in the server, "
            "or take out of the prompt whatever asks for thinking tags."
        )
