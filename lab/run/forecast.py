"""What can be said of a job before anything is fetched or written: the model, and the time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lab.common.durations import duration
from lab.common.frozen import digest
from lab.common.plurals import count
from lab.conversation.blocks import plan_blocks, size_of
from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.engine.outlook import Outlook
from lab.engine.types import Identity
from lab.errors import BadInput
from lab.run.job import Job, Options
from lab.run.timing.pace import Pace, kept_pace
from lab.run.timing.work import BlockShape, Lengths, Shapes
from lab.store.run import Run, list_runs
from lab.study.types import Study

_ANY_BLOCK_SIZE = 256
"""A rough speed has no cost for a step, so the size of blocks only says how often a prompt is read."""


@dataclass(frozen=True)
class RunForecast:
    """Printed, it is what `--dry-run` says."""

    size: int | None
    """The model's bytes. None on a server, as is `fit`."""
    to_fetch: int
    fit: str | None
    replies: int
    """The most that are still to be generated."""
    stored: int
    """Those that are expected to be kept or reused instead."""
    seconds: float | None
    measured: bool
    """Whether `seconds` rests on an earlier run of this model here."""
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.lines)


def pace_key(job: Job, options: Options, outlook: Outlook | None) -> str:
    """A server is known only by its model's name, since its address is never stored."""
    return outlook.key if outlook else digest(job.source, options.concurrency)[:32]


def earlier_runs(job: Job, outlook: Outlook | None) -> list[Run]:
    """Those on this model and device, the latest first."""

    def alike() -> Iterator[Run]:
        for run in reversed(list_runs(job.root)):
            with suppress(BadInput):
                source, engine = run.manifest.source, run.manifest.engine
                if source == job.source and engine.sampling == job.study.design.sampling and _is_here(engine, outlook):
                    yield run

    return list(alike())


def forecast(
    job: Job, to_come: Sequence[Study], options: Options, outlook: Outlook | None, earlier: Sequence[Run]
) -> RunForecast:
    studies, design = [job.study, *to_come], job.study.design
    lacking = [_lacking(job, study, earlier) for study in studies]
    sizes = [size_of(study).replies for study in studies]
    replies = sum(
        n if left is None else sum(each.replies for each in left) for n, left in zip(sizes, lacking, strict=True)
    )
    lines = list(outlook.lines if outlook else [f"{design.model} is on a server, so nothing is downloaded or loaded."])
    if stored := sum(sizes) - replies:
        lines.append(
            f"{stored:,} of {sum(sizes):,} replies are stored already, and serve if the "
            f"{'engine' if outlook else 'server'} is as it was for {earlier[0].name}."
        )
    pace, took, basis = _pace(job, options, outlook) if replies else (None, "", "")
    seconds = sum(map(pace.seconds, studies, lacking)) if pace else None if replies else 0.0
    if pace and seconds:
        usual = pace.lengths.within(design.max_tokens or DEFAULT_MAX_TOKENS).review
        lines.append(
            f"{'Up to ' if to_come else ''}{count(replies, 'reply', 'replies')} will take {took} {duration(seconds)}"
            f"{', after the download' if outlook and outlook.to_fetch else ''}. {basis}, and reviews of "
            f"{count(round(usual), 'token')}."
        )
    elif replies:
        lines.append(f"No speed is known for it yet, so the time for {replies:,} replies comes once they have begun.")
    size, to_fetch, fit = (outlook.size, outlook.to_fetch, outlook.fit) if outlook else (None, 0, None)
    return RunForecast(size, to_fetch, fit, replies, stored, seconds, bool(pace and pace.measured), tuple(lines))


def _is_here(engine: Identity, outlook: Outlook | None) -> bool:
    if engine.engine != "llama.cpp":
        return outlook is None or engine.device == outlook.device
    if outlook is None:
        return False
    from lab.engine.local.settings import LIBRARY

    return (engine.device, engine.library) == (outlook.device, LIBRARY)


def _pace(job: Job, options: Options, outlook: Outlook | None) -> tuple[Pace | None, str, str]:
    """With the word for a time that is made from it, and what it rests on."""
    if pace := kept_pace(pace_key(job, options, outlook)):
        where = "on this device" if outlook else "on a server with this model"
        return pace, "about", f"That rests on the speed that was measured {where} on {pace.measured}"
    if not (speed := outlook and outlook.speed):
        return None, "", ""
    costs = 1 / speed.prompt, 1 / speed.generated, 0, 0
    pace = Pace(costs=costs, lengths=Lengths.assumed(job.study), batch=None, block_size=_ANY_BLOCK_SIZE)
    return pace, "at least" if speed.at_best else "about", f"That is a rough figure, from {speed.basis}"


def _lacking(job: Job, study: Study, earlier: Sequence[Run]) -> list[BlockShape] | None:
    """None where no block's key can be known. Keys need the engine's identity, so an earlier run lends its own."""
    if job.fresh:
        earlier = [run for run in earlier if run.manifest.fresh and not run.ended and job.name in (None, run.name)]
    if not earlier:
        return None
    lender = next((run for run in earlier if run.name == job.name), earlier[0]).manifest
    blocks = lender.blocks if lender.study == study else plan_blocks(study, lender.engine)
    shares = (lender.engine.exact or lender.engine.probes) and not job.fresh
    keys = {key for run in earlier if shares or run.manifest.blocks == blocks for key in run.stored_keys()}
    shapes = Shapes(study)
    return [shapes.of(block.prefix, block.pairs) for block in blocks if block.key not in keys]
