"""An ablation as a row of ordinary runs: the subsets on the selection, and only then a trimmed prompt on the rest.

The last is sealed with its cut, so the store alone says how far a try has come.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from lab.analysis.table import score
from lab.run.job import Job
from lab.seal.status import preregistration_status
from lab.stats.cells import Cells
from lab.stats.curve import Curve, measured_curve
from lab.stats.hypotheses import Effect
from lab.store.run import Run
from lab.store.tryout import HELD_OUT, Ablation, Stage, stage_name
from lab.study.census import Census
from lab.study.pair import Pair
from lab.study.reference import setting_of
from lab.study.types import Study
from lab.tryout.ablation import findings, leave_one_out
from lab.tryout.ablation.findings import MOST_PARTS_THAT_BORROW, PartFindings
from lab.tryout.ablation.parts import without
from lab.tryout.ablation.plan import fraction_study, trimming_study


@dataclass(frozen=True)
class Trimming:
    cut: tuple[int, ...]
    text: str
    test: Effect
    """Of the trimmed prompt against the whole one, on the held-out plans."""
    use: int
    """How many tries, this one included, have had replies on those plans."""


@dataclass(frozen=True)
class AblationResult:
    plan: Ablation
    findings: PartFindings
    trimming: Trimming | None
    """None if nothing was cut, or the run is a quick one."""
    recommended: bool
    runs: list[Run]
    census: Census


def stage_jobs(run: Run, reserve: Mapping[str, Pair]) -> Iterator[tuple[str, Job]]:
    """Each step of a try's ablation, if it has one, with a title. Finish a step before asking for the next."""
    if not (plan := run.manifest.tryout and run.manifest.tryout.ablation):
        return
    study, held_out = run.manifest.study, _stage(run, HELD_OUT)
    for n, (stage, fraction) in enumerate(zip(_fractions(run, plan), plan.fractions, strict=True), 1):
        title = f"Subsets of the parts, {n} of {len(plan.fractions)}"
        yield title, _job(run, stage, fraction_study(study, plan, fraction), ())
    if cut := _sealed_cut(held_out) if held_out.exists else _cut(run, _find(run, plan)[0]):
        where = "the reserve" if plan.on_reserve else "the held-out half"
        yield f"The trimmed prompt, on {where}", _job(run, held_out, trimming_study(study, plan, cut, reserve), cut)
    run.mark_ended()


def ablation_result(run: Run) -> AblationResult | None:
    """None unless the run is a try with an ablation, and every step of that is finished."""
    if not (plan := run.manifest.tryout and run.manifest.tryout.ablation):
        return None
    held_out, alpha = _stage(run, HELD_OUT), run.manifest.study.design.alpha
    runs = [*_fractions(run, plan), *([held_out] if held_out.exists or not plan.fractions else [])]
    if not all(each.exists and each.finished for each in runs):
        return None
    cut, test = _sealed_cut(held_out) if held_out.exists else (), None
    if plan.fractions:
        found, curve = _find(run, plan)
        if cut:
            test = findings.trimmed_test(Cells.from_table(score(held_out)), plan, cut, curve, alpha)
        elif _cut(run, found) and not run.ended:
            return None
    else:
        cells = Cells.from_table(pd.concat([score(runs[0]), score(held_out)]))
        found = leave_one_out.find_parts(cells, plan, alpha)
        test = leave_one_out.trimmed_test(cells.only(plan.held_out), plan, cut, alpha) if cut else None
    trimming = Trimming(cut, without(plan.parts, cut), test, _use(held_out)) if test else None
    recommended = bool(test and test.better) and not run.manifest.quick
    return AblationResult(plan, found, trimming, recommended, runs, Census.of(run.manifest.study.pairs.values()))


def _find(run: Run, plan: Ablation) -> tuple[PartFindings, Curve | None]:
    tried, tables = score(run), [score(each) for each in _fractions(run, plan)]
    curve = measured_curve(Cells.from_table(tried))
    if len(plan.parts) <= MOST_PARTS_THAT_BORROW:
        tables.append(tried[(tried["prefix"].map(setting_of) == "neutral") & tried["pair"].isin(plan.selection)])
    return findings.find_parts(Cells.from_table(pd.concat(tables)), plan, curve, run.manifest.study.design.alpha), curve


def _cut(run: Run, found: PartFindings) -> tuple[int, ...]:
    """A quick run recommends nothing, so it leaves the held-out plans unseen."""
    return () if run.manifest.quick else found.cut


def _use(held_out: Run) -> int:
    return preregistration_status(held_out).earlier_attempts + 1


def _stage(run: Run, step: str) -> Run:
    return Run(run.root, stage_name(run.name, run.manifest.id, step))


def _fractions(run: Run, plan: Ablation) -> list[Run]:
    """Of leave-one-out, the first round and whichever followed."""
    rounds = [_stage(run, f"round-{n + 1}") for n in range(len(plan.fractions) or plan.most_cuts)]
    return [each for n, each in enumerate(rounds) if plan.fractions or n == 0 or each.exists]


def _sealed_cut(stage: Run) -> tuple[int, ...]:
    return stage.manifest.stage.cut if stage.manifest.stage else ()


def _job(run: Run, stage: Run, study: Study, cut: tuple[int, ...]) -> Job:
    manifest = run.manifest
    text = f"# A step of an ablation\n\nThe rules and the result are in the report of `{run.name}`.\n\n"
    study = study.model_copy(update={"hypotheses": (), "text": text})
    return Job(run.root, study, manifest.source, stage.name, manifest.quick, (), stage=Stage(of=run.name, cut=cut))
