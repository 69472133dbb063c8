"""Batch settings. They change the arithmetic, and so the replies: they are chosen once and then cached."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lab.common.files import cache_folder, write_whole
from lab.common.frozen import Frozen, digest

SCHEDULER_VERSION = 1
"""Raised with any change to prompts, scheduling or sampling that changes replies, so that no run mixes the two."""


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
    """Counted from the last, with the output as one of them."""
    cpu_experts: int = 0
    """How many layers, from the first, keep their experts on the CPU."""

    @property
    def all_kv_cells(self) -> int:
        return self.lanes * self.cells

    @property
    def on_cpu(self) -> str | None:
        """A pattern for the tensors that stay on the CPU although their layer is on the GPU."""
        layers = "|".join(map(str, range(self.cpu_experts)))
        return rf"blk\.({layers})\.ffn_\w+_(ch)?exps" if layers else None


class SettingsCache:
    """The settings that one model has run with on one device, oldest first."""

    def __init__(self, *model_and_device: str) -> None:
        self._path: Path = cache_folder() / "settings-v1" / f"{digest(*model_and_device)[:32]}.json"
        self._format = TypeAdapter(list[Settings])

    def read(self) -> list[Settings]:
        with suppress(FileNotFoundError, ValidationError):
            return self._format.validate_json(self._path.read_bytes())
        return []

    def add(self, settings: Settings) -> None:
        if settings not in (cached := self.read()):
            write_whole(self._path, self._format.dump_json([*cached, settings], indent=1))
