"""`lab pull` and `lab doctor`, and the check of the build that they share with `lab run`."""

import builtins

import pytest

from lab.models.presets import PRESETS
from tests.workstations import card


@pytest.fixture(autouse=True)
def presets(hub, machine, tmp_path, monkeypatch):
    hub.add(PRESETS["30b"].repo, PRESETS["30b"].file)
    machine(None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def study(lab, tmp_path):
    lab("init", tmp_path / "study", "--template", "demo")
    return tmp_path / "study"


def fits(output):
    return {row[0]: row[5] for row in map(str.split, output.splitlines()) if row[4:5] == ["GiB"]}


def test_pull_prints_only_the_path_on_standard_output(lab):
    first, again = lab("pull", "30b"), lab("pull", "30b")
    assert (first.exit_code, first.stdout) == (0, again.output)
    (path,) = first.stdout.splitlines()
    assert path.startswith("/") and path.endswith(PRESETS["30b"].file)


def test_pull_takes_the_studys_model_from_the_studys_folder(lab, study):
    (study / "m.gguf").write_bytes(b"GGUF")
    text = study / "preregistration.md"
    text.write_text(text.read_text().replace("model: tiny", "model: m.gguf"))
    assert lab("pull", "--study", study).stdout == f"{study / 'm.gguf'}\n"
    assert lab("pull").exit_code == lab("doctor", "--study", "absent").exit_code == 2


@pytest.mark.parametrize("command", [("pull", "30b"), ("run", "--model", "30b"), ("doctor",)])
@pytest.mark.parametrize(("backend", "option"), [("CUDA", "-DGGML_CUDA=ON"), ("Metal", "-DGGML_METAL=ON")])
def test_a_cpu_build_beside_a_gpu_stops_before_any_download(lab, hub, machine, study, command, backend, option):
    machine(backend)
    result = lab(*command, "--study", study)
    assert result.exit_code == 1
    assert all(words in result.stderr for words in ("CPU only", option, "--no-cache-dir", "LAB_ALLOW_CPU=1"))
    assert not hub.requests
    assert not (study / "runs").exists()


def test_the_cpu_can_be_allowed(lab, machine, monkeypatch):
    machine("CUDA", nvcc=None)
    assert "CUDA Toolkit" in lab("pull", "30b").stderr
    monkeypatch.setenv("LAB_ALLOW_CPU", "1")
    assert lab("pull", "30b").exit_code == 0


def test_a_gpu_build_that_sees_no_gpu_is_not_told_to_rebuild(lab, machine, monkeypatch):
    machine("CUDA", built=True)
    result = lab("pull", "30b")
    assert result.exit_code == 1
    assert "sees none" in result.stderr and "nvidia-smi" in result.stderr and "pip" not in result.stderr
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "CUDA_VISIBLE_DEVICES is ''" in lab("pull", "30b").stderr


def test_a_build_that_cannot_be_loaded_is_explained(lab, monkeypatch):
    real = builtins.__import__

    def failing(name, *rest, **named):
        if name == "lab.engine.local.native":
            raise RuntimeError("libcuda.so.1: cannot open shared object file")
        return real(name, *rest, **named)

    monkeypatch.setattr(builtins, "__import__", failing)
    result = lab("doctor")
    assert result.exit_code == 1
    assert "libcuda.so.1" in result.stderr and "--force-reinstall" in result.stderr


def test_doctor_says_what_fits_and_downloads_nothing(lab, hub, machine):
    machine("CUDA", built=True, gpus=[card(24, used=1, name="Card 24")])
    whole, limited = lab("doctor", "--model", "30b"), lab("doctor", "--gpu-memory", 8)
    assert "Card 24, 23.0 of 24.0 GiB free" in whole.stdout and "download of 18.6 GB" in whole.stdout
    assert fits(whole.stdout) == {"30b": "yes", "4b": "yes", "small": "yes", "tiny": "yes"}
    assert fits(limited.stdout) == {"30b": "partly", "4b": "yes", "small": "yes", "tiny": "yes"}
    assert not hub.requests
