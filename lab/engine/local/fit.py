"""Choosing batch settings from the memory there is and from what the model really costs.

llama.cpp's own search (`common/fit.cpp`) cannot serve. It is C++ in a library that the binding does not load, it fits
one context where the lab has two, it cannot narrow the batch, and it takes RAM to be unlimited. This search reads the
same account of memory, and moves weights in the same order: experts, and then whole layers.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from lab.engine.local.costs import Costs
from lab.engine.local.device import GIB, Device, Memory
from lab.engine.local.settings import Settings
from lab.errors import DeviceFailed, RunFailed

_GPU_SLOTS = (256, 192, 128, 96, 64, 48, 32, 16, 8)
_CPU_SLOTS = (64, 32, 16, 8)
_OFFLOADED_SLOTS = (128, 32, 8)
"""With weights on the CPU, a step costs the same transfer whatever its width, so width is worth some more of them."""
_MOST_SLOTS_FOR_WHOLE_CACHE_ATTENTION = 32
"""Their 20,000 cells already cost a token of the 30b preset twice the arithmetic of its weights."""
_LEAST_SLOTS_FOR_TWO_LANES = 128
_LEAST_KV_CELLS = 8192
_KV_CELLS_PER_SLOT = range(128, 640)
"""With fewer, slots would stand empty; with more, KV cells would."""
_CPU_BATCH_SHARE, _UNIFIED_BATCH_SHARE = 1 / 4, 1 / 8
"""The most of the desktop's RAM that the batch takes beyond the weights. What a GPU holds cannot be swapped out."""
_CPU_SLOWNESS = 20
"""How many times longer a byte of weights takes each step off the GPU. Not measured; only a warning uses it."""


class TooLarge(DeviceFailed):
    """No settings fit the model on this device, as it is now."""

    def __init__(self, *problems: str, need: int) -> None:
        super().__init__(*problems)
        self.need = need


def choose(costs: Costs, device: Device, cached: Sequence[Settings] = ()) -> Settings:
    """Cached settings while they can run, unless they were chosen when far less memory was free."""
    best = _best(costs, device)
    for settings in cached:
        if _lanes_that_fit(costs, device, settings) and (
            best is None
            or (
                2 * settings.all_kv_cells > best.all_kv_cells
                and sum(costs.weights(settings).gpus) >= 0.9 * sum(costs.weights(best).gpus)
            )
        ):
            return settings
    if best is None:
        least = costs.total(_Search(costs, device, device.limit).narrowest(_GPU_SLOTS[-1]))
        raise TooLarge(too_large("This model", least.total, device), need=least.total)
    return best


def lanes_now(costs: Costs, device: Device, settings: Settings) -> int:
    """How many of the settings' lanes there is room for. A block has a lane to itself, so fewer change no reply."""
    if lanes := _lanes_that_fit(costs, device, settings):
        return lanes
    slack = device.slack(costs.total(settings, lanes=1), device.limit)
    short, where = min([*zip(slack.gpus, (gpu.name for gpu in device.gpus), strict=True), (slack.host, "RAM")])
    problem = (
        f"This run's batch settings need {max(-short / GIB, 0.1):.1f} GiB more than {where} now has to spare. "
        "Other settings would give other replies."
    )
    afresh = "or start afresh under a new --name."
    if where == "RAM" or _lanes_that_fit(costs, replace(device, cap=None), settings):
        raise RunFailed(f"{problem} Run it with the RAM, and any --gpu-memory, that it began with, {afresh}")
    raise DeviceFailed(f"{problem} Close what is using the memory and run this again, {afresh}")


def too_large(name: str, need: int, device: Device) -> str:
    limit = device.limit
    has = f"the lab may use {limit.host / GIB:.1f} of this machine's {device.ram / GIB:.0f} GiB of RAM"
    if device.unified:
        has = f"the lab may use {min(sum(limit.gpus), limit.host) / GIB:.1f} GiB of {device.name}'s shared memory"
    elif device.gpus:
        has = f"{device.name} has {sum(limit.gpus) / GIB:.1f} GiB to spare, and {has}"
    return f"{name} does not fit: it needs about {need / GIB:.1f} GiB, and {has}."


def describe(costs: Costs, device: Device, settings: Settings, lanes: int | None = None) -> list[str]:
    lanes = lanes or settings.lanes
    need = costs.total(settings, lanes)
    taken = need.gpus if device.gpus and not device.unified else (need.total,)
    lines = [
        f"Up to {lanes * settings.slots} replies at once share {lanes * settings.cells:,} cache cells; "
        f"with the weights, {' + '.join(f'{size / GIB:.1f}' for size in taken)} GiB."
    ]
    if lanes < settings.lanes:
        lines.append(
            "Less memory is free than when these settings were chosen, so the batch is halved. No reply changes."
        )
    if device.gpus and not costs.attends_per_sequence:
        lines.append(
            f"llama.cpp has no per-sequence attention for this model on {device.name}, so the batch is kept narrow."
        )
    if moved := on_cpu(costs, device, settings):
        whole = settings.model_copy(update={"cpu_experts": 0, "gpu_layers": costs.model.all_layers, "split": []})
        off = 1 - sum(costs.weights(settings).gpus) / sum(costs.weights(whole).gpus)
        lines.append(
            f"To fit {device.name}, {moved} ({off:.0%} of the weights) stay on the CPU, in {need.host / GIB:.1f} GiB "
            f"of RAM. Expect roughly {1 + off * (_CPU_SLOWNESS - 1):.1f} times the time that a larger card would take."
        )
    return lines


def on_cpu(costs: Costs, device: Device, settings: Settings) -> str:
    """The weights that stay on the CPU beside a GPU, in words."""
    layers = costs.model.all_layers - settings.gpu_layers if device.gpus else 0
    counts = {"the experts of {} layers": settings.cpu_experts, "{} whole layers": layers}
    return " and ".join(words.format(n) for words, n in counts.items() if n > 0)


def _lanes_that_fit(costs: Costs, device: Device, settings: Settings) -> int:
    return sum(device.holds(costs.total(settings, lanes + 1), device.limit) for lanes in range(settings.lanes))


def _best(costs: Costs, device: Device) -> Settings | None:
    search = _Search(costs, device, device.budget)
    if not device.gpus or (device.unified and device.cap is None):
        share = _UNIFIED_BATCH_SHARE if device.gpus else _CPU_BATCH_SHARE
        modest = costs.weights(search.narrowest(_GPU_SLOTS[-1])).total + round(share * device.ram)
        search = replace(search, room=replace(search.room, host=min(search.room.host, modest)))
    return next(search.candidates(), None) or next(replace(search, room=device.limit).last_resorts(), None)


@dataclass(frozen=True)
class _Search:
    costs: Costs
    device: Device
    room: Memory

    def candidates(self) -> Iterator[Settings]:
        """Settings that fit, best first: all weights on the GPU at any width, and only then some on the CPU."""
        for base in map(self.narrowest, self._allowed(_GPU_SLOTS) if self.device.gpus else _CPU_SLOTS):
            if self._fitted(base):
                most = max(2 * _LEAST_KV_CELLS, base.slots * _KV_CELLS_PER_SLOT[-1]) // 1024 * 1024
                options = [base.model_copy(update={"cells": n}) for n in range(most, base.cells - 1, -1024)]
                yield from self._first(options, bisect_left(options, True, key=lambda each: bool(self._fitted(each))))
        for slots in self._allowed(_OFFLOADED_SLOTS):
            yield from self._offloaded(slots)

    def last_resorts(self) -> Iterator[Settings]:
        yield from self._first([self.narrowest(_GPU_SLOTS[-1])], 0)
        yield from self._offloaded(_GPU_SLOTS[-1])

    def narrowest(self, slots: int) -> Settings:
        gpu = bool(self.device.gpus)
        return Settings(
            # One lane keeps the GPU busy while the other samples, or runs out its block's last replies.
            lanes=2 if gpu and slots >= _LEAST_SLOTS_FOR_TWO_LANES else 1,
            quantised=gpu and self.costs.can_quantise,
            slots=slots,
            cells=max(_LEAST_KV_CELLS, slots * _KV_CELLS_PER_SLOT[0]),
            batch=1024 if gpu else 512,
            stride=16 if gpu else 1,
            threads=self.device.threads,
            gpu_layers=self.costs.model.all_layers if gpu else 0,
        )

    def _allowed(self, slots: Iterable[int]) -> list[int]:
        return [n for n in slots if n <= _MOST_SLOTS_FOR_WHOLE_CACHE_ATTENTION or self.costs.attends_per_sequence]

    def _offloaded(self, slots: int) -> Iterator[Settings]:
        if not self.device.gpus or self.device.unified:
            return  # it is all the same memory
        model = self.costs.model
        base = self.narrowest(slots).model_copy(update={"lanes": 1})
        experts = model.layers if model.experts else 0
        most_moved = model.layers if slots == _GPU_SLOTS[-1] else model.layers // 2
        moves = [{"cpu_experts": n} for n in range(1, experts + 1)]
        moves += [{"cpu_experts": experts, "gpu_layers": model.all_layers - n} for n in range(1, most_moved + 1)]
        options = [base.model_copy(update=move) for move in moves]
        yield from self._first(options, bisect_left(options, True, key=lambda each: bool(self._on_gpus(each))))

    def _first(self, options: Sequence[Settings], at: int) -> Iterator[Settings]:
        return filter(None, map(self._fitted, options[at : at + 1]))

    def _fitted(self, settings: Settings) -> Settings | None:
        placed = self._on_gpus(settings)
        return placed if placed and self.device.holds(self.costs.total(placed), self.room) else None

    def _on_gpus(self, settings: Settings) -> Settings | None:
        """The settings with their layers shared out so that each GPU holds its own, if that can be done."""
        split, tried = self._first_split(settings), []
        while split not in tried:
            tried.append(split)
            placed = settings.model_copy(update={"split": split})
            slack = self.device.slack(self.costs.total(placed), self.room).gpus
            if min(slack, default=0) >= 0:
                return placed
            if sum(slack) < 0 or not split[fullest := slack.index(min(slack))]:
                break
            emptiest = slack.index(max(slack))
            split = [layers - (n == fullest) + (n == emptiest) for n, layers in enumerate(split)]
        return None

    def _first_split(self, settings: Settings) -> list[int]:
        """In proportion to each GPU's room. A layer without its experts weighs next to nothing."""
        if len(self.room.gpus) < 2:
            return []
        light = max(settings.cpu_experts - (self.costs.model.all_layers - settings.gpu_layers), 0)
        if settings.cpu_experts == self.costs.model.layers:
            light = 0
        shares = [room / max(sum(self.room.gpus), 1) for room in accumulate(self.room.gpus[:-1])]
        ends = [light + round(share * (settings.gpu_layers - light)) for share in shares]
        return [end - start for start, end in pairwise([0, *ends, settings.gpu_layers])]
