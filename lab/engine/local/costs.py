"""The memory that batch settings take, as llama.cpp itself works it out, with nothing allocated."""

from contextlib import closing
from functools import cached_property
from pathlib import Path

import regex

from lab.engine.local.native.context import Context
from lab.engine.local.native.library import listening
from lab.engine.local.native.model import Model, tensor_sizes
from lab.engine.local.settings import Settings
from lab.errors import RunFailed
from lab.models.weights import parts

MIB = 1 << 20
GIB = 1 << 30

_CACHE = regex.compile(r": size = *([\d.]+) MiB \(")
_COMPUTE = regex.compile(r"(\S+) compute buffer size = *([\d.]+) MiB")
_LAYER = regex.compile(r"blk\.(\d+)\.")


class Costs:
    def __init__(self, path: Path, model: Model, gpu: bool) -> None:
        """`model` is dry, with every layer on the GPU if there is one."""
        self.model, self.gpu = model, gpu
        self._tensors = {name: size for part in parts(path) for name, size in tensor_sizes(part).items()}
        self._contexts: dict[tuple[int, int, int, bool], tuple[float, float]] = {}

    @property
    def has_experts(self) -> bool:
        return any("_exps" in name for name in self._tensors)

    @cached_property
    def can_quantise(self) -> bool:
        """An 8-bit cache needs flash attention, and heads whose size is a multiple of 32."""
        try:
            self._context(1, 256, 256, True)
        except RunFailed:
            return False
        return True

    def total(self, settings: Settings) -> int:
        """Bytes of GPU memory, or of main memory where there is no GPU."""
        cache, compute = self._context(settings.slots, settings.cells, settings.batch, settings.quantised)
        share = min(settings.gpu_layers / self.model.layers, 1) if self.gpu else 1
        return self.weights(settings) + round(settings.lanes * (cache * share + compute))

    def weights(self, settings: Settings) -> int:
        if not self.gpu:
            return sum(self._tensors.values())
        first = self.model.layers + 1 - settings.gpu_layers
        on_cpu = settings.on_cpu

        def on_gpu(name: str) -> bool:
            if layer := _LAYER.match(name):
                return int(layer[1]) >= first and not (on_cpu and regex.match(on_cpu, name))
            if "token_embd" in name:  # it stays on the CPU, but is copied where it also serves as the output
                return name == "token_embd.weight" and "output.weight" not in self._tensors
            return True

        return sum(size for name, size in self._tensors.items() if on_gpu(name))

    def _context(self, slots: int, kv_cells: int, batch: int, quantised: bool) -> tuple[float, float]:
        shape = slots, kv_cells, batch, quantised
        if shape not in self._contexts:
            with listening() as log, closing(Context(self.model, slots, kv_cells, batch, 1, quantised)):
                text = "\n".join(log)
            compute = {
                device: float(size)
                for device, size in _COMPUTE.findall(text)
                if not (self.gpu and (device.startswith("CPU") or device.endswith("_Host")))
            }
            cache = sum(map(float, _CACHE.findall(text)))
            self._contexts[shape] = cache * MIB, sum(compute.values()) * MIB
        return self._contexts[shape]
