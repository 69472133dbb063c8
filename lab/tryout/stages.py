"""An ablation as a row of ordinary runs: rounds on the selection half, and only then the held-out half.

Each is sealed with the cuts made before it, so the store alone says how far a try has come.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from lab.analysis.table import score
from lab.run.job import Job
from lab.stats.cells import Cells
from lab.stats.comparisons import Comparison
from lab.stats.hypotheses import Effect, Judgement
from lab.store.run import Run
from lab.store.tryout import HELD_OUT, Ablation, Stage, stage_name
from lab.study.census import Census
from lab.study.subset import with_design, with_pairs
from lab.tryout import trimming
from lab.tryout.design import with_arms
from lab.tryout.parts import without


@dataclass(frozen=True)
class Cut:
    part: int
    gain: Comparison
    """On the selection half, where it was the best of several and so is flattered."""


@dataclass(frozen=True)
class AblationResult:
    plan: Ablation
    effects: list[Effect]
    """By part, in order."""
    cuts: list[Cut]
    test: Judgement | None
    """Of the trimmed prompt on the held-out half. None if nothing was cut."""
    trimmed: str | None
    recommended: bool
    runs: list[Run]
    census: Census


def stage_jobs(run: Run) -> Iterator[tuple[str, Job]]:
    """Each step of a try's ablation, if it has one, with a title. Finish a step before asking for the next."""
    if not (ablation := run.manifest.tryout and run.manifest.tryout.ablation):
        return
    cut: tuple[int, ...] = ()
    held_out = _stage(run, HELD_OUT)
    while left := trimming.candidates(ablation, cut):
        this, following = _round(run, len(cut)), _round(run, len(cut) + 1)
        arms = [cut, *((*cut, part) for part in left)]
        yield f"Round {len(cut) + 1}, on the selection half", _job(run, this, ablation, ablation.selection, cut, arms)
        if sealed := next((each for each in (following, held_out) if each.exists), None):
            more = _cut_before(sealed)[len(cut) :][:1]
        else:
            part = trimming.next_cut(Cells.from_table(score(this)), ablation, cut, run.manifest.study.design.alpha)
            more = (part,) if part else ()
        if not more:
            break
        cut += more
    arms = [(), *((part,) for part in trimming.candidates(ablation, ())), cut]
    yield "The held-out half", _job(run, held_out, ablation, ablation.held_out, cut, arms)


def ablation_result(run: Run) -> AblationResult | None:
    """None unless the run is a try with an ablation, and every step of that is finished."""
    ablation, held_out = run.manifest.tryout and run.manifest.tryout.ablation, _stage(run, HELD_OUT)
    if not (ablation and held_out.exists and held_out.finished):
        return None
    cut, alpha = _cut_before(held_out), run.manifest.study.design.alpha
    rounds = [_round(run, done) for done in range(min(len(cut) + 1, ablation.most_cuts))]
    if not all(each.exists and each.finished for each in rounds):
        return None
    tables = [score(each) for each in rounds]
    cells = Cells.from_table(pd.concat([tables[0], score(held_out)]))
    test = trimming.held_out_test(cells, ablation, cut, alpha) if cut else None
    return AblationResult(
        plan=ablation,
        effects=trimming.part_effects(cells, ablation, alpha),
        cuts=[Cut(part, trimming.gain(Cells.from_table(tables[n]), cut[:n], part)) for n, part in enumerate(cut)],
        test=test,
        trimmed=without(ablation.parts, cut) if cut else None,
        recommended=test is not None and test.outcome == "supported" and not run.manifest.quick,
        runs=[*rounds, held_out],
        census=Census.of(run.manifest.study.pairs.values()),
    )


def _stage(run: Run, step: str) -> Run:
    return Run(run.root, stage_name(run.name, run.manifest.id, step))


def _round(run: Run, cuts_made: int) -> Run:
    return _stage(run, f"round-{cuts_made + 1}")


def _cut_before(stage: Run) -> tuple[int, ...]:
    return stage.manifest.stage.cut if stage.manifest.stage else ()


def _job(
    run: Run,
    stage: Run,
    ablation: Ablation,
    pairs: Sequence[str],
    cut: tuple[int, ...],
    arms: Sequence[tuple[int, ...]],
) -> Job:
    manifest = run.manifest
    first_voice = manifest.study.design.voices[:1]
    reviews = with_design(with_pairs(manifest.study, pairs), turns=(), voices=first_voice, reference=False)
    study = with_arms(reviews, {trimming.arm(each): without(ablation.parts, each) for each in arms})
    text = f"# A step of an ablation\n\nThe rules and the result are in the report of `{run.name}`.\n\n"
    study = study.model_copy(update={"hypotheses": (), "text": text})
    return Job(run.root, study, manifest.source, stage.name, manifest.quick, (), stage=Stage(of=run.name, cut=cut))
