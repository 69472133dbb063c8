"""Finding a CUDA Toolkit that can build for this machine's cards. Like `build`, it keeps to the standard library."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_INSTALL = "Install one (https://developer.nvidia.com/cuda-downloads), or set CUDACXX to the path of its nvcc."
_ROOTS = (Path("/usr/local"), Path("/opt"))
_FIRST_RELEASE = {86: "11.1", 89: "11.8", 90: "11.8", 100: "12.8", 103: "12.9", 120: "12.8", 121: "12.9"}
"""By compute capability, from llama.cpp's `ggml-cuda/CMakeLists.txt`. Only the advice uses it."""


@dataclass(frozen=True)
class Toolkit:
    nvcc: str | None = None
    problems: tuple[str, ...] = ()
    """Why there is none."""


def output_of(*command: str) -> str:
    """Empty if the program is missing, hangs or fails."""
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, timeout=20, check=True, text=True, errors="replace").stdout
    return ""


def find_toolkit() -> Toolkit:
    """The first that suits the cards and the driver. An old one on the PATH does not hide a newer one."""
    faults = []
    for nvcc in _compilers():
        if not (fault := _fault(nvcc)):
            return Toolkit(nvcc)
        faults.append(f"  {nvcc}: {fault}")
    if faults:
        return Toolkit(None, ("No CUDA Toolkit here can build for this GPU.", *faults, _INSTALL))
    return Toolkit(None, (f"Building for an NVIDIA GPU needs a CUDA Toolkit, and no nvcc was found. {_INSTALL}",))


def _compilers() -> list[str]:
    """The toolkit's installers leave it off the PATH."""
    installed = [folder for root in _ROOTS for folder in root.glob("cuda*")]
    installed.sort(key=lambda folder: [int(number) for number in re.findall(r"\d+", folder.name)], reverse=True)
    folders = filter(None, (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), *installed))
    chosen = os.environ.get("CUDACXX")
    names = [chosen] if chosen else ["nvcc", *(f"{folder}/bin/nvcc" for folder in folders)]
    return list(dict.fromkeys(filter(None, map(shutil.which, names))))


def _fault(nvcc: str) -> str | None:
    if not (release := re.search(r"release ((\d+)\.\d+)", output_of(nvcc, "--version"))):
        return "does not run."
    if "CMAKE_CUDA_ARCHITECTURES" in os.environ.get("CMAKE_ARGS", ""):
        return None  # the user has said which cards to build for
    driver = re.search(r"CUDA Version: ((\d+)\.\d+)", output_of("nvidia-smi"))
    if driver and int(release[2]) > int(driver[2]):
        return f"CUDA {release[1]} is too new for the driver, which runs up to {driver[1]}. A newer driver would do."
    targets = {int(number) for number in re.findall(r"compute_(\d+)", output_of(nvcc, "--list-gpu-arch"))}
    cards = output_of("nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader")
    for name, major, minor in re.findall(r"^(.+), (\d+)\.(\d)\s*$", cards, re.MULTILINE):
        if (capability := int(major + minor)) < min(targets, default=0):
            return f"CUDA {release[1]} no longer builds for the {name}, which needs an older one."
        if capability not in targets:
            needed = f"{_FIRST_RELEASE[capability]} or later" if capability in _FIRST_RELEASE else "a later one"
            return f"CUDA {release[1]} is too old for the {name}, which needs {needed}."
    return None
