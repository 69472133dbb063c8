"""Choosing batch settings from the memory there is and from what the model really costs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from lab.engine.local.costs import GIB, MIB, Costs
from lab.engine.local.native import devices
from lab.engine.local.native.model import Model
from lab.engine.local.settings import Settings
from lab.errors import RunFailed

_SPARE = 768 * MIB
"""Left free on each GPU, for the scratch space that llama.cpp takes as it goes."""
_RUNTIME = 640 * MIB
"""What the GPU's runtime holds before any model is loaded."""
_GPU_SLOTS = (256, 192, 128, 96, 64, 48, 32, 16, 8)
_CPU_SLOTS = (64, 32, 16, 8)
_LEAST_SLOTS_FOR_TWO_LANES = 128
_LEAST_KV_CELLS = 8192
_KV_CELLS_PER_SLOT = range(128, 640)
"""With fewer, slots would stand empty; with more, KV cells would."""
_CPU_SLOWNESS = 20
"""How many times longer a byte of weights takes each step off the GPU. Not measured; only a warning uses it."""


@dataclass(frozen=True)
class Device:
    name: str
    gpu: bool
    memory: int
    """The bytes that the lab may use."""
    threads: int


def find_device(gpu_memory: float | None) -> Device:
    process = psutil.Process()
    allowed = len(process.cpu_affinity() or ()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    threads = min(psutil.cpu_count(logical=False) or 1, allowed or 1)
    if not (gpus := devices.gpus()):
        return Device(devices.cpu_name(), False, psutil.virtual_memory().total * 3 // 4, threads)
    memory = sum(gpu.free - _SPARE for gpu in gpus)
    if gpu_memory is not None:
        memory = min(memory, round(gpu_memory * GIB) - len(gpus) * (_SPARE + _RUNTIME))
    return Device(" + ".join(gpu.name for gpu in gpus), True, memory, threads)


def choose(costs: Costs, device: Device, cached: Sequence[Settings] = ()) -> Settings:
    """Cached settings while they fit, unless they were chosen when far less memory was free."""
    fitting = [settings for settings in cached if costs.total(settings) <= device.memory]
    best = next(_candidates(costs, device), None)
    for settings in fitting:
        if best is None or (
            2 * settings.all_kv_cells > best.all_kv_cells and costs.weights(settings) >= 0.9 * costs.weights(best)
        ):
            return settings
    if best is None:
        raise RunFailed(
            f"{device.name} has {max(device.memory, 0) / GIB:.1f} GiB to spare, which is too little for this model. "
            "Close what is using the memory, or choose a smaller model, such as --model 4b."
        )
    return best


def _candidates(costs: Costs, device: Device) -> Iterator[Settings]:
    """Settings that fit, best first: all weights on the GPU at any width, and only then some on the CPU."""
    layers = costs.model.layers

    def fits(settings: Settings) -> bool:
        return costs.total(settings) <= device.memory

    def narrowest(slots: int) -> Settings:
        return Settings(
            # One lane keeps the GPU busy while the other samples, or runs out its block's last replies.
            lanes=2 if device.gpu and slots >= _LEAST_SLOTS_FOR_TWO_LANES else 1,
            quantised=device.gpu and costs.can_quantise,
            slots=slots,
            cells=max(_LEAST_KV_CELLS, slots * _KV_CELLS_PER_SLOT[0]),
            batch=1024 if device.gpu else 512,
            stride=16 if device.gpu else 1,
            threads=device.threads,
            gpu_layers=layers + 1 if device.gpu else 0,
        )

    def first_fitting(options: list[Settings]) -> list[Settings]:
        at = bisect_left(options, True, key=fits)
        return options[at : at + 1]

    for base in filter(fits, map(narrowest, _GPU_SLOTS if device.gpu else _CPU_SLOTS)):
        most = max(2 * _LEAST_KV_CELLS, base.slots * _KV_CELLS_PER_SLOT[-1]) // 1024 * 1024
        yield from first_fitting([base.model_copy(update={"cells": n}) for n in range(most, base.cells - 1, -1024)])
    if device.gpu:
        # A step now costs the same transfer whatever its width, so width is worth some more weights on the CPU.
        for slots in (128, 32, 8):
            base = narrowest(slots).model_copy(update={"lanes": 1})
            experts = layers if costs.has_experts else 0
            moves = [{"cpu_experts": n} for n in range(1, experts + 1)]
            moves += [
                {"cpu_experts": experts, "gpu_layers": n} for n in range(layers, layers // 2 if slots > 8 else 0, -1)
            ]
            yield from first_fitting([base.model_copy(update=move) for move in moves])


def describe(costs: Costs, device: Device, settings: Settings) -> list[str]:
    lines = [
        f"Up to {settings.lanes * settings.slots} replies at once share {settings.all_kv_cells:,} cache "
        f"cells; with the weights, {costs.total(settings) / GIB:.1f} GiB."
    ]
    everything = settings.model_copy(update={"cpu_experts": 0, "gpu_layers": costs.model.layers + 1})
    if (off := 1 - costs.weights(settings) / costs.weights(everything)) > 0:
        cpu_layers = everything.gpu_layers - settings.gpu_layers
        counts = {"the experts of {} layers": settings.cpu_experts, "{} whole layers": cpu_layers}
        moved = [words.format(n) for words, n in counts.items() if n]
        lines.append(
            f"The model is too large for {device.name}, so {' and '.join(moved)} ({off:.0%} of the weights) stay on "
            f"the CPU. Expect roughly {1 + off * (_CPU_SLOWNESS - 1):.1f} times the time that a larger card would take."
        )
    return lines


def describe_fit(path: Path, gpu_memory: float | None) -> list[str]:
    """The batch settings that a model would get now, in sentences."""
    device = find_device(gpu_memory)
    with Model(path, dry=True) as model:
        costs = Costs(path, model, device.gpu)
        return describe(costs, device, choose(costs, device))
