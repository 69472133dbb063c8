"""Sealing a run or resuming it, and generating what it lacks."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import regex

from lab.conversation.blocks import Block, dry_run, plan_blocks
from lab.conversation.keys import study_key
from lab.engine.types import Engine, Request
from lab.errors import BadInput, DeviceFailed, RunFailed
from lab.run.changes import engine_changes, study_changes
from lab.run.earlier import asked_otherwise, left_behind, why_not_resumed
from lab.run.generate import generate_blocks
from lab.run.holes import fill_holes
from lab.run.job import Job
from lab.run.night import Night
from lab.run.watcher import Watcher
from lab.scoring.thinking import split_thinking
from lab.seal.record import Recorder
from lab.store.manifest import Manifest
from lab.store.moves import Follower
from lab.store.reuse import gather
from lab.store.run import MissingRow, Row, Run

_THINKING_SHARE = 0.1
"""A stray thinking tag is only a reply without a verdict; this share of a block is a model that thinks."""


def execute(
    job: Job,
    engine: Engine,
    watcher: Watcher,
    check: Callable[[Run, Sequence[Block]], None] | None = None,
    night: Night | None = None,
) -> Run:
    """Bring the job's run to its end, whether it is new, partial or already finished.

    `check` sees the first group once that is whole, and again at each resume. It raises to stop the run.
    """
    if night is None:
        with Night() as its_own:
            return execute(job, engine, watcher, check, its_own)
    run = job.run_named(_default_name(job, engine))
    notes = [] if run.exists else list(left_behind(job))
    if not run.exists:
        engine.check(dry_run(job.study))
    with night.holding(run):
        if run.exists:
            _resume(run, job, engine)
        else:
            run.create(_manifest(job, engine))
        run.mark_worked_on()
        reused = gather(run)
        recorder = Recorder(run)
        night.begin(run, engine.identity, watcher)
        first = [block for block in run.manifest.blocks if block.group == 0]
        if check and not run.finished and all(map(run.has, first)):
            check(run, first)

        def keep(block: Block, rows: list[Row], gaps: Sequence[MissingRow] = ()) -> None:
            if block.group == 0:
                _refuse_thinking(block, rows)
            _store(follower, recorder, block, rows, gaps)
            here = follower.find()
            if block.group == 0 and all(map(here.has, first)):
                if check:
                    check(here, first)
                watcher.first_group(here, first)
            night.stored(block, rows)

        with closing(Follower(run)) as follower:
            while True:
                run = follower.find()
                missing = list({block.key: block for block in run.manifest.blocks if not run.has(block)}.values())
                try:
                    watcher.begin(run, reused, [*notes, *engine.start()] if missing else notes)
                    night.expect(run, missing)
                    generate_blocks(run.manifest.study, missing, engine, watcher.on_progress, keep, night.advance)
                except DeviceFailed as failure:
                    night.wait_out(failure)
                else:
                    fill_holes(follower.find(), engine, partial(_store, follower, recorder))
                    return follower.find()


def _store(follower: Follower, recorder: Recorder, block: Block, rows: list[Row], gaps: Sequence[MissingRow]) -> None:
    follower.write(lambda here: recorder.generated(here, block))
    follower.write(lambda here: here.write(block, rows, gaps))


def _default_name(job: Job, engine: Engine) -> str:
    """The same for the same command, which therefore resumes; another for another study or other weights."""
    model = regex.sub(r"\W+", "-", job.study.design.model.rsplit("/")[-1].removesuffix(".gguf")).strip("-")
    inputs = study_key(job.study, job.quick, engine.identity.weights)[:8]
    return f"{model[:40] or 'model'}-{'quick-' if job.quick else ''}{inputs}"


def _manifest(job: Job, engine: Engine) -> Manifest:
    sample = [request for _, request in dry_run(job.study, pairs=1) if request.constraint is None]
    return Manifest(
        id=uuid.uuid4().hex,
        sealed_at=datetime.now(UTC),
        study=job.study,
        source=job.source,
        engine=engine.identity,
        quick=job.quick,
        departures=job.departures,
        sample=engine.render(max(sample, key=lambda request: _opens_with_a_prompt(job, request)).messages),
        blocks=plan_blocks(job.study, engine.identity),
        tryout=job.tryout,
        stage=job.stage,
        fresh=job.fresh,
    )


def _opens_with_a_prompt(job: Job, request: Request) -> bool:
    texts = filter(None, map(job.study.system_message, job.study.all_arms))
    return request.messages[0].content.startswith(tuple(texts))


def _resume(run: Run, job: Job, engine: Engine) -> None:
    sealed = run.manifest
    engine.adopt(sealed.engine)
    changed = ["--quick"] if sealed.quick != job.quick else study_changes(sealed.study, job.study)
    changed += ["--fresh"] if job.fresh and not sealed.fresh else []
    changed += engine_changes(sealed.engine, engine.identity)
    if not changed and not run.finished and (why := asked_otherwise(run)):
        raise BadInput(why, "To start afresh, give a new --name: blocks with unchanged inputs are reused.")
    if changed:
        raise BadInput(
            f"The run {run.name} was sealed with other inputs. Changed since: {'; '.join(changed)}.",
            why_not_resumed(run, job)
            or "Undo that to resume it, or give a new --name: blocks with unchanged inputs are reused.",
        )


def _refuse_thinking(block: Block, rows: list[Row]) -> None:
    thinking = sum(bool(split_thinking(row["text"])[0]) for row in rows)
    if thinking and thinking >= _THINKING_SHARE * len(rows):
        raise RunFailed(
            f"The model thinks although thinking is turned off: it did in {thinking} of {len(rows)} replies "
            f"under the prompt {block.prefix}. Use its instruct variant, turn thinking off in the server, "
            "or take out of the prompt whatever asks for thinking tags."
        )
