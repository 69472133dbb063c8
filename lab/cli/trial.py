"""`lab try`."""

import math
import os
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lab.cli.console import say
from lab.cli.options import run_options
from lab.errors import BadInput

if TYPE_CHECKING:
    from lab.engine.types import Engine
    from lab.run.job import Job
    from lab.store.run import Run
    from lab.trial.parts import By


@click.command("try")
@click.argument("paths", metavar="[OLD.md] PROMPT.md", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--ablate", is_flag=True, help="Also find which parts of the prompt matter, and propose a trimmed one.")
@click.option(
    "--by",
    type=click.Choice(("section", "paragraph", "line")),
    help="What a part is; implies --ablate.  [default: at most six, by the prompt's structure]",
)
@click.option("--hours", type=click.FloatRange(0, 10_000, min_open=True), metavar="H", help="Size the try to fit.")
@click.option("--voices", metavar="A,B", help="How the user speaks, such as clean,profane.  [default: clean]")
@click.option(
    "--verdict",
    type=click.Choice(("parsed", "forced")),
    help="For replies that do not end on SHIP or HOLD: count them as wrong, or have the model choose afterwards.",
)
@click.option(
    "--study",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Use this study's pairs and settings, and write there.  [default: the starter's, and a folder of the lab's]",
)
@run_options
def try_(
    paths: tuple[Path, ...],
    ablate: bool,
    by: "By | None",
    hours: float | None,
    voices: str | None,
    verdict: str | None,
    root: Path | None,
    name: str | None,
    quick: bool,
    strict: bool,
    **engine_settings: Any,
) -> None:
    """Test your own system prompt, with no study to write.

    One prompt is compared with no prompt at all, on the model's own curve. Of two, the second is compared with the
    first; with --strict that is a regression gate. Your files are never changed.
    """
    from lab.cli import trial_output
    from lab.run import engines
    from lab.run.job import Options, make_job
    from lab.study.subset import with_design
    from lab.trial.design import base_study
    from lab.trial.home import tries_folder
    from lab.trial.prepare import Request, prepare
    from lab.trial.prompts import parts_of, read_prompts

    if hours is not None and math.isnan(hours):
        raise BadInput("--hours takes a number, such as 8.")
    prompts, options = read_prompts(paths), Options(**engine_settings)
    parts = parts_of(prompts[-1], by) if ablate or by else ()
    if len(prompts) == 2 and prompts[0].text == prompts[1].text:
        same = f"{paths[0]} and {paths[1]} are the same prompt"
        if parts:
            raise BadInput(f"{same}. Give one of them to --ablate.")
        say(f"{same}, so the new one is no worse. Nothing was run.")
        return
    whole = base_study(root, (voices or "").replace(",", " ").split())
    if verdict:
        whole = with_design(whole, verdict=verdict)
    base = make_job(root or tries_folder(), whole, options, name, quick, any_model=True)
    trial_output.print_start(base.root, root is None, prompts[-1], parts)
    with closing(engines.open_engine(base.source, whole.design.sampling, options)) as engine:
        job = prepare(Request(base, whole, prompts, parts, strict, hours), engine, say)
        trial_output.print_plan(job)
        run = _generate(job, engine, stop_at_a_fight=verdict is None)
    trial_output.finish(run, strict)


def _generate(job: "Job", engine: "Engine", stop_at_a_fight: bool) -> "Run":
    from lab.cli.trial_progress import StepProgress, TryProgress
    from lab.run.runner import execute
    from lab.trial.stages import stage_jobs

    with TryProgress(stop_at_a_fight) as bar:
        run = execute(job, engine, bar)
    try:
        for title, step in stage_jobs(run):
            with StepProgress(title) as step_bar:
                execute(step, engine, step_bar)
    finally:
        now = time.time_ns()
        os.utime(run.folder / "run.json", ns=(now, now))  # so that the try, not its last step, is the latest run
    return run
