"""The memory and the cores of this machine that the lab may use."""

import platform
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lab.engine.local.native import devices
from lab.engine.local.native.devices import Gpu

MIB = 1 << 20
GIB = 1 << 30

_SCRATCH = 256 * MIB
"""What llama.cpp takes on each GPU as it goes, beyond its own account. An H100 took 0.8 GiB with `_RUNTIME`."""
_DESKTOP = 1024 * MIB
"""Left for other programs on each GPU when settings are first chosen. llama.cpp's `--fit` leaves the same."""
_RUNTIME = 640 * MIB
"""What the GPU's runtime holds before any model is loaded. `--gpu-memory` covers it."""
_MARGIN = 512 * MIB
"""By how much settings that are first chosen stay below `--gpu-memory`, or below a Mac's limit."""
_SYSTEM = Path("/sys")


@dataclass(frozen=True)
class Memory:
    """Bytes on each GPU, and in RAM."""

    gpus: tuple[int, ...]
    host: int

    @property
    def total(self) -> int:
        return sum(self.gpus) + self.host


@dataclass(frozen=True)
class Device:
    name: str
    gpus: tuple[Gpu, ...]
    ram: int
    threads: int
    cap: int | None = None
    """`--gpu-memory`, in bytes over all GPUs."""

    @property
    def unified(self) -> bool:
        """Whether the GPU's memory comes out of `ram`. Some firmware sets more aside for it than it leaves."""
        return any(gpu.integrated and gpu.total <= self.ram for gpu in self.gpus)

    @property
    def limit(self) -> Memory:
        """The most that a run may take. Settings that replies already depend on may take all of it."""
        return self._room(0, 0)

    @property
    def budget(self) -> Memory:
        """What new settings are chosen for."""
        return self._room(_MARGIN if self.unified else _DESKTOP, _MARGIN)

    def slack(self, need: Memory, room: Memory) -> Memory:
        """What is left of `room`: negative where it is short."""
        gpus = tuple(has - takes for has, takes in zip(room.gpus, need.gpus, strict=True))
        return Memory(gpus, room.host - (need.total if self.unified else need.host))

    def holds(self, need: Memory, room: Memory) -> bool:
        slack = self.slack(need, room)
        return min((*slack.gpus, slack.host)) >= 0

    def _room(self, below_free: int, below_cap: int) -> Memory:
        def on(gpu: Gpu) -> int:
            room = gpu.free - below_free
            if self.cap is not None:
                share = self.cap * gpu.total // max(sum(each.total for each in self.gpus), 1)
                room = min(room, share - _RUNTIME - below_cap)
            return max(room - _SCRATCH, 0)

        return Memory(tuple(map(on, self.gpus)), self.ram * 3 // 4)


def find_device(gpu_memory: float | None) -> Device:
    """As it is now: free memory is a live reading."""
    gpus = tuple(devices.gpus())
    name = " + ".join(gpu.name for gpu in gpus) or devices.cpu_name()
    cap = None if gpu_memory is None else round(gpu_memory * GIB)
    return Device(name, gpus, total_ram(), fast_cores(), cap)


def total_ram() -> int:
    """The machine's, or its container's."""
    ram = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(ram, int((_SYSTEM / "fs/cgroup/memory.max").read_text()))
    return ram


def fast_cores() -> int:
    """Physical cores, without efficiency cores: llama.cpp's threads move in lockstep, at the pace of the slowest."""
    with suppress(OSError, ValueError, AttributeError):
        if platform.system() == "Darwin":
            command = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]
            return int(subprocess.run(command, capture_output=True, check=False).stdout)
        allowed = set(psutil.Process().cpu_affinity() or ())
        topology = "devices/system/cpu/cpu{}/topology/thread_siblings_list"
        return len({(_SYSTEM / topology.format(cpu)).read_text() for cpu in allowed - _efficiency_cpus() or allowed})
    return psutil.cpu_count(logical=False) or 1


def _efficiency_cpus() -> set[int]:
    """Linux lists those of a hybrid Intel processor, as in `16-23,30`."""
    listing = _SYSTEM / "devices/cpu_atom/cpus"
    spans = [span.split("-") for span in listing.read_text().replace(",", " ").split()] if listing.exists() else []
    return {cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)}
