"""Searching for llama-server's fastest settings on a workload, with a cache of the same bytes as the lab's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from bench.baselines import Rate
from bench.workloads import Workload

_FOLLOW_UP_TOKENS = 300
"""With its reply. Reviews alone need no room for one."""


@dataclass(frozen=True)
class Room:
    """What the lab took for the same workload."""

    gpu: bool
    f16_cells: int
    threads: int
    cpu_experts: int


@dataclass(frozen=True)
class Tuning:
    unified: bool
    gpu_sampling: bool
    batch: int
    cache: str = "f16"
    flash_attention: bool = True
    slot_share: float = 1.0
    twins_together: bool = True
    """Whether the client sends both twins to one slot, which then reads their common start once."""

    def flags(self, room: Room, workload: Workload) -> list[str]:
        cells = room.f16_cells * 32 // 17 if self.cache == "q8_0" else room.f16_cells
        # A shared cache needs room for the average conversation only; a divided one for the longest.
        talk = (1000 if self.unified or not room.gpu else 1386) + (workload.prefix_tokens or 0)
        if room.gpu and not workload.prefix_tokens:
            talk -= _FOLLOW_UP_TOKENS
        most = cells // talk if room.gpu else min(cells // talk, workload.plans // (1 + self.twins_together))
        slots = max(1, round(most * self.slot_share))
        line = (
            f"-np {slots} -c {cells} -ctk {self.cache} -ctv {self.cache} {'-kvu' if self.unified else '-no-kvu'} "
            f"-ub {self.batch} -b {max(self.batch, 2048)} -t {room.threads} -ncmoe {room.cpu_experts} "
            f"-fa {'on' if self.flash_attention else 'off'} --cache-ram 0 --fit off --threads-http {slots + 4}"
        )
        return [*line.split(), *(["-bs"] if self.gpu_sampling else [])]


_Change = Callable[[Tuning], Tuning]


def _changes(gpu: bool) -> Iterator[_Change]:
    """The likeliest gains first."""
    if not gpu:  # memory is no limit here, but each slot reads the prompt for itself
        yield lambda best: replace(best, flash_attention=False)
        yield lambda best: replace(best, slot_share=0.5)
    yield lambda best: replace(best, twins_together=False)
    if gpu:
        yield lambda best: replace(best, slot_share=1.25)
        yield lambda best: replace(best, cache="q8_0")
        yield lambda best: replace(best, unified=False)
        yield lambda best: replace(best, batch=1024)
        yield lambda best: replace(best, batch=4096)
        yield lambda best: replace(best, gpu_sampling=False)
    yield lambda best: replace(best, slot_share=best.slot_share * 0.6)


def tune(gpu: bool, rate: Callable[[Tuning], Rate], trials: int | None) -> tuple[Tuning, Rate]:
    """Try one change at a time, and keep it if it is faster."""
    best = Tuning(unified=gpu, gpu_sampling=gpu, batch=2048 if gpu else 512)
    fastest = rate(best)
    for change in islice(_changes(gpu), trials):
        if (speed := rate(tried := change(best))).tokens_per_second > fastest.tokens_per_second:
            best, fastest = tried, speed
    return best, fastest
