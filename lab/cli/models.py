"""`lab pull` and `lab doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lab.cli.options import gpu_memory_option, study_option
from lab.errors import BadInput
from lab.models.presets import PRESETS
from lab.terminal.console import say, table, warn

if TYPE_CHECKING:
    from lab.engine.local.device import Device

_GIB = 2**30
_FITS = {"gpu": "yes", "cpu": "yes", "partly": "partly on the CPU", None: "no"}


@click.command()
@click.argument("model", required=False)
@study_option
def pull(model: str | None, root: Path) -> None:
    """Download or convert MODEL (by default the study's), and print the path of its GGUF last.

    MODEL is a preset (30b, 4b, small, tiny), a .gguf path, or a hub repo with :file or :quant.
    """
    from lab.engine.outlook import look_ahead
    from lab.models import pull as pulling

    model = model or _model_of_study(root)
    if model is None:
        raise BadInput(f"{root}: holds no study to take a model from. Name one, as in `lab pull tiny`.")
    path = pulling.find(model)
    if path is None:
        warn(*look_ahead(model, None).lines)
        path = pulling.pull(model, verbose=True)
    say(str(path.absolute()))


@click.command()
@click.option("--model", metavar="M", help="Show the batch settings that it would get.  [default: the study's]")
@gpu_memory_option
@study_option
def doctor(model: str | None, gpu_memory: float | None, root: Path) -> None:
    """Say whether llama.cpp sees the GPU, what fits, and what would fix it. No weights are downloaded."""
    from lab.engine.gpu_check import require_gpu_in_use

    require_gpu_in_use()

    from lab.engine.local.device import find_device
    from lab.engine.local.survey import preset_fit, survey
    from lab.models.disk import gigabytes
    from lab.models.pull import find

    device = find_device(gpu_memory)
    _print_device(device)
    say("")
    table(
        ("preset", "download", "needs about", "fits", "downloaded"),
        (
            (
                name,
                gigabytes(round(preset.download)),
                f"{preset.needs_gib:g} GiB",
                _FITS[preset_fit(preset, device)],
                "yes" if find(name) else "no",
            )
            for name, preset in PRESETS.items()
        ),
    )
    if model := model or _model_of_study(root):
        say("")
        outlook = survey(model, device)
        say(*outlook.lines, *outlook.batch)


def _model_of_study(root: Path) -> str | None:
    from lab.run.job import Options, make_job
    from lab.study.load import PREREGISTRATION, load_study

    if not root.is_dir():
        raise BadInput(f"{root}: there is no such folder. Give the study's folder with --study.")
    return make_job(root, load_study(root), Options()).source if (root / PREREGISTRATION).exists() else None


def _print_device(device: "Device") -> None:
    for gpu in device.gpus:
        say(f"llama.cpp sees a GPU: {gpu.name}, {gpu.free / _GIB:.1f} of {gpu.total / _GIB:.1f} GiB free.")
    if not device.gpus:
        say(f"llama.cpp sees no GPU, and will run on the CPU: {device.name}, with {device.threads} threads.")
    shared = ", which the GPU shares" if device.unified else ""
    say(f"The lab may use {device.limit.host / _GIB:.1f} of {device.ram / _GIB:.1f} GiB of RAM{shared}.")
    if device.cap is not None:
        effect = f"allows {device.cap / _GIB:.3g} GiB" if device.gpus else "has no effect without a GPU"
        say(f"--gpu-memory {effect}.")
