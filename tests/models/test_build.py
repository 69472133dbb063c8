import shlex
import sys

import pytest

from lab.models import build
from scripts import install


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A Linux machine whose programs and devices are the files in one folder."""
    for name in ("CUDACXX", "CUDA_HOME", "CUDA_PATH", "CXX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(build, "_DEVICES", tmp_path)
    monkeypatch.setattr(build, "_CUDA_FOLDERS", (str(tmp_path / "cuda"),))
    monkeypatch.setattr(build.platform, "system", lambda: "Linux")
    return tmp_path


@pytest.mark.parametrize(
    ("listed", "device", "backend"),
    [
        (None, "nvidiactl", None),
        ("echo 'GPU 0: NVIDIA L4 (UUID: GPU-0)'", "null", "CUDA"),
        ("echo 'No devices were found'; exit 6", "null", None),
        ("echo 'Driver/library version mismatch'; exit 18", "nvidia0", "CUDA"),
    ],
)
def test_an_nvidia_gpu_is_found_without_llama_cpp(bare, listed, device, backend):
    (bare / device).touch()
    if listed:
        program(bare / "nvidia-smi", listed)
    assert build.machine_backend() == backend


@pytest.mark.parametrize(("processor", "backend"), [("arm64", "Metal"), ("x86_64", None)])
def test_apple_silicon_calls_for_metal(monkeypatch, processor, backend):
    monkeypatch.setattr(build.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(build.platform, "machine", lambda: processor)
    assert build.machine_backend() == backend


def test_nvcc_is_found_off_the_path(bare):
    assert build.find_nvcc() is None
    nvcc = program(bare / "cuda/bin/nvcc", "")
    assert build.find_nvcc() == str(nvcc)


def test_the_mending_command_rebuilds_the_pinned_version_in_this_python(machine, monkeypatch):
    machine("CUDA")
    monkeypatch.setattr(sys, "executable", "/my env/bin/python")
    *words, pin = shlex.split(build.rebuild_advice("CUDA")[-1])
    assert words[:2] == ["CMAKE_ARGS=-DLLAVA_BUILD=OFF -DGGML_CUDA=ON", "CUDACXX=/opt/cuda 12/bin/nvcc"]
    assert words[2:6] == ["/my env/bin/python", "-m", "pip", "install"]
    assert words[6:] == ["--force-reinstall", "--no-deps", "--no-cache-dir", "--no-binary", "llama-cpp-python"]
    assert pin.startswith("llama-cpp-python==0.")


def test_an_environment_without_pip_is_mended_with_uv(monkeypatch):
    monkeypatch.setattr(build, "find_spec", lambda _: None)
    assert " uv pip install --python " in build.rebuild_advice("Metal")[-1]


@pytest.fixture
def pip(bare, monkeypatch):
    """The file in which a stand-in for pip writes how it was called."""
    program(bare / "c++", "")
    monkeypatch.setattr(sys, "executable", str(program(bare / "python", f'echo "$CMAKE_ARGS | $*" >"{bare}/call"')))
    return bare / "call"


@pytest.mark.parametrize(
    ("backend", "option"), [("CUDA", " -DGGML_CUDA=ON"), ("Metal", " -DGGML_METAL=ON"), (None, "")]
)
def test_set_up_builds_for_the_gpu_past_pips_cache(machine, pip, backend, option):
    machine(backend)
    assert install.install() == 0
    assert pip.read_text().startswith(f"-DLLAVA_BUILD=OFF{option} | -m pip install")
    assert ("--no-cache-dir" in pip.read_text()) == bool(backend)


def test_set_up_stops_at_a_gpu_without_its_toolkit_unless_the_cpu_is_allowed(machine, pip, monkeypatch):
    machine("CUDA", nvcc=None)
    with pytest.raises(SystemExit, match=r"(?s)CUDA Toolkit.*LAB_ALLOW_CPU=1"):
        install.install()
    assert not pip.exists()
    monkeypatch.setenv("LAB_ALLOW_CPU", "1")
    assert install.install() == 0
    assert "CUDA" not in pip.read_text()


def test_set_up_stops_without_a_compiler(bare):
    with pytest.raises(SystemExit, match=r"C\+\+ compiler"):
        install.install()
