"""Stopping before a night is spent on the CPU of a machine that has a GPU."""

import os

from lab.errors import RunFailed
from lab.models import build

_GPUS = {"CUDA": "an NVIDIA GPU", "Metal": "an Apple GPU"}


def require_gpu_in_use() -> None:
    """Raise, with what fixes it, unless llama.cpp will use the GPU, there is none, or the CPU is allowed."""
    try:
        from lab.engine.local.native import devices
    except (OSError, RuntimeError) as error:
        raise RunFailed(
            f"llama.cpp cannot be loaded ({error}). If it was built for CUDA, check the driver with nvidia-smi.",
            *build.rebuild_advice(build.machine_backend()),
        ) from None
    if build.cpu_allowed() or devices.gpus():
        return
    if devices.built_for_gpu():
        raise RunFailed("llama.cpp was built for a GPU, but sees none.", _why_unseen(), build.CPU_ADVICE)
    if backend := build.machine_backend():
        raise RunFailed(
            f"This machine has {_GPUS[backend]}, but llama.cpp was built for the CPU only.",
            *build.rebuild_advice(backend),
            build.CPU_ADVICE,
        )


def _why_unseen() -> str:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return f"CUDA_VISIBLE_DEVICES is {visible!r}. Unset it, or name a GPU that `nvidia-smi -L` lists."
    if build.machine_backend() == "Metal":
        return "Metal is out of reach in some virtual machines and sandboxes. Run the lab in macOS itself."
    return (
        "Check that nvidia-smi works and shows a CUDA version no older than the toolkit's (`nvcc --version`). "
        "A new driver needs a restart, and a container needs `--gpus all`."
    )
