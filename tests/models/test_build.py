import shlex
import sys
from importlib.metadata import distributions

import pytest

from lab.models import build, toolkit
from scripts import install


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A Linux machine whose programs and devices are the files in one folder."""
    for name in ("CUDACXX", "CUDA_HOME", "CUDA_PATH", "CXX", "CMAKE_ARGS", "CMAKE_BUILD_PARALLEL_LEVEL", "LAB_WHEELS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(build, "_DEVICES", tmp_path)
    monkeypatch.setattr(toolkit, "_ROOTS", (tmp_path,))
    monkeypatch.setattr(install, "distributions", lambda name: [])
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


TARGETS = {"11.5": (35, 61, 75, 86), "12.4": (50, 61, 75, 86, 89), "12.8": (50, 61, 89, 120), "13.0": (75, 89, 120)}
CARDS = {"GTX 1080": "6.1", "RTX 4090": "8.9", "RTX 5090": "12.0"}


def nvcc(path, release):
    targets = " ".join(f"compute_{number}" for number in TARGETS[release])
    return program(path, f'[ "$1" = --version ] && echo "Cuda compilation tools, release {release}," || echo {targets}')


def driver(folder, card, cuda):
    program(folder / "nvidia-smi", f'[ "$1" ] && echo "{card}, {CARDS[card]}" || echo "| CUDA Version: {cuda} |"')


@pytest.mark.parametrize(
    ("card", "cuda", "chosen"),
    [
        ("RTX 5090", "13.0", "cuda-13.0/bin/nvcc"),
        ("RTX 5090", "12.9", "cuda-12.8/bin/nvcc"),
        ("GTX 1080", "13.0", "nvcc"),
        ("RTX 4090", "12.2", "cuda-12.8/bin/nvcc"),
    ],
)
def test_the_toolkit_suits_the_card_and_the_driver_whatever_is_on_the_path(bare, card, cuda, chosen):
    assert "no nvcc was found" in toolkit.find_toolkit().problems[0]
    driver(bare, card, cuda)
    nvcc(bare / "nvcc", "11.5")
    for release in ("12.4", "12.8", "13.0"):
        nvcc(bare / f"cuda-{release}/bin/nvcc", release)
    assert build.build_variables("CUDA")["CUDACXX"] == str(bare / chosen)


@pytest.mark.parametrize(
    ("card", "cuda", "release", "words"),
    [
        ("RTX 5090", "13.0", "12.4", "12.4 is too old for the RTX 5090, which needs 12.8 or later"),
        ("RTX 4090", "13.0", "11.5", "needs 11.8 or later"),
        ("GTX 1080", "13.0", "13.0", "no longer builds for the GTX 1080"),
        ("RTX 4090", "12.4", "13.0", "too new for the driver, which runs up to 12.4"),
    ],
)
def test_a_toolkit_that_would_fail_is_named_unless_the_user_names_the_cards(
    bare, monkeypatch, card, cuda, release, words
):
    driver(bare, card, cuda)
    nvcc(bare / "nvcc", release)
    assert words in toolkit.find_toolkit().problems[1]
    monkeypatch.setenv("CMAKE_ARGS", "-DCMAKE_CUDA_ARCHITECTURES=80")
    assert toolkit.find_toolkit().nvcc


@pytest.mark.parametrize(("gib", "backend", "jobs"), [(8, "CUDA", 3), (8, None, 6), (2, "CUDA", 1), (128, "CUDA", 32)])
def test_build_jobs_are_capped_by_ram(bare, monkeypatch, gib, backend, jobs):
    monkeypatch.setattr(build.os, "cpu_count", lambda: 32)
    monkeypatch.setattr(build.os, "sysconf", {"SC_PHYS_PAGES": gib << 18, "SC_PAGE_SIZE": 4096}.get)
    assert build.build_variables(backend)["CMAKE_BUILD_PARALLEL_LEVEL"] == str(jobs)


def test_the_mending_command_rebuilds_the_pinned_version_in_this_python(machine, monkeypatch):
    machine("CUDA")
    monkeypatch.setattr(sys, "executable", "/my env/bin/python")
    *words, pin = shlex.split(build.rebuild_advice("CUDA")[-1])
    assert words[0] == "CMAKE_ARGS=-DLLAVA_BUILD=OFF -DGGML_CUDA=ON"
    assert words[2:4] == ["CUDACXX=/opt/cuda 12/bin/nvcc", "CUDAToolkit_ROOT=/opt/cuda 12"]
    assert words[4:8] == ["/my env/bin/python", "-m", "pip", "install"]
    assert words[8:] == ["--force-reinstall", "--no-deps", "--no-cache-dir", "--no-binary", "llama-cpp-python"]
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
    with pytest.raises(SystemExit, match=r"(?s)CUDA Toolkit.*LAB_WHEELS.*LAB_ALLOW_CPU=1"):
        install.install()
    assert not pip.exists()
    monkeypatch.setenv("LAB_ALLOW_CPU", "1")
    assert install.install() == 0
    assert "CUDA" not in pip.read_text()


def test_set_up_stops_without_a_compiler(bare):
    with pytest.raises(SystemExit, match=r"C\+\+ compiler"):
        install.install()


def test_a_prebuilt_wheel_needs_no_toolkit_now_or_at_the_next_set_up(machine, pip, monkeypatch):
    machine("CUDA", nvcc=None)
    monkeypatch.setenv("LAB_WHEELS", "INDEX")
    assert install.install() == 0
    assert pip.read_text().endswith("--extra-index-url INDEX --only-binary llama-cpp-python\n")
    monkeypatch.delenv("LAB_WHEELS")
    monkeypatch.setattr(install, "distributions", distributions)
    assert install.install() == 0
    assert pip.read_text().endswith("--editable .\n")
