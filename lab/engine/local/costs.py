"""The memory that batch settings take on each device, by llama.cpp's own account, with nothing allocated."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from lab.engine.local.device import Memory
from lab.engine.local.native.breakdown import Buffers, breakdown
from lab.engine.local.native.context import Context
from lab.engine.local.native.devices import Gpu
from lab.engine.local.native.library import listening
from lab.engine.local.native.model import Model, Offload
from lab.engine.local.settings import Settings
from lab.errors import RunFailed

_PER_SEQUENCE_ATTENTION = "Flash Attention over K/V rows enabled"
"""What llama.cpp logs once each layer's device has accepted the kernel. No function tells."""


class Costs:
    def __init__(self, path: Path, model: Model, gpus: Sequence[Gpu]) -> None:
        """`model` is dry, with every layer on the `gpus`."""
        self.model, self._path, self._gpus = model, path, gpus
        self._last: tuple[Offload, Model] | None = None
        self._measured: dict[tuple[object, ...], list[Buffers]] = {}

    @cached_property
    def attends_per_sequence(self) -> bool:
        """Without that kernel, every token attends over the whole shared cache."""
        return self._has_kernel(quantised=False)

    @cached_property
    def can_quantise(self) -> bool:
        """An 8-bit cache needs heads whose size is a multiple of 32.

        It also forces flash attention on, and that falls to the CPU where the GPU has no kernel for it. Only the
        per-sequence kernel is then tried, so only that counts.
        """
        try:
            return self.attends_per_sequence and self._has_kernel(quantised=True)
        except RunFailed:
            return False

    def total(self, settings: Settings, lanes: int | None = None) -> Memory:
        lanes = settings.lanes if lanes is None else lanes
        shape = settings.slots, settings.cells, settings.batch, 1, settings.quantised
        if (key := (settings.offload, *shape)) not in self._measured:
            with closing(Context(self._dry_model(settings.offload), *shape)) as context:
                self._measured[key] = breakdown(context.pointer)
        sizes = [(buffers.device, buffers.model + lanes * buffers.context) for buffers in self._measured[key]]
        gpus = tuple(sum(size for device, size in sizes if device == gpu.pointer) for gpu in self._gpus)
        return Memory(gpus, sum(size for _, size in sizes) - sum(gpus))

    def weights(self, settings: Settings) -> Memory:
        return self.total(settings, lanes=0)

    def close(self) -> None:
        if self._last:
            self._last[1].close()
            self._last = None

    def _dry_model(self, offload: Offload) -> Model:
        if not self._gpus:
            return self.model
        if not self._last or self._last[0] != offload:
            self.close()
            self._last = offload, Model(self._path, self._gpus, offload, dry=True, blank_words=self.model)
        return self._last[1]

    def _has_kernel(self, quantised: bool) -> bool:
        with listening() as log, closing(Context(self.model, 8, 256, 256, 1, quantised)):
            return any(_PER_SEQUENCE_ATTENTION in line for line in log)
