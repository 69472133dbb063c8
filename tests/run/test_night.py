"""Whatever ends a run, the morning has a report, a cause and a command that resumes."""

import json
import re
import shlex
from pathlib import Path

import pytest

import lab as api
from lab.errors import DeviceFailed, RunFailed
from lab.report import drawing
from lab.report.parts import Figure
from lab.run import night, patience
from lab.run.causes import without_secrets
from lab.store.find import find_run, tries_folder
from lab.store.run import list_runs
from lab.study.save import save_study
from tests.mock_server import MockServer
from tests.scripted import ScriptedEngine, good_reviewer, make_study, run_study
from tests.tryout.prompted import PROMPT, commit, prompted, study_in, write


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(drawing, "figure", lambda name, title, caption, *_: Figure(name, caption, "<svg/>"))


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(patience, "sleep", (waits := []).append)
    return waits


def failing(engine, error, *at, script=good_reviewer):
    def fails(request):
        if len(engine.requests) in at:
            raise error
        return script(request)

    engine.script = fails
    return engine


def resume_words(said):
    return shlex.split(re.search(r"To resume[^:]*: (.*)", said)[1])


def summary(run):
    return json.loads((run.report_folder / "summary.json").read_bytes())


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (RunFailed("The file is damaged."), "The file is damaged."),
        (KeyboardInterrupt(), "Ctrl-C"),
        (ZeroDivisionError("by zero"), "An unexpected error: ZeroDivisionError: by zero"),
        (OSError(28, "No space left on device"), "No space left on device"),
    ],
)
def test_any_end_leaves_a_report_a_cause_and_a_command_for_any_folder(lab, scripted, monkeypatch, error, cause):
    save_study(make_study(12), root := Path("my study").absolute())
    failing(scripted, error, 95)
    with pytest.raises((type(error), RunFailed)) as raised:
        api.run_study("my study")
    assert (summary(run := find_run(root, None))["replies"], summary(run)["complete"]) == (80, False)
    monkeypatch.chdir(root / "fixtures")
    said = lab("runs", "--study", "..").output
    assert re.search(rf"Stopped at 20\d\d-\d\d-\d\d \d\d:\d\d\. .*{cause}", " ".join(said.split()))
    assert raised.value.__notes__[0].endswith("report.html")
    monkeypatch.chdir("/")
    assert lab(*resume_words(said)[1:]).exit_code == 0
    assert (list_runs(root), summary(run)["complete"]) == ([run], True)
    assert "To resume" not in lab("runs", "--study", root).output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "at"),
    [
        (["p.md", "--ablate", "--study", "s", "--verdict-words", "SHIP,HOLD", "--placement", "system"], 520),
        (["p.md", "--base", "HEAD", "--strict", "--out", "out", "--study", "s", "--fresh"], 60),
        (["p.md", "none.md", "sub/p.md", "same.md", "--study", "s", "--instruction", "-- Say it."], 60),
        (["p.md", "--quick", "--voices", "clean,profane", "--model", "./m.gguf"], 60),
    ],
)
def test_a_try_resumes_from_its_sealed_prompts_after_its_files_have_changed(lab, scripted, monkeypatch, words, at):
    study_in(Path("s"), 10)
    commit({"p.md": "Be brief.", "none.md": "Be rude.", "sub/p.md": "Be kind.", "same.md": "Be kind."})
    write(Path("p.md"), f"---\na: 1\n---\n{PROMPT}")
    root, out = Path("s").absolute() if "s" in words else tries_folder(), Path("out").absolute()
    failing(scripted, KeyboardInterrupt, at, script=prompted() if "s" in words else lambda _: "HOLD")
    stopped = lab("try", *words)
    assert (stopped.exit_code, summary(run := find_run(root, None))["complete"]) == (130, False)
    if "--out" in words:
        said = json.loads((out / "summary.json").read_bytes())
        assert (said["gate"], said["complete"], summary(run)["gate"]) == (None, False, None)
        assert "no answer" in (out / "comment.md").read_text()
    write(Path("p.md"), "Edited overnight.")
    monkeypatch.chdir("/")
    command = resume_words(lab("runs", "--study", root).output)
    assert command == resume_words(stopped.output)
    assert (f"LAB_TRIES={root}" in command) == ("s" not in words)
    assert lab(*command[command.index("lab") + 1 :]).exit_code in (0, 3)
    assert (find_run(root, None), run.ended, (out / "report.html").exists()) == (run, True, "--out" in words)


@pytest.mark.slow
def test_a_report_can_be_written_after_every_block(lab, scripted, monkeypatch):
    monkeypatch.setattr(night, "_FIRST_REPORT_SECONDS", 0)
    monkeypatch.setattr(night, "_REPORT_SHARE", float("inf"))
    scripted.script, written, write_report = prompted(), [], api.Results.write_report
    scripted.identity = scripted.identity.model_copy(update={"block_size": 24})
    monkeypatch.setattr(api.Results, "write_report", lambda it: (written.append(it.complete), write_report(it))[1])
    root = study_in(Path("s"), 10, seeds=[1], turns=["disagree", "agree"])
    said = lab("try", write(Path("p.md"), "Be exact."), "--study", root).output
    assert "No report could be written" not in said
    assert written == [False] * (len(find_run(root, None).manifest.blocks) - 1) + [True]


def test_a_report_that_fails_on_the_way_costs_nothing(lab, scripted, monkeypatch):
    monkeypatch.setattr(night, "_FIRST_REPORT_SECONDS", 0)
    write_report = api.Results.write_report
    monkeypatch.setattr(
        api.Results, "write_report", lambda it, **how: write_report(it, **how) if it.complete else 1 / 0
    )
    save_study(make_study(8), Path())
    result = lab("run")
    assert (result.exit_code, "No report could be written. An unexpected error" in result.output) == (0, True)


def test_a_device_that_fails_for_a_while_is_waited_out_and_changes_no_reply(tmp_path, waits):
    whole = run_study(tmp_path / "whole", make_study(12))
    run = run_study(
        tmp_path / "busy", make_study(12), failing(ScriptedEngine(), DeviceFailed("Full."), 50, 51, 52, 200)
    )
    assert waits == [5, 10, 20, 5]
    assert list(map(run.read, run.manifest.blocks)) == list(map(whole.read, whole.manifest.blocks))


def test_one_that_never_recovers_ends_the_run_and_one_that_cannot_start_says_so_at_once(tmp_path, waits):
    engine = failing(ScriptedEngine(), DeviceFailed("Full."), *range(50, 1000))
    with pytest.raises(DeviceFailed):
        run_study(tmp_path, make_study(12), engine)
    assert 1.5 < sum(waits) / 3600 < 2.5
    waits.clear()
    engine.start = lambda: engine.script(None)
    with pytest.raises(DeviceFailed):
        run_study(tmp_path, make_study(12), engine)
    assert waits == []


@pytest.mark.slow
def test_a_servers_address_and_key_are_never_stored(lab, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "sk-very-secret")
    save_study(make_study(12), Path())
    with MockServer() as server:

        def fail(*_):
            raise RunFailed(f"{server.url}/chat refused sk-very-secret.")

        monkeypatch.setattr("lab.run.runner.generate_blocks", fail)
        assert lab("run", "--endpoint", server.url).exit_code == 1
    said = lab("runs", "--study", ".").output
    assert "URL refused KEY." in said
    assert resume_words(said)[0] == "LAB_API_KEY=KEY"
    assert resume_words(said)[-2:] == ["--endpoint", "URL"]
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert (b"secret" in stored, b"127.0.0.1" in stored) == (False, False)


@pytest.mark.parametrize(
    ("endpoint", "text"),
    [
        ("gpu-box:8080", "No route to GPU-box:8080."),
        ("http://me:p%40ss@gpu-box/v1", "No route to gpu-box."),
        ("http://[::1]:8080", "No route to http://[::1]:8080/v1/models."),
    ],
)
def test_an_address_is_known_in_any_spelling(endpoint, text):
    assert without_secrets(text, endpoint) == "No route to URL."
