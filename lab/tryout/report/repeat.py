"""The command that repeats a try, and where its sealed prompts came from."""

import shlex
from collections.abc import Iterator
from typing import get_args

from lab.report.parts import Bullets, Line, Paragraph, Part, Quote, listed, name
from lab.report.sections.repeat import command_quote, command_words
from lab.run.format_check import format_failures
from lab.store.run import Run
from lab.store.tryout import PLACEBO, PromptOrigin, Tryout
from lab.study.frame import INSTRUCTION
from lab.tryout.ablation.parts import By, split
from lab.tryout.placebo import placebo_for


def repeat(run: Run, tryout: Tryout) -> Iterator[Part]:
    """A try takes its margins from the whole study, and may take its placebo from an earlier try."""
    yield command_quote(command_words(run, "try", *_files(run, tryout), "--raw", *_options(run, tryout)))
    prefixes = run.manifest.study.prefixes
    anew = {
        "the hypotheses": tryout.version == 1,
        "the margins": run.manifest.quick or bool(tryout.sizing and tryout.sizing.reduced),
        "the plans that parts are judged on": bool(tryout.ablation and tryout.ablation.on_reserve),
        "the placebo": tryout.has_placebo and prefixes[PLACEBO] != placebo_for(prefixes[tryout.prompt]),
    }
    if what := " and ".join(what for what, is_new in anew.items() if is_new):
        label = f"That sets {what} anew. This tests the hypotheses as they were sealed."
        yield Quote(shlex.join(command_words(run, "run")), label)
    if tryout.origins:
        yield Paragraph("The sealed prompts are the texts that were sent. They were taken from:")
        yield Bullets(list(map(_origin, tryout.origins)))


def _files(run: Run, tryout: Tryout) -> list[str]:
    return [f"runs/{run.name}/study/prefixes/{arm}.md" for arm in tryout.as_given]


def _options(run: Run, tryout: Tryout) -> Iterator[str]:
    """The sealed study carries the rest, such as the verdict words and the placement."""
    study, design = run.manifest.study, run.manifest.study.design
    if len(design.voices) > 1:
        yield from ("--voices", ",".join(design.voices))
    if design.instruction == INSTRUCTION:  # a try takes this one in a study for "not set"
        yield from ("--instruction", INSTRUCTION)
    if design.verdict and format_failures(run, [block for block in run.stored_blocks() if block.group == 0]):
        yield from ("--verdict", design.verdict)
    if plan := tryout.ablation:
        by = next((by for by in (None, *get_args(By)) if split(study.prefixes[tryout.prompt], by) == plan.parts), None)
        yield from ("--by", by) if by else ("--ablate",)
        yield from ("--pushback",) if plan.turns else ()
    if tryout.regression_gate:
        yield "--strict"


def _origin(origin: PromptOrigin) -> Line:
    return (
        (name(origin.arm), ": ", name(origin.file) if origin.file else "a pipe"),
        (" at ", name(origin.revision), f" (commit {origin.commit:.12})") if origin.revision else "",
        f", read as {origin.read_as}",
        (", with ", listed(map(name, origin.imports))) if origin.imports else "",
        ".",
    )
