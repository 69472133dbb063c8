"""A model's size, fit and likely speed on a device. Its header decides; for a preset that is not here, its listing."""

import math
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lab.common.frozen import digest
from lab.engine.local.costs import Costs
from lab.engine.local.device import GIB, Device
from lab.engine.local.fit import TooLarge, choose, describe, on_cpu, too_large
from lab.engine.local.header import headers_only
from lab.engine.local.native.arithmetic import multiply_adds_a_second
from lab.engine.local.native.model import Model, tensor_sizes
from lab.engine.local.prompts import Prompts
from lab.engine.local.settings import SettingsCache
from lab.engine.prospects import Fit, Outlook, Speed
from lab.errors import BadInput, RunFailed
from lab.models import disk, hub
from lab.models.disk import gigabytes
from lab.models.presets import PRESETS, Preset, is_path, public_name
from lab.models.pull import Download, download_of, find
from lab.models.weights import parts, remembered_hash

_LEAST_ON_GPU = GIB
"""With weights on the CPU, a GPU still holds its working space, and the first holds copies of the weights in use."""
_READING, _GENERATING = 1.1, 0.7
"""A run's arithmetic against the test's. These and the next two are fitted to SmolLM2 on two EPYC cores."""
_THREAD_SCALING = 0.8
_BELOW_6_BITS = 1.6
_H100 = Speed(math.inf, 2369, "a model of this shape with random weights on an H100", at_best=True)


@dataclass(frozen=True)
class _Fitting:
    fit: Fit
    active_parameters: float
    bits: float
    batch: tuple[str, ...] = ()


def survey(model: str, device: Device) -> Outlook:
    path = find(model)
    download = None if path else download_of(model)
    try:
        fitting = _fitting(model, path, download, device)
    except TooLarge as error:
        raise TooLarge(
            too_large(public_name(model), error.need, device), *_ways_out(model, device), need=error.need
        ) from None
    if download and (lack := disk.shortfall(download.writes)):
        raise RunFailed(
            f"{model} does not fit on the disk: {lack}.",
            "Free some space, or move the downloads with HF_HOME and the conversions with LAB_CACHE.",
            *_other_preset(model, device),
        )
    size = download.size if download else sum(part.stat().st_size for part in parts(path or Path()))
    to_fetch, disk_free = download.to_fetch if download else 0, disk.free(hub.folder())
    held = f"is {gigabytes(size)}, and is on this machine"
    if download:
        left = "" if to_fetch == size else f", with {gigabytes(to_fetch)} left to fetch"
        held = f"is a download of {gigabytes(size)}{left}; the disk has {gigabytes(disk_free)} free"
    how = {
        "gpu": f"It fits on {device.name}.",
        "partly": f"{device.name} cannot hold it all, so some weights stay on the CPU. That can be many times slower.",
        "cpu": f"It fits in RAM, and will run on the CPU ({device.name}).",
    }
    name = (str(path.resolve()), size) if path and is_path(model) else model
    return Outlook(
        size=size,
        to_fetch=to_fetch,
        disk_free=disk_free,
        device=device.name,
        fit=fitting.fit,
        lines=(f"{public_name(model)} {held}.", how[fitting.fit]),
        key=digest(name, device.name, device.cap if device.gpus else device.threads)[:32],
        batch=fitting.batch,
        find_speed=partial(_speed, model, device, fitting),
    )


def preset_fit(preset: Preset, device: Device) -> Fit | None:
    """From its listed need alone. The tests hold this to what its header gives."""
    need, limit = preset.needs_gib * GIB, device.limit
    if not device.gpus:
        return "cpu" if need <= limit.host else None
    if device.unified:
        return "gpu" if need <= min(sum(limit.gpus), limit.host) else None
    if need <= sum(device.budget.gpus):
        return "gpu"
    usable = sum(max(room - _LEAST_ON_GPU, 0) for room in limit.gpus)
    return "partly" if limit.gpus[0] >= _LEAST_ON_GPU and need <= usable + limit.host else None


def _fitting(model: str, path: Path | None, download: Download | None, device: Device) -> _Fitting:
    if path:
        return _from_header(path, device, remembered_hash(path))
    if preset := PRESETS.get(model):
        if fit := preset_fit(preset, device):
            return _Fitting(fit, preset.active_parameters, preset.bits)
        raise TooLarge(need=round(preset.needs_gib * GIB) + (0 if device.unified else len(device.gpus) * _LEAST_ON_GPU))
    assert download
    with headers_only(download.files) as stand_in:
        try:
            return _from_header(stand_in, device, None)
        except BadInput as error:
            raise BadInput(str(error).replace(str(stand_in), model)) from None


def _from_header(path: Path, device: Device, weights: str | None) -> _Fitting:
    with Model(path, device.gpus, dry=True) as model, closing(Costs(path, model, device.gpus)) as costs:
        Prompts(model.vocabulary, model.template)  # refuses a template that the engine would
        settings = choose(costs, device, SettingsCache(weights, device.name).read() if weights else ())
        fit: Fit = "cpu" if not device.gpus else "partly" if on_cpu(costs, device, settings) else "gpu"
        sizes = {name: size for part in parts(path) for name, size in tensor_sizes(part).items()}
        in_experts = sum(size for name, size in sizes.items() if "exps" in name) / sum(sizes.values())
        idle = in_experts * (1 - model.used_experts / model.experts) if model.experts else 0
        bits = 8 * sum(sizes.values()) / model.parameters
        return _Fitting(fit, model.parameters * (1 - idle), bits, tuple(describe(costs, device, settings)))


def _ways_out(model: str, device: Device) -> list[str]:
    ways = []
    if device.gpus and device.cap is not None:
        ways.append("--gpu-memory limits what the lab may use.")
    if taken := [gpu.total - gpu.free for gpu in device.gpus if gpu.total - gpu.free > 2 * GIB]:
        ways.append(f"Other programs hold {sum(taken) / GIB:.1f} GiB of GPU memory, which closing them would free.")
    return ways + _other_preset(model, device)


def _other_preset(model: str, device: Device) -> list[str]:
    for name, preset in PRESETS.items():
        if (
            name != model
            and preset_fit(preset, device)
            and (find(name) or not disk.shortfall(download_of(name).writes))
        ):
            return [f"The largest preset that fits is {name}: use --model {name}."]
    return ["No preset fits. A server on another machine can do the work, with --endpoint."]


def _speed(model: str, device: Device, fitting: _Fitting) -> Speed | None:
    if device.gpus:
        return _H100 if model == "30b" and fitting.fit == "gpu" else None
    gain = device.threads**_THREAD_SCALING * (_BELOW_6_BITS if fitting.bits < 6 else 1)
    tokens = gain * multiply_adds_a_second() / fitting.active_parameters
    return Speed(_READING * tokens, _GENERATING * tokens, "a brief test of this CPU's arithmetic")
