"""`lab pull` and `lab doctor`."""

import shlex
from pathlib import Path

import click

from lab.cli.options import gpu_memory_option, study_option
from lab.errors import BadInput
from lab.models.presets import PRESETS
from lab.terminal.console import say, table, warn

_GIB = 2**30


@click.command()
@click.argument("model", required=False)
@study_option
def pull(model: str | None, root: Path) -> None:
    """Download or convert MODEL (by default the study's), and print the path of its GGUF last.

    MODEL is a preset (30b, 4b, small, tiny), a .gguf path, or a hub repo with :file or :quant.
    """
    from lab.engine.gpu_check import require_gpu_in_use
    from lab.models import pull as pulling

    model = model or _model_of_study(root)
    if model is None:
        raise BadInput(f"{root}: holds no study to take a model from. Name one, as in `lab pull tiny`.")
    path = pulling.find(model)
    if path is None:
        require_gpu_in_use()
        warn(f"Fetching {model}.")
        path = pulling.pull(model, verbose=True)
    say(str(path.absolute()))


@click.command()
@click.option("--model", metavar="M", help="Show the batch settings that it would get.  [default: the study's]")
@gpu_memory_option
@study_option
def doctor(model: str | None, gpu_memory: float | None, root: Path) -> None:
    """Say whether llama.cpp sees the GPU, what fits, and what would fix it. Nothing is downloaded."""
    from lab.engine.gpu_check import require_gpu_in_use
    from lab.models.pull import find

    require_gpu_in_use()
    room = _print_devices(gpu_memory)
    say("")
    table(
        ("preset", "needs about", "fits", "downloaded"),
        (
            (name, f"{preset.needs_gib:g} GiB", _yes_no(preset.needs_gib <= room), _yes_no(find(name) is not None))
            for name, preset in PRESETS.items()
        ),
    )
    if model := model or _model_of_study(root):
        say("")
        _print_fit(model, find(model), gpu_memory)


def _model_of_study(root: Path) -> str | None:
    from lab.run.job import Options, make_job
    from lab.study.load import PREREGISTRATION, load_study

    if not root.is_dir():
        raise BadInput(f"{root}: there is no such folder. Give the study's folder with --study.")
    return make_job(root, load_study(root), Options()).source if (root / PREREGISTRATION).exists() else None


def _print_devices(gpu_memory: float | None) -> float:
    """Returns the GiB that a model may use."""
    from lab.engine.local.fit import find_device
    from lab.engine.local.native import devices

    gpus = devices.gpus()
    if not gpus:
        cpu = find_device(None)
        say(f"llama.cpp sees no GPU, and will run on the CPU: {cpu.name}, in up to {cpu.memory / _GIB:.1f} GiB.")
        if gpu_memory:
            say("--gpu-memory has no effect without a GPU.")
        return cpu.memory / _GIB
    for gpu in gpus:
        say(f"llama.cpp sees a GPU: {gpu.name}, {gpu.free / _GIB:.1f} of {gpu.total / _GIB:.1f} GiB free.")
    free = sum(gpu.free for gpu in gpus) / _GIB
    if gpu_memory and gpu_memory < free:
        say(f"--gpu-memory allows {gpu_memory:g} GiB.")
        return gpu_memory
    return free


def _print_fit(model: str, path: Path | None, gpu_memory: float | None) -> None:
    if path is None:
        say(f"{model} is not downloaded. After `lab pull {shlex.quote(model)}`, its batch settings are shown here.")
        return
    from lab.engine.local.fit import describe_fit

    say(f"{path.name}:", *(f"  {line}" for line in describe_fit(path, gpu_memory)))


def _yes_no(answer: bool) -> str:
    return "yes" if answer else "no"
