"""Install the lab into the running Python, with llama.cpp built for this machine's GPU. The Makefile calls this."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

from lab.models import build


def choose_backend() -> build.Backend | None:
    """Stops with what is missing, before minutes go into a build that cannot work."""
    if not any(map(shutil.which, (os.environ.get("CXX") or "c++", "g++", "clang++"))):
        sys.exit(
            "Building llama.cpp needs a C++ compiler. Install one: `sudo apt install build-essential` on Debian "
            "or Ubuntu, `xcode-select --install` on macOS."
        )
    backend = build.machine_backend()
    if backend == "CUDA" and not build.find_nvcc():
        if build.cpu_allowed():
            return None
        sys.exit(f"This machine has an NVIDIA GPU. {build.NO_TOOLKIT}\n{build.CPU_ADVICE}")
    return backend


def install() -> int:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", "."]
    backend = choose_backend()
    if backend or os.environ.get("CMAKE_ARGS"):
        command += build.FRESH_BUILD
    if not find_spec("llama_cpp"):
        print(f"Installing the lab, and building llama.cpp for {backend or 'the CPU'}. This takes minutes.", flush=True)
    return subprocess.run(command, env=os.environ | build.build_variables(backend), check=False).returncode


if __name__ == "__main__":
    sys.exit(install())
