"""The command that repeats a run, from the sealed copy of its materials."""

import shlex
from collections.abc import Iterator
from typing import get_args

from lab.models.presets import is_path
from lab.report.parts import Heading, Paragraph, Part, Quote, name
from lab.store.run import Run
from lab.store.trial import PLACEBO, Trial
from lab.trial.parts import By, split
from lab.trial.placebo import placebo_for

NO_EXACT_REPLAY = "Exact replay is not promised: a server may give other replies to the same seeds."
_BLANKS = {"FOLDER/": " FOLDER is where the model’s file is.", "--endpoint URL": " URL is the server’s address."}


def repeat(run: Run) -> Iterator[Part]:
    command, trial = repeat_command(run), run.manifest.trial
    filled = "".join(meaning for blank, meaning in _BLANKS.items() if blank in command)
    yield Heading("To repeat the run")
    yield Quote(command, f"In the folder that holds runs/, from the sealed copy of the materials.{filled}")
    if trial and (anew := _set_anew(run, trial)):
        yield Quote(_command(run, "run"), f"That sets {anew} anew. This tests the hypotheses as they were sealed.")
    if run.manifest.engine.exact:
        replay = name(f"lab replay {run.name}")
        yield Paragraph((replay, " generates part of it again, and says whether it is identical on this device."))
    else:
        yield Paragraph(NO_EXACT_REPLAY)


def repeat_command(run: Run) -> str:
    """Words in capitals stand for what is private to one machine."""
    trial = run.manifest.trial
    if trial is None:
        return _command(run, "run")
    arms = (trial.against, trial.prompt) if trial.is_update else (trial.prompt,)
    words = [f"runs/{run.name}/study/prefixes/{arm}.md" for arm in arms]
    if len(voices := run.manifest.study.design.voices) > 1:
        words += ["--voices", ",".join(voices)]
    if ablation := trial.ablation:
        text = run.manifest.study.prefixes[trial.prompt]
        by = next((by for by in (None, *get_args(By)) if split(text, by) == ablation.parts), None)
        words += ["--by", by] if by else ["--ablate"]
    return _command(run, "try", *words, *["--strict"] * trial.gate)


def _command(run: Run, *start: str) -> str:
    manifest = run.manifest
    on_server = manifest.engine.engine == "endpoint"
    words = ["lab", *start, "--study", f"runs/{run.name}/study"]
    if is_path(manifest.source):
        words += ["--model", f"{'' if on_server else './'}FOLDER/{manifest.study.design.model}"]
    return shlex.join([*words, *["--endpoint", "URL"] * on_server, *["--quick"] * manifest.quick])


def _set_anew(run: Run, trial: Trial) -> str:
    """A try takes its margins from the whole study, and may take its placebo from an earlier try."""
    prefixes = run.manifest.study.prefixes
    subset = run.manifest.quick or bool(trial.sizing and trial.sizing.reduced)
    borrowed = not trial.is_update and prefixes[PLACEBO] != placebo_for(prefixes[trial.prompt])
    return " and ".join(["the margins"] * subset + ["the placebo"] * borrowed)
