"""All that a try adds to its report."""

import shlex
from collections.abc import Iterator
from typing import get_args

from lab.report.addition import Addition, Finding
from lab.report.parts import Part, Quote, strong
from lab.report.sections.repeat import command_quote, command_words
from lab.store.run import Run
from lab.store.tryout import PLACEBO, Tryout
from lab.tryout.outcome import TryOutcome
from lab.tryout.parts import By, split
from lab.tryout.placebo import placebo_for
from lab.tryout.report import ablation, answer, sections

_STOPPED = strong("This try stopped before the end of its ablation."), " The same command resumes it."


def addition(outcome: TryOutcome) -> Addition:
    analysis, found = outcome.analysis, outcome.ablation
    # Only a prompt that passed is written, so that nobody adopts one that failed for its file's name.
    trimmed = f"{found.trimmed}\n" if found and found.recommended else None
    return Addition(
        finding=Finding(answer.headline(outcome), tuple(answer.details(outcome))),
        caveats=[_STOPPED] if analysis.rules.more_to_come and not analysis.partial else [],
        sections={"catches": [sections.false_holds(outcome), sections.prompt_parts(outcome)]},
        repeat=list(_repeat(analysis.run, outcome.tryout)),
        summary={"gate": outcome.gate, "ablation": ablation.summary_of(found) if found else None},
        files={ablation.TRIMMED: trimmed},
    )


def repeat_words(run: Run, tryout: Tryout) -> list[str]:
    design = run.manifest.study.design
    arms = (tryout.against, tryout.prompt) if tryout.is_update else (tryout.prompt,)
    words = [f"runs/{run.name}/study/prefixes/{arm}.md" for arm in arms]
    if len(design.voices) > 1:
        words += ["--voices", ",".join(design.voices)]
    if plan := tryout.ablation:
        text = run.manifest.study.prefixes[tryout.prompt]
        by = next((by for by in (None, *get_args(By)) if split(text, by) == plan.parts), None)
        words += ["--by", by] if by else ["--ablate"]
    if tryout.regression_gate:
        words.append("--strict")
    return command_words(run, "try", *words)


def _repeat(run: Run, tryout: Tryout) -> Iterator[Part]:
    """A try takes its margins from the whole study, and may take its placebo from an earlier try."""
    yield command_quote(repeat_words(run, tryout))
    prefixes = run.manifest.study.prefixes
    anew = {
        "the hypotheses": tryout.version == 1,
        "the margins": run.manifest.quick or bool(tryout.sizing and tryout.sizing.reduced),
        "the placebo": not tryout.is_update and prefixes[PLACEBO] != placebo_for(prefixes[tryout.prompt]),
    }
    if listed := " and ".join(what for what, is_new in anew.items() if is_new):
        label = f"That sets {listed} anew. This tests the hypotheses as they were sealed."
        yield Quote(shlex.join(command_words(run, "run")), label)
