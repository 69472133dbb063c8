"""The processors that llama.cpp can use."""

from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass

from lab.engine.local.native.library import FOLDER, ggml

_CPU, _GPU, _INTEGRATED_GPU = range(3)
_GPU_BACKENDS = ("cuda", "metal", "hip", "vulkan", "sycl", "musa")


@dataclass(frozen=True)
class Gpu:
    name: str
    free: int
    total: int
    integrated: bool
    """Whether its memory is the machine's RAM."""
    pointer: int


def gpus() -> list[Gpu]:
    """As llama.cpp chooses them: integrated ones only where there is no other."""
    found = []
    discrete = _devices(_GPU)
    for device in discrete or _devices(_INTEGRATED_GPU):
        free, total = c_size_t(), c_size_t()
        memory = ggml("ggml_backend_dev_memory", None, c_void_p, POINTER(c_size_t), POINTER(c_size_t))
        memory(device, byref(free), byref(total))
        name = _name(device)  # Metal reports Apple silicon as a discrete GPU
        found.append(Gpu(name, free.value, total.value, not discrete or name.startswith("Apple "), device))
    return found


def cpu_name() -> str:
    return _name(_devices(_CPU)[0])


def built_for_gpu() -> bool:
    return any(any(FOLDER.glob(f"*ggml-{backend}*")) for backend in _GPU_BACKENDS)


def _devices(kind: int) -> list[int]:
    every = map(ggml("ggml_backend_dev_get", c_void_p, c_size_t), range(ggml("ggml_backend_dev_count", c_size_t)()))
    return [device for device in every if ggml("ggml_backend_dev_type", c_int, c_void_p)(device) == kind]


def _name(device: int) -> str:
    return str(ggml("ggml_backend_dev_description", c_char_p, c_void_p)(device).decode().strip())
