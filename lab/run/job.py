"""What one command is asked to run: a study, as changed by the command's options and the model's preset."""

from dataclasses import dataclass
from pathlib import Path

from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.models.presets import PRESETS, as_path, is_path, public_name
from lab.store.trial import Stage, Trial
from lab.study.subset import quick_subset, with_design
from lab.study.types import Study


@dataclass(frozen=True)
class Options:
    """The options that every command which generates has."""

    model: str | None = None
    endpoint: str | None = None
    concurrency: int | None = None
    gpu_memory: float | None = None


@dataclass(frozen=True)
class Job:
    root: Path
    study: Study
    source: str
    """The model: a preset, an absolute path, a hub repository, or a server's name for it."""
    name: str | None
    quick: bool
    departures: tuple[str, ...]
    trial: Trial | None = None
    stage: Stage | None = None


def make_job(
    root: Path, study: Study, options: Options, name: str | None = None, quick: bool = False, any_model: bool = False
) -> Job:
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
        verdict=design.verdict or (preset.verdict if preset else "parsed"),
        max_tokens=design.max_tokens or (preset and preset.max_tokens) or DEFAULT_MAX_TOKENS,
    )
    if quick:
        run_as = quick_subset(run_as)
        departures.append(
            f"A quick run: {len(run_as.pairs)} of {len(study.pairs)} pairs, and 1 of {len(design.seeds)} seeds."
        )
    return Job(root, run_as, source, name, quick, tuple(departures))
