"""`--out`, on a scripted model."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import lab as api
from lab.cli.tryout import try_
from lab.errors import RunFailed
from lab.report.addition import Addition, Finding
from lab.report.parts import strong
from lab.store.find import find_run
from lab.tryout.out_folder import RECORD
from lab.tryout.report.comment import comment
from tests.scripted import system_of
from tests.tryout.prompted import PROMPT, commit, git, study_in, summary_of, write

OUT = Path("out")
GATE = ("try", "old.md", "new.md", "--study", "s", "--strict", "--out", OUT)
WORKFLOW = re.search(r"```yaml\n(.*?)```", (Path(__file__).parents[2] / "docs/try.md").read_text("utf-8"), re.S)[1]


@pytest.fixture(autouse=True)
def project(private_folders, model):
    study_in(Path("s"), 3)
    write(Path("old.md"), "Quote the step.")
    write(Path("new.md"), "Quote the step. Be kind.")


def held(folder=OUT):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def said():
    return json.loads(held()["summary.json"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "pairs", "words", "gate", "code"),
    [
        ("Quote the step. Be kind.", 60, (), "pass", 0),
        ("When in doubt, block it.", 24, (), "worse", 3),
        ("Quote the step. Be kind.", 3, (), "cannot tell", 3),
        ("When in doubt, block it.", 24, ("--quick",), None, 3),
    ],
)
def test_it_holds_the_report_and_the_gates_result(lab, new, pairs, words, gate, code):
    study_in(Path("s"), pairs)
    write(Path("new.md"), new)
    assert (lab(*GATE, *words).exit_code, said()["gate"]) == (code, gate)
    files = held()
    text = files.pop("comment.md")
    assert files == held(find_run(Path("s"), None).report_folder)
    assert ("the gate passes" in text, "This is a quick run" in text) == (gate == "pass", gate is None)
    assert [each["metric"] for each in said()["hypotheses"]][:2] == ["accuracy", "false_hold_rate"]
    lab("report", "--study", "s")
    assert summary_of(Path("s"))["gate"] == gate


def test_an_unchanged_prompt_replaces_an_earlier_answer_with_a_pass(lab):
    lab(*(word for word in GATE if word != "--strict"))
    earlier = said()
    write(Path("new.md"), "Quote the step.")
    assert (earlier["gate"], lab(*GATE).exit_code, said()["gate"], said().keys()) == (None, 0, "pass", earlier.keys())
    assert sorted(path.name for path in OUT.iterdir()) == [RECORD, "comment.md", "summary.json"]
    assert "The prompt is unchanged" in held()["comment.md"]


@pytest.mark.parametrize(
    "words", ["--base main", "--hours nan", "--hours soon", "--no-such-option", "--verdict-words GO", "--model", ""]
)
@pytest.mark.slow
def test_a_try_that_is_refused_or_fails_leaves_no_earlier_answer(lab, model, words):
    def fail(request):
        raise RunFailed("The server went away.")

    mine = write(OUT / "figures" / "mine.svg", "Mine.")
    lab(*GATE)
    model.script = fail
    write(Path("new.md"), "Another.")
    assert lab(*GATE, *words.split()).exit_code == (2 if words else 1)
    assert (sorted(held()), mine.read_text()) == (["comment.md", "figures/mine.svg", "summary.json"], "Mine.")
    assert (said()["gate"], said()["complete"], "did not finish" in held()["comment.md"]) == (None, False, True)


@pytest.mark.parametrize("name", ["summary.json", "comment.md", "report.md"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_file_of_the_users_is_never_replaced_and_is_noticed_before_the_run(lab, model, name, edited):
    if edited:
        lab(*GATE)
    model.requests.clear()
    write(OUT / name, "Mine.")
    write(Path("new.md"), "Another.")
    result = lab(*GATE)
    assert (result.exit_code, f"would replace {name}" in result.output, model.requests) == (2, True, [])
    assert (held()[name], "report.html" in held()) == ("Mine.", False)


def test_nothing_is_written_through_a_link_or_over_a_file(lab):
    write(Path("elsewhere/forest.svg"), "Mine.")
    OUT.mkdir()
    (OUT / "figures").symlink_to("../elsewhere")
    assert (lab(*GATE).exit_code, held(Path("elsewhere"))) == (2, {"forest.svg": "Mine."})
    assert "is not a folder" in lab("try", "new.md", "--out", "old.md").output


@pytest.mark.slow
def test_an_ablations_comment_quotes_nothing_and_its_trimmed_prompt_can_be_tried_in_place(lab, model):
    plain = model.script
    model.script = lambda request: f"You said: {system_of(request)}\n{plain(request)}"
    lab("try", write(Path("p.md"), PROMPT), "--study", study_in(Path("s"), 60).absolute(), "--ablate", "--out", OUT)
    text, trimmed = held()["comment.md"], held()["trimmed.md"]
    assert "Part 3 hurts in discrimination." in text
    assert not re.search(r"You said|Quote the step|block it|Caution|/|\]\(", text)
    assert lab("try", "p.md", OUT / "trimmed.md", "--study", "s", "--out", OUT).exit_code == 0
    assert held()["trimmed.md"] == trimmed


@pytest.mark.parametrize(
    ("caveat", "detail", "headline", "kept"),
    [(1, 1, 1, "Mind this. @"), (1, 40, 1, "Mind this. @"), (200, 1, 1, "Mind this. …"), (1, 1, 900, "too long")],
)
@pytest.mark.slow
def test_the_comment_is_short_and_safe_and_gives_no_answer_without_its_caveats(caveat, detail, headline, kept):
    tried, hostile = api.try_prompt("new.md", study="s")._tried, "@all <b> [a](b) 語 "
    added = Addition(
        Finding(hostile * headline, (hostile * detail,) * 9), [(strong("Mind this."), " ", hostile * caveat)]
    )
    text = comment(tried, [added])
    page = MarkdownIt().render(text)
    assert len(text.encode()) < 3000
    assert kept in re.sub("</?strong>", "", page)
    assert not re.search("<b>|<a |@all", page)


def test_the_documented_workflows_command_gates_a_merge(lab, monkeypatch):
    [command] = [step["run"] for step in yaml.safe_load(WORKFLOW)["jobs"]["try"]["steps"] if "run" in step]
    words = shlex.split(command.replace("$RUNNER_TEMP", "temp"))
    assert (words[:2], try_.make_context("try", words[2:]).params["strict"]) == (["lab", "try"], True)
    commit({"AGENTS.md": "Quote the step."})
    git("switch", "-c", "change")
    commit({"AGENTS.md": "Quote the step. Be kind."})
    git("switch", "--detach", "main")
    git("merge", "--no-ff", "change", "-m", "Merge")
    git("clone", "--depth", "2", Path.cwd().as_uri(), "checkout")
    monkeypatch.chdir("checkout")
    assert lab(*words[1:], "--study", "s").exit_code == 3
    assert "the data cannot tell" in held(Path("temp/try"))["comment.md"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_documented_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", write(Path("prompt.yml"), WORKFLOW)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
