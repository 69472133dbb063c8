"""A try from its files to its last stored reply."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from lab.conversation.blocks import Block
from lab.engine.outlook import Outlook
from lab.errors import BadInput, RunFailed, SamePrompt
from lab.run import engines
from lab.run.forecast import RunForecast, earlier_runs, forecast, pace_key
from lab.run.format_check import describe, format_failures
from lab.run.job import Job, Options, make_job
from lab.run.night import Night
from lab.run.runner import execute
from lab.run.watcher import Watcher
from lab.store.find import tries_folder
from lab.store.run import Run
from lab.store.tryout import PromptPart
from lab.study.types import Study
from lab.tryout.ablation.parts import By, parts_of
from lab.tryout.ablation.plan import steps_at_most
from lab.tryout.ablation.stages import stage_jobs
from lab.tryout.conventions import Conventions
from lab.tryout.design import base_study
from lab.tryout.prepare import TryRequest, draft, prepare
from lab.tryout.prompt_files.read import PromptFile, read_candidates, read_prompts
from lab.tryout.sizing import MOST_HOURS

MOST_CANDIDATES = 10
_WAYS_ON = (
    "Stopped, since the rest of the run would measure little else. To go on with your file as it is, add one of:",
    "  --verdict forced   after each such reply, even one that is cut off, the model is made to choose a verdict",
    "  --verdict {now:8} carry on from here; such replies never count as right",
)


class TryOptions(Options, Conventions):
    paths: tuple[Path, ...] = Field(min_length=1)
    """The prompt, after the old one if there is one; or three or more to rank."""
    base: str | None = None
    """The git revision that has the old prompt."""
    raw: bool = False
    study: Path | None = None
    ablate: bool = False
    by: By | None = None
    pushback: bool = False
    confirm: bool = False
    hours: float | None = Field(None, gt=0, le=MOST_HOURS)
    voices: tuple[str, ...] = ()

    @property
    def ranks(self) -> bool:
        return len(self.paths) > 2

    @property
    def ablates(self) -> bool:
        return bool(self.ablate or self.by or self.pushback)


class TryWatcher:
    """Whoever is told how a try goes. This one shows nothing."""

    def read(self, prompts: Sequence[PromptFile]) -> None:
        """Their texts are taken, and may yet prove to be the same."""

    def start(self, root: Path, on_starter: bool, prompt: PromptFile, parts: Sequence[PromptPart]) -> None:
        """The files are read, and the model is about to be opened."""

    def note(self, text: str) -> None:
        """Something that takes time, or that changes the try's size."""

    def planned(self, job: Job) -> None:
        """The try is about to be sealed or resumed."""

    def watch(self, step: str | None = None) -> Watcher:
        """For the try's own run, or for the step of its ablation that has this title."""
        return Watcher()


def forecast_of_try(options: TryOptions, watcher: TryWatcher) -> RunForecast:
    """A dry run, which fetches and writes nothing."""
    request = _request(options, watcher)
    job, found = _forecast(request, options, engines.outlook_for(request.job.source, options))
    watcher.planned(job)
    return found


def run_try(options: TryOptions, watcher: TryWatcher, night: Night) -> Run:
    request = _request(options, watcher)
    base, whole = request.job, request.whole
    outlook = night.patiently(lambda: engines.outlook_for(base.source, options))
    night.countdown.pace_key = pace_key(base, options, outlook)
    if options.verbose:
        watcher.note(str(_forecast(request, options, outlook)[1]))
    with closing(night.patiently(lambda: engines.open_engine(base.source, whole.design.sampling, options))) as engine:
        job = prepare(request, engine, watcher.note)
        watcher.planned(job)
        night.countdown.to_come = _steps(job)
        with watcher.watch() as of_the_run:
            run = execute(job, engine, of_the_run, None if options.verdict else _stop_at_a_format_failure, night)
        for title, step in stage_jobs(run, whole.reserve):
            night.countdown.to_come = night.countdown.to_come[1:]
            with watcher.watch(title) as of_the_step:
                if execute(replace(step, fresh=run.manifest.fresh), engine, of_the_step, night=night).root != run.root:
                    raise RunFailed("The study was moved. Nothing is lost: resume with its new place as --study.")
    return run


def _request(options: TryOptions, watcher: TryWatcher) -> TryRequest:
    if options.confirm and (options.ranks or options.ablates or options.quick):
        raise BadInput(
            "--confirm tests the one prompt that you have settled on, in full. Ranking, --ablate and --quick would "
            "use up the reserve, so do those without it."
        )
    prompts = _candidates(options) if options.ranks else read_prompts(options.paths, options.base, options.raw)
    watcher.read(prompts)
    parts = parts_of(prompts[-1], options.by) if options.ablates else ()
    if len(prompts) == 2:
        _check_the_change(*prompts, ablate=bool(parts), note=watcher.note)
    whole = options.applied_to(base_study(options.study, options.voices, options.confirm))
    base = make_job(options.study or tries_folder(), whole, options, any_model=True)
    watcher.start(base.root, options.study is None, prompts[-1], parts)
    return TryRequest(base, whole, prompts, parts, options.pushback, options.confirm, options.strict, options.hours)


def _forecast(request: TryRequest, options: TryOptions, outlook: Outlook | None) -> tuple[Job, RunForecast]:
    earlier = earlier_runs(request.job, outlook)
    job = draft(request, earlier[0].manifest.engine.weights if earlier else "")
    found = forecast(replace(job, name=options.name), _steps(job), options, outlook, earlier)
    if options.hours and not (job.tryout and job.tryout.sizing):
        later = f"That is the whole try. --hours {options.hours:g} measures the model's speed, and cuts it to fit."
        found = replace(found, lines=(*found.lines, later))
    return job, found


def _steps(job: Job) -> list[Study]:
    return steps_at_most(job.study, job.tryout.ablation if job.tryout else None, job.quick)


def _candidates(options: TryOptions) -> tuple[PromptFile, ...]:
    given = f"{len(options.paths):,} were given"
    if len(options.paths) > MOST_CANDIDATES:
        raise BadInput(
            f"A try ranks at most {MOST_CANDIDATES} prompts, and {given}.",
            "Rank them in groups, and then the best of each: no prompt's replies are generated twice.",
        )
    if options.base is not None:
        raise BadInput(f"--base compares one prompt with its past, and {given}. Give one, or leave --base out.")
    if options.ablates:
        raise BadInput(f"--ablate and --by divide one prompt, and {given}. Rank them first, then ablate one.")
    prompts = read_candidates(options.paths, options.raw)
    if len({prompt.arm for prompt in prompts}) == 1:
        raise BadInput(f"All {len(prompts)} files give the same text, so there is nothing to rank. Try one of them.")
    return prompts


def _check_the_change(old: PromptFile, new: PromptFile, ablate: bool, note: Callable[[str], None]) -> None:
    """Equal texts pass the gate, unless the change may lie where the try cannot see it."""
    both, unseen = f"{old.label} and {new.label}", None
    if old.untried and new.untried and old.untried != new.untried:
        unseen = f"{both} differ in other messages or settings, which a try does not send."
    elif old.label != new.label and (shared := [name for name in new.import_labels if name in old.import_labels]):
        unseen = f"{both} both import {', '.join(shared)} as it is now. To try a change there, use --base."
    if old.text != new.text:
        if unseen:
            note(unseen)
        return
    if unseen:
        raise BadInput(unseen, "They give the same text, so the lab cannot tell which is worse. Nothing was run.")
    if ablate:
        raise BadInput(f"{both} are the same prompt. Give one of them to --ablate.")
    raise SamePrompt(f"{both} are the same prompt, so the new one is no worse. Nothing was run.")


def _stop_at_a_format_failure(run: Run, first_group: Sequence[Block]) -> None:
    if failures := format_failures(run, first_group):
        design = run.manifest.study.design
        raise BadInput(*describe(failures, design.max_tokens), *(way.format(now=design.verdict) for way in _WAYS_ON))
