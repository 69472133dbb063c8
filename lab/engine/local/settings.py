"""Batch settings. They change the arithmetic, and so the replies: they are chosen once and then cached."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field, TypeAdapter, ValidationError

from lab.common.files import cache_folder, write_whole
from lab.common.frozen import Frozen, digest
from lab.engine.local.native import library
from lab.engine.local.native.model import Offload

SCHEDULER_VERSION = 1
"""Raised with any change to prompts, scheduling or sampling that changes replies, so that no run mixes the two."""
LIBRARY = f"{library.VERSION}, scheduler {SCHEDULER_VERSION}"


class Settings(Frozen):
    lanes: int
    """Contexts that each work on a block of their own. The next three are per lane."""
    slots: int
    cells: int
    """KV cells."""
    batch: int
    """The most tokens in one call."""
    quantised: bool
    """Whether the cache holds 8-bit values, and so nearly twice the KV cells, in place of 16-bit ones."""
    stride: int
    """Decode steps between admissions."""
    threads: int
    gpu_layers: int
    """Counted from the last, with the output and any layers for multi-token prediction among them."""
    cpu_experts: int = 0
    """How many layers, from the first, keep their experts on the CPU."""
    split: list[int] = Field(default=[], exclude_if=lambda split: not split)
    """How many of the GPU layers each of several GPUs holds. Left out when empty, since runs' keys hash the dump."""

    @property
    def all_kv_cells(self) -> int:
        return self.lanes * self.cells

    @property
    def offload(self) -> Offload:
        layers = "|".join(map(str, range(self.cpu_experts)))
        on_cpu = rf"blk\.({layers})\.ffn_\w+_(ch)?exps" if layers else None
        return Offload(self.gpu_layers, on_cpu, tuple(self.split))


class SettingsCache:
    """The settings that one model has run with on one device, oldest first."""

    def __init__(self, weights: str, device: str) -> None:
        self._path: Path = cache_folder() / "settings-v1" / f"{digest(weights, device, LIBRARY)[:32]}.json"
        self._format = TypeAdapter(list[Settings])

    def read(self) -> list[Settings]:
        with suppress(FileNotFoundError, ValidationError):
            return self._format.validate_json(self._path.read_bytes())
        return []

    def add(self, settings: Settings) -> None:
        if settings not in (cached := self.read()):
            write_whole(self._path, self._format.dump_json([*cached, settings], indent=1))
