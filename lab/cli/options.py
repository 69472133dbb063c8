"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

import lab
from lab.terminal.console import warn

F = TypeVar("F", bound=Callable[..., Any])

_study = partial(click.option, "--study", "root", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
study_option = _study(default=".", help="The study's folder.  [default: .]")
stored_study_option = _study(help="The study's folder.  [default: . and the folder of `lab try`]")
strict_option = click.option("--strict", is_flag=True, help="Exit 3 unless every hypothesis is supported.")


def apply_strict(results: "lab.Results", strict: bool) -> None:
    if strict and (late := results.check()):
        warn(f"--strict is met, but these were not sealed before their data, and are exploratory: {', '.join(late)}.")


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


gpu_memory_option = click.option(
    "--gpu-memory",
    type=click.FloatRange(min=0, min_open=True),
    metavar="GIB",
    help="Use at most this much GPU memory.  [default: what is free]",
)

engine_options = _together(
    click.option(
        "--model",
        metavar="M",
        help="A preset (30b, 4b, small, tiny), a .gguf path, a hub repo with :file or :quant, or the server's model.",
    ),
    click.option(
        "--endpoint",
        metavar="URL",
        help="Use an OpenAI-compatible server instead of llama.cpp in process. Its key is read from LAB_API_KEY.",
    ),
    click.option("--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Requests in flight at --endpoint."),
    gpu_memory_option,
)
"""These fill the fields of `lab.run.job.Options`."""

run_options = _together(
    click.option("--name", metavar="N", help="The run's name.  [default: from the model and the inputs]"),
    click.option("--quick", is_flag=True, help="A quick run on 24 plans and one seed; never complete or confirmatory."),
    click.option("--fresh", is_flag=True, help="Start a new run, and reuse no replies from other runs."),
    click.option("--dry-run", is_flag=True, help="Say the model's size, its fit and the time, and stop there."),
    strict_option,
    engine_options,
)
