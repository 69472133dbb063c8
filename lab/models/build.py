"""The GPU that this machine has, and how llama.cpp is built for it.

Set-up imports this before anything is installed, so it keeps to the standard library.
"""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

Backend = Literal["CUDA", "Metal"]

PACKAGE = "llama-cpp-python"
ALLOW_CPU = "LAB_ALLOW_CPU"
CPU_ADVICE = f"To run on the CPU on purpose, many times more slowly, set {ALLOW_CPU}=1."
NO_TOOLKIT = (
    "Building for an NVIDIA GPU needs the CUDA Toolkit, and its compiler nvcc was not found. "
    "Install it (https://developer.nvidia.com/cuda-downloads), or set CUDACXX to the path of nvcc."
)
# pip's cache is blind to build options, and would hand back an earlier CPU build.
FRESH_BUILD = ("--no-cache-dir", "--no-binary", PACKAGE)

_DEVICES = Path("/dev")
_CUDA_FOLDERS = ("/usr/local/cuda", "/opt/cuda")


def cpu_allowed() -> bool:
    return os.environ.get(ALLOW_CPU) == "1"


def machine_backend() -> Backend | None:
    """What this machine's GPU calls for, whatever llama.cpp was built for."""
    if platform.system() == "Darwin":
        return "Metal" if platform.machine() == "arm64" else None
    with suppress(OSError, subprocess.TimeoutExpired):
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=20, check=False).stdout
        if re.search(rb"^GPU \d", listed, re.MULTILINE):
            return "CUDA"
    return "CUDA" if any(_DEVICES.glob("nvidia[0-9]*")) else None


def find_nvcc() -> str | None:
    """The toolkit's installers leave it off the PATH."""
    folders = filter(None, (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), *_CUDA_FOLDERS))
    names = (os.environ.get("CUDACXX") or "nvcc", *(f"{folder}/bin/nvcc" for folder in folders))
    return next(filter(None, map(shutil.which, names)), None)


def build_variables(backend: Backend | None) -> dict[str, str]:
    options = [os.environ.get("CMAKE_ARGS", ""), "-DLLAVA_BUILD=OFF"]  # the lab shows no images to a model
    if backend:
        options.append(f"-DGGML_{backend.upper()}=ON")
    variables = {"CMAKE_ARGS": " ".join(options).strip()}
    if backend == "CUDA" and (nvcc := find_nvcc()):
        variables["CUDACXX"] = nvcc
    return variables


def rebuild_advice(backend: Backend | None) -> list[str]:
    """Lines that end with the command that builds llama.cpp again, into the Python that is running."""
    if find_spec("pip"):
        install = [sys.executable, "-m", "pip", "install"]
    else:
        install = ["uv", "pip", "install", "--python", sys.executable]
    command = [*install, "--force-reinstall", "--no-deps", *FRESH_BUILD, f"{PACKAGE}=={version(PACKAGE)}"]
    variables = [f"{name}={shlex.quote(value)}" for name, value in build_variables(backend).items()]
    first = [NO_TOOLKIT] if backend == "CUDA" and not find_nvcc() else []
    return [*first, f"Build it again for {backend or 'the CPU'}:", f"  {' '.join(variables)} {shlex.join(command)}"]
