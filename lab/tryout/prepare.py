"""From what the command asks for to the job that is run: a new one, or the one that was sealed for it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from lab.common.frozen import digest
from lab.common.length import alike_in_length
from lab.conversation.blocks import dry_run
from lab.conversation.keys import study_key
from lab.engine.types import Engine
from lab.errors import BadInput
from lab.run.earlier import not_resumable
from lab.run.job import Job
from lab.store.run import Run, list_runs
from lab.store.tryout import PLACEBO, Ablation, PromptPart, Sizing, Tryout
from lab.study.census import Census
from lab.study.types import NO_PREFIX, Study
from lab.tryout import design, sizing
from lab.tryout.ablation.plan import plan_ablation, steps_at_most
from lab.tryout.placebo import placebo_for
from lab.tryout.prompt_files.read import PromptFile


@dataclass(frozen=True)
class TryRequest:
    job: Job
    """Of the study that lends its pairs and settings, as `--model` and `--quick` have changed it."""
    whole: Study
    """That study before `--quick`."""
    prompts: tuple[PromptFile, ...]
    parts: tuple[PromptPart, ...]
    """Empty without `--ablate`."""
    pushback: bool
    confirm: bool
    strict: bool
    hours: float | None

    def ablation(self, study: Study) -> Ablation | None:
        return plan_ablation(study, self.parts, self.pushback) if self.parts else None

    def steps(self, study: Study) -> list[Study]:
        return steps_at_most(study, self.ablation(study), self.job.quick)

    @property
    def old(self) -> PromptFile | None:
        return self.prompts[0] if len(self.prompts) == 2 else None

    @property
    def tried(self) -> dict[str, str]:
        """By arm, the text of the one prompt, of the new one, or of each that is ranked."""
        return {each.arm: each.text for each in self.prompts if each is not self.old}


def prepare(request: TryRequest, engine: Engine, say: Callable[[str], None]) -> Job:
    return _job(request, engine.identity.weights, engine, say)


def draft(request: TryRequest, weights: str) -> Job:
    """The job as far as it is known without the model. `--hours` sizes it only as it has sized an earlier try."""
    return _job(replace(request, job=replace(request.job, name=None)), weights, None, lambda _: None)


def _job(request: TryRequest, weights: str, engine: Engine | None, say: Callable[[str], None]) -> Job:
    job, old, tried = request.job, request.old, request.tried
    (prompt, *others), gate = tried, request.strict and old is not None
    # A size that fits the hours for one prompt does not for several.
    kind = len(tried) if others else bool(old)
    ablates = "pushback" if request.pushback else bool(request.parts)
    setting = study_key(job.study, job.quick, weights, request.hours, kind, ablates)
    asked = digest(
        setting,
        [(each.arm, each.text) for each in request.prompts],
        [(part.heading, part.lead_in + part.body) for part in request.parts],
        gate,
    )
    title = f"{len(tried)}-prompts" if others else prompt
    run = job.run_named(f"{title}-{'quick-' if job.quick else ''}{asked[:8]}")
    if run.exists:
        return _sealed(run, asked, job)

    tryout = Tryout(
        request=asked,
        setting=setting,
        prompt=prompt,
        others=tuple(others),
        against=old.arm if old else NO_PREFIX,
        regression_gate=gate,
        half="reserve" if request.confirm else "working" if job.study.reserve else None,
        origins=tuple(each.origin for each in request.prompts),
    )
    controls: dict[str, str | None] = {old.arm: old.text} if old else {NO_PREFIX: None}
    if tryout.has_placebo:
        controls[PLACEBO] = _placebo(job, tried[prompt], setting)
        tryout = tryout.model_copy(update={"picked_from": _picked_from(job, tried[prompt])})
    study, departures = design.with_arms(job.study, {**controls, **tried}), job.departures
    kept = _earlier_sizing(request, setting, say) if request.hours else None
    if request.hours and engine and not kept:
        kept = _new_sizing(request, request.hours, study, engine, say)
    if kept:
        tryout, before, study = tryout.model_copy(update={"sizing": kept}), study, sizing.sized(study, kept)
        departures += _shrunk(before, kept)
    tryout = tryout.model_copy(update={"ablation": request.ablation(study)})
    text = design.prose(tryout, Census.of(study.pairs.values()))
    stated = {"hypotheses": design.hypotheses_for(request.whole, tryout), "text": text}
    return replace(job, study=study.model_copy(update=stated), name=run.name, departures=departures, tryout=tryout)


def _sealed(run: Run, asked: str, job: Job) -> Job:
    manifest = run.manifest
    if manifest.tryout is None or manifest.tryout.request != asked:
        if manifest.tryout and manifest.version == 1:
            raise BadInput(f"{not_resumable(run)} Give a new --name, or none.")
        raise BadInput(
            f"The run {run.name} was sealed with another prompt, model, study or option.",
            "Undo that to resume it, or give a new --name or none: replies with unchanged inputs are reused.",
        )
    return replace(job, study=manifest.study, name=run.name, departures=manifest.departures, tryout=manifest.tryout)


def _earlier_tries(job: Job) -> Iterator[tuple[Tryout, Study]]:
    """The latest first. A damaged one only means that less is reused."""
    for run in reversed(list_runs(job.root)):
        with suppress(BadInput):
            if run.manifest.tryout:
                yield run.manifest.tryout, run.manifest.study


def _placebo(job: Job, text: str, setting: str) -> str:
    """An earlier try's, while it still matches, so that a small edit does not cost the placebo's replies again."""
    fitting = None
    for tryout, study in _earlier_tries(job):
        if tryout.has_placebo and alike_in_length(placebo := study.prefixes[PLACEBO], text):
            if tryout.setting == setting:
                return placebo
            fitting = fitting or placebo
    return fitting or placebo_for(text)


def _picked_from(job: Job, text: str) -> int:
    """Its replies would be reused, so trying the winner of a ranking alone would only take away the correction."""
    return max(
        (
            len(tryout.candidates)
            for tryout, study in _earlier_tries(job)
            if tryout.others and text in study.prefixes.values() and study.design.model == job.study.design.model
            if any(pair == job.study.pairs.get(name) for name, pair in study.pairs.items())
        ),
        default=0,
    )


def _earlier_sizing(request: TryRequest, setting: str, say: Callable[[str], None]) -> Sizing | None:
    """A new measurement could give another size, and replies are reused only between runs of one size."""
    for tryout, study in _earlier_tries(request.job):
        parts = len(tryout.ablation.parts) if tryout.ablation else 0
        then = sum(len(study.prefixes[arm]) for arm in tryout.candidates)
        no_longer = sum(map(len, request.tried.values())) <= 2 * then + 1000
        if tryout.setting == setting and no_longer and len(request.parts) <= parts:
            say("Keeping the size of an earlier try with these hours, so that its replies can be reused.")
            return tryout.sizing
    return None


def _new_sizing(request: TryRequest, hours: float, study: Study, engine: Engine, say: Callable[[str], None]) -> Sizing:
    request.ablation(study)  # so that it is refused before the wait, if at all
    engine.check(dry_run(study))
    engine.start()
    say("Measuring the model's speed, which takes up to a few minutes.")
    longest = max(request.tried, key=lambda arm: len(study.prefixes[arm]))
    return sizing.fit(study, request.steps, hours, sizing.measure_pace(study, longest, engine, hours))


def _shrunk(study: Study, kept: Sizing) -> tuple[str, ...]:
    counts = {
        "seeds": (kept.seeds, len(study.design.seeds)),
        "voices": (kept.voices, len(study.design.voices)),
        Census.of(study.pairs.values()).nouns: (kept.pairs, len(study.pairs)),
    }
    fewer = [f"{now} of {before} {what}" for what, (now, before) in counts.items() if now < before]
    return (f"Sized for --hours {kept.hours:g} before sealing: {', '.join(fewer)}.",) if fewer else ()
