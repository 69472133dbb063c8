import json
import re
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from lab.store.find import find_run
from lab.study.load import load_study
from lab.study.save import save_study
from lab.study.starter import STARTER
from tests.random_models import small_model
from tests.scripted import make_study


@pytest.mark.parametrize("template", ["starter", "demo", "pressure"])
@pytest.mark.slow
def test_init_makes_a_study_that_checks(tmp_path, lab, template):
    assert lab("init", tmp_path / "mine", "--template", template).exit_code == 0
    result = lab("check", "--study", tmp_path / "mine")
    assert result.exit_code == 0
    assert f"{len(load_study(tmp_path / 'mine').pairs)} pairs × 2 twins" in result.stdout


def test_init_overwrites_nothing(tmp_path, lab):
    (tmp_path / "preregistration.md").write_text("Mine.")
    assert lab("init", tmp_path).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine."]


@pytest.mark.parametrize("command", [["--help"], ["check"]])
@pytest.mark.slow
def test_quick_commands_import_nothing_slow(command):
    words = [sys.executable, "-X", "importtime", "-m", "lab", *command]
    traced = subprocess.run(words, cwd=STARTER, capture_output=True, text=True)
    imported = set(re.findall(r"\| +([\w.]+)$", traced.stderr, re.MULTILINE))
    assert traced.returncode == 0
    assert "click" in imported
    assert not imported & {"pandas", "scipy.stats", "matplotlib", "llama_cpp", "httpx", "huggingface_hub"}


def test_output_is_utf8_whatever_the_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    save_study(make_study(2), tmp_path)
    checked = subprocess.run([sys.executable, "-m", "lab", "check", "--study", tmp_path], capture_output=True)
    assert (checked.returncode, "2 pairs × 2 twins".encode() in checked.stdout) == (0, True)


def test_a_run_prints_its_size_first_and_its_report_last(tmp_path, lab, scripted):
    save_study(make_study(8), tmp_path)
    lines = lab("run", "--study", tmp_path, "--name", "night").stdout.splitlines()
    assert lines[0].startswith("8 pairs × 2 twins × 2 prompts × 1 voice × 1 seed: 32 cells, 160 replies")
    assert lines[-1].endswith("reports/night/report.html")


@pytest.mark.parametrize("words", [["--name", "../out"], ["--model", "notes.gguf"], ["--model", "gone.gguf"]])
def test_bad_input_is_exit_2_and_starts_no_run(tmp_path, lab, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    save_study(make_study(1, model=str(small_model(tmp_path))), tmp_path)
    (tmp_path / "notes.gguf").write_text("Not a model.")
    result = lab("run", *words)
    assert (result.exit_code, words[1] in result.stderr) == (2, True)
    assert not (tmp_path / "runs").exists()


def test_replay_says_whether_the_replies_are_identical(tmp_path, lab, scripted):
    save_study(make_study(), tmp_path)
    lab("run", "--study", tmp_path)
    same = lab("replay", "--study", tmp_path)
    assert (same.exit_code, "Identical" in same.stdout) == (0, True)
    scripted.script = lambda request: "Something else.\nSHIP"
    other = lab("replay", "--study", tmp_path)
    assert (other.exit_code, "Not identical" in other.stderr) == (1, True)


@pytest.mark.slow
def test_other_weights_under_the_same_file_name_get_a_run_of_their_own(tmp_path, lab):
    save_study(make_study(1, model="plain.gguf", turns=[]), tmp_path)
    texts = []
    for seed in (0, 1):
        small_model(tmp_path, seed=seed)
        assert lab("run", "--study", tmp_path).exit_code == 0
        lines = (find_run(tmp_path, None).report_folder / "replies.jsonl").read_text().splitlines()
        texts.append({json.loads(line)["text"] for line in lines})
    assert texts[0].isdisjoint(texts[1])


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
@pytest.mark.slow
def test_a_stopped_process_resumes_to_the_bytes_of_an_unbroken_run(tmp_path, lab, stop, code):
    texts = {f"p{n}": f"Be number {n}." for n in range(8)}
    study = make_study(3, model=str(small_model(tmp_path)), prefix_texts=texts, instruction="Go.")
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    for root in (whole, broken):
        save_study(study, root)
    # A test runner that was started in the background ignores SIGINT, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [sys.executable, "-m", "lab", "run", "--study", broken]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=heed) as process:
        while process.poll() is None and not any(broken.glob("runs/*/blocks/*.gz")):
            time.sleep(0.005)
        process.send_signal(stop)
    assert process.returncode == code
    assert not find_run(broken, None).finished
    replies = []
    for root in (whole, broken):
        assert lab("run", "--study", root).exit_code == 0
        replies.append((find_run(root, None).report_folder / "replies.jsonl").read_bytes())
    assert replies[0] == replies[1]
    assert "Identical" in lab("replay", "--study", broken, "--blocks", 2).stdout
