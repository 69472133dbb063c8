"""Install the lab into the running Python, with llama.cpp built for this machine's GPU. The Makefile calls this."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

from lab.models import build


def choose_backend() -> build.Backend | None:
    """Stops with what is missing, before minutes go into a build that cannot work."""
    if not any(map(shutil.which, (os.environ.get("CXX") or "c++", "g++", "clang++"))):
        sys.exit(
            "Building llama.cpp needs a C++ compiler. Install one: `sudo apt install build-essential` on Debian "
            "or Ubuntu, `xcode-select --install` on macOS."
        )
    backend = build.machine_backend()
    if backend == "CUDA" and (problems := build.find_toolkit().problems):
        if build.cpu_allowed():
            return None
        wheels = f"{build.WHEEL_ADVICE} and run `{build.WHEELS}=INDEX make setup`."
        sys.exit("\n".join(("This machine has an NVIDIA GPU.", *problems, wheels, build.CPU_ADVICE)))
    return backend


def _has_pinned_version() -> bool:
    """Then pip builds nothing, so a wheel that was installed before needs no compiler now."""
    project = Path(__file__).parent.parent.joinpath("pyproject.toml").read_text(encoding="utf-8")
    return any(f'"{build.PACKAGE}=={found.version}"' in project for found in distributions(name=build.PACKAGE))


def install() -> int:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", "."]
    if index := os.environ.get(build.WHEELS):
        return subprocess.run(
            [*command, "--extra-index-url", index, "--only-binary", build.PACKAGE], check=False
        ).returncode
    if _has_pinned_version():
        return subprocess.run(command, check=False).returncode
    backend = choose_backend()
    if backend or os.environ.get("CMAKE_ARGS"):
        command += build.FRESH_BUILD
    print(f"Installing the lab, and building llama.cpp for {backend or 'the CPU'}. This takes minutes.", flush=True)
    return subprocess.run(command, env=os.environ | build.build_variables(backend), check=False).returncode


if __name__ == "__main__":
    sys.exit(install())
