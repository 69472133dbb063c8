"""Real processes, terminals, pipes and signals."""

import fcntl
import json
import os
import pty
import signal
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from lab.store.find import find_run
from lab.study.save import save_study
from tests.scripted import make_study

pytestmark = pytest.mark.slow
PROGRAM = [sys.executable, "-m", "tests.run.unwatched"]
ROOT = str(Path(__file__).parents[2])


@pytest.fixture
def start():
    save_study(make_study(12), Path())
    Path("p.md").write_text("Be exact.")
    started = []

    def start(*words, **streams):
        started.append(subprocess.Popen([*PROGRAM, *words], env=os.environ | {"PYTHONPATH": ROOT}, **streams))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate() if process.stderr and not process.stderr.closed else process.wait()


def until_held(process):
    while not Path("held").exists():
        assert process.poll() is None
        time.sleep(0.05)


def summary():
    return json.loads((find_run(Path(), None).report_folder / "summary.json").read_bytes())


def listed(lab):
    return " ".join(lab("runs", "--study", ".").output.split())


@pytest.mark.parametrize(
    ("words", "hangs_up"), [(["run"], False), (["try", "p.md", "--study", "."], True), (["api"], True)]
)
def test_a_closed_terminal_does_not_cost_the_run(start, words, hangs_up):
    """A disowned job gets no SIGHUP, and only its writes fail."""
    terminal, side = pty.openpty()
    takes_it = (lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if hangs_up else None
    process = start(*words, stdin=side, stdout=side, stderr=side, start_new_session=True, preexec_fn=takes_it)
    os.close(side)

    def read():
        with suppress(OSError):
            while not Path("held").exists():
                os.read(terminal, 65_536)

    (reader := threading.Thread(target=read)).start()
    until_held(process)
    reader.join()
    os.close(terminal)
    Path("go").touch()
    assert (process.wait(), summary()["complete"]) == (0, True)


def test_nor_does_a_pipe_whose_reader_goes(start):
    process = start("run", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    process.stdout.readline()
    process.stdout.close()
    Path("go").touch()
    assert (process.wait(), summary()["complete"]) == (0, True)


def test_the_command_starts_again_after_llama_cpp_aborts(start):
    Path("aborts").write_text("1")
    Path("go").touch()
    process = start("run", "--strict", stdout=subprocess.PIPE, text=True)
    assert "llama.cpp aborted: ggml-cuda.cu:1: CUDA error" in process.communicate()[0]
    assert (process.returncode, summary()["complete"]) == (3, True)  # it has no hypothesis to support


def test_a_program_that_calls_the_api_is_not_started_again_and_still_gets_its_report(start, lab):
    Path("aborts").write_text("1")
    assert start("api", stdout=subprocess.DEVNULL).wait() == -signal.SIGABRT
    assert (summary()["replies"], "llama.cpp aborted" in listed(lab)) == (120, True)


def test_sigterm_leaves_a_report_and_its_cause(start, lab):
    until_held(process := start("run", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True))
    process.terminate()
    assert "To resume: lab run --study" in process.communicate()[1]
    assert (process.returncode, summary()["replies"], summary()["complete"]) == (143, 120, False)
    assert "SIGTERM" in listed(lab)


def test_kill_9_leaves_the_last_report_and_when_it_last_worked(start, lab, monkeypatch):
    until_held(process := start("run", stdout=subprocess.DEVNULL))
    while not (find_run(Path(), None).report_folder / "report.html").exists():
        time.sleep(0.05)
    assert "running, at" in listed(lab)
    assert "To resume" not in listed(lab)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert 0 < summary()["replies"] < 240
    assert all(words in listed(lab) for words in ("stopped at", "Last at work at 20", "kill -9", "To resume: lab run"))
    monkeypatch.setattr(psutil, "boot_time", lambda: time.time() + 1)
    assert "power cut" in listed(lab)
