"""The GPU that this machine has, and how llama.cpp is built for it.

Set-up imports this before anything is installed, so it keeps to the standard library.
"""

import os
import platform
import re
import shlex
import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from lab.models.toolkit import find_toolkit, output_of

Backend = Literal["CUDA", "Metal"]

PACKAGE = "llama-cpp-python"
ALLOW_CPU = "LAB_ALLOW_CPU"
CPU_ADVICE = f"To run on the CPU on purpose, many times more slowly, set {ALLOW_CPU}=1."
WHEELS = "LAB_WHEELS"
WHEEL_ADVICE = (
    "A prebuilt wheel needs no compiler or toolkit. Find the index for your GPU at "
    "https://github.com/abetlen/llama-cpp-python#supported-backends"
)
# pip's cache is blind to build options, and would hand back an earlier CPU build.
FRESH_BUILD = ("--no-cache-dir", "--no-binary", PACKAGE)

_DEVICES = Path("/dev")
_GIB_A_JOB = {"CUDA": 2}
"""An allowance for each compiler that runs at once, and 1 for other builds. Left alone, Ninja starts one a core."""


def cpu_allowed() -> bool:
    return os.environ.get(ALLOW_CPU) == "1"


def machine_backend() -> Backend | None:
    """What this machine's GPU calls for, whatever llama.cpp was built for."""
    if platform.system() == "Darwin":
        return "Metal" if platform.machine() == "arm64" else None
    listed = re.search(r"^GPU \d", output_of("nvidia-smi", "-L"), re.MULTILINE)
    return "CUDA" if listed or any(_DEVICES.glob("nvidia[0-9]*")) else None


def build_variables(backend: Backend | None) -> dict[str, str]:
    options = [os.environ.get("CMAKE_ARGS", ""), "-DLLAVA_BUILD=OFF"]  # the lab shows no images to a model
    if backend:
        options.append(f"-DGGML_{backend.upper()}=ON")
    variables = {"CMAKE_ARGS": " ".join(options).strip()}
    variables["CMAKE_BUILD_PARALLEL_LEVEL"] = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(_jobs(backend))
    if backend == "CUDA" and (nvcc := find_toolkit().nvcc):
        variables["CUDACXX"] = nvcc
        if nvcc != shutil.which("nvcc"):  # or CMake would take its libraries from the one on the PATH
            variables["CUDAToolkit_ROOT"] = str(Path(nvcc).parent.parent)
    return variables


def _jobs(backend: Backend | None) -> int:
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    return max(min(os.cpu_count() or 1, (gib - 2) // _GIB_A_JOB.get(backend or "", 1)), 1)


def rebuild_advice(backend: Backend | None) -> list[str]:
    """Lines that end with the command that builds llama.cpp again, into the Python that is running."""
    if find_spec("pip"):
        install = [sys.executable, "-m", "pip", "install"]
    else:
        install = ["uv", "pip", "install", "--python", sys.executable]
    command = [*install, "--force-reinstall", "--no-deps", *FRESH_BUILD, f"{PACKAGE}=={version(PACKAGE)}"]
    variables = [f"{name}={shlex.quote(value)}" for name, value in build_variables(backend).items()]
    problems = find_toolkit().problems if backend == "CUDA" else ()
    first = [*problems, WHEEL_ADVICE] if problems else []
    return [*first, f"Build it again for {backend or 'the CPU'}:", f"  {' '.join(variables)} {shlex.join(command)}"]
