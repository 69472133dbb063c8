"""What one command is asked to run: a study, as changed by the command's options and the model's preset."""

from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from lab.common.frozen import Frozen
from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.models.presets import PRESETS, as_path, is_path, public_name
from lab.store.run import Run
from lab.store.tryout import Stage, Tryout
from lab.study.census import Census
from lab.study.subset import quick_subset, with_design
from lab.study.types import Study


def _path_as_text(model: object) -> object:
    return str(Path(model).absolute()) if isinstance(model, PathLike) else model


class Options(Frozen):
    """The options that every command which generates has."""

    name: str | None = None
    quick: bool = False
    fresh: bool = False
    strict: bool = False
    model: Annotated[str, BeforeValidator(_path_as_text)] | None = None
    endpoint: str | None = None
    concurrency: int | None = Field(None, ge=1, le=1024)
    gpu_memory: float | None = Field(None, gt=0)
    verbose: bool = False
    """Whether a download shows its progress."""


@dataclass(frozen=True)
class Job:
    root: Path
    study: Study
    source: str
    """The model: a preset, an absolute path, a hub repository, or a server's name for it."""
    name: str | None
    quick: bool
    departures: tuple[str, ...]
    tryout: Tryout | None = None
    stage: Stage | None = None
    fresh: bool = False

    def run_named(self, default: str) -> Run:
        """The run that this job starts or resumes. A fresh one is never one that has ended."""
        if self.name or not self.fresh:
            return Run(self.root, self.name or default)
        runs = (Run(self.root, f"{default}-fresh-{n}") for n in count(1))
        return next(run for run in runs if not (run.exists and run.ended))


def make_job(root: Path, study: Study, options: Options, any_model: bool = False) -> Job:
    """With `any_model` the design is still to be written, so no choice of model departs from it."""
    design = study.design
    source = options.model or design.model
    if is_path(source) and not options.endpoint:
        source = str(((Path() if options.model else root) / as_path(source)).absolute())
    preset = PRESETS.get(source)
    if options.endpoint:
        from lab.engine.endpoint.engine import served_model

        source = served_model(options.endpoint, source, insist=options.model is not None)
    departures = []
    if public_name(source) != public_name(design.model) and not any_model:
        departures.append(f"The model is {public_name(source)}, and the design names {public_name(design.model)}.")
    run_as = with_design(
        study,
        model=public_name(source),
        verdict=design.verdict or (preset.verdict if preset else "asked"),
        max_tokens=design.max_tokens or (preset and preset.max_tokens) or DEFAULT_MAX_TOKENS,
    )
    if options.quick:
        run_as = quick_subset(run_as)
        whole = Census.of(study.pairs.values()).some(len(study.pairs))
        departures.append(f"A quick run: {len(run_as.pairs)} of {whole}, and 1 of {len(design.seeds)} seeds.")
    return Job(root, run_as, source, options.name, options.quick, tuple(departures), fresh=options.fresh)
