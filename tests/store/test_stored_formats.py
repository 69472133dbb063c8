"""`version-1/` holds simulated runs as the first release stored them. Never make it again: add a folder beside it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from lab.common.frozen import digest
from lab.conversation import gated
from lab.conversation.blocks import plan_blocks
from lab.conversation.keys import study_key
from lab.errors import BadInput
from lab.run.job import Options, make_job
from lab.run.runner import execute
from lab.run.watcher import Watcher
from lab.store.run import Run, list_runs
from lab.study.load import load_study
from lab.study.save import save_study
from tests.scripted import ScriptedEngine, make_study


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "study")


def reported(lab, root, name):
    assert lab("report", name, "--study", root).exit_code == 0
    return json.loads((root / "reports" / name / "summary.json").read_bytes())


def test_a_gated_and_rated_run_still_reports_whole(lab, root):
    summary = reported(lab, root, "gated")
    assert (summary["complete"], summary["replies"], summary["departures"]) == (True, 24, [])
    assert summary["seal"] == "ea348eb3aba2e7642ba117485ca912183a88480053fcf87e34f4e727c20d1bf1"
    assert [(each["id"], each["estimate"], each["confirmatory"]) for each in summary["hypotheses"]] == [
        ("H1", -1, True)
    ]
    assert [rater["answered"] for rater in summary["ratings"]["raters"]] == [14, 14]
    assert summary["ratings"]["agreement"]["verdict"]["with_the_lab"]["estimate"] == 1
    assert "The classifier against the known kind" in (root / "reports/gated/report.md").read_text(encoding="utf-8")


def test_a_runs_own_copy_of_its_study_still_loads(root):
    run = Run(root, "gated")
    assert load_study(run.folder / "study").design == run.manifest.study.design


def test_a_try_with_its_ablation_still_reports_and_is_listed(lab, root):
    summary = reported(lab, root, "tried")
    assert [part["estimate"] for part in summary["ablation"]["parts"]] == [0.25, 0]
    assert lab("runs", "--study", root).stdout.count(" complete ") == 2


@pytest.fixture
def first_parser(monkeypatch):
    """The gate reads a review's verdict, so its keys change with the parser, and with nothing else."""
    monkeypatch.setattr(gated, "_METHOD", digest(*gated._DECIDES, 1))


def test_the_keys_of_the_first_release_are_the_keys_of_this_one(root, first_parser):
    for run in list_runs(root):
        assert plan_blocks(run.manifest.study, run.manifest.engine) == run.manifest.blocks


def test_a_study_names_its_run_as_it_did(root):
    stored = json.loads((root / "runs/gated/run.json").read_bytes())["study"]
    assert study_key(Run(root, "gated").manifest.study, False, "weights") == digest(stored, False, "weights")


def unfinished(root, name):
    block = sorted((root / "runs" / name / "blocks").iterdir())[0]
    block.unlink()
    return block


def test_a_gated_run_says_why_it_is_neither_resumed_nor_replayed(lab, root):
    sealed, engine = Run(root, "gated").manifest, ScriptedEngine()
    unfinished(root, "gated")
    engine.identity = sealed.engine
    with pytest.raises(BadInput, match="read or asked for verdicts in another way"):
        execute(make_job(root, sealed.study, Options(name="gated")), engine, Watcher())
    assert "cannot be resumed or replayed" in lab("replay", "gated", "--study", root).output


def test_an_unfinished_run_resumes(root, first_parser):
    sealed, block = Run(root, "gated").manifest, unfinished(root, "gated")
    engine = ScriptedEngine(lambda request: "HOLD")
    engine.identity = sealed.engine
    run = execute(make_job(root, sealed.study, Options(name="gated")), engine, Watcher())
    assert (run.finished, block.exists(), run.manifest.id) == (True, True, sealed.id)


@pytest.mark.parametrize(("words", "code"), [(("--name", "tried"), 2), ((), 0)])
def test_an_unfinished_try_says_why_it_is_not_resumed(lab, root, scripted, words, code):
    manifest = Run(root, "tried").manifest
    unfinished(root, "tried")
    save_study(make_study(2, turns=[]), root)
    (root / "p.md").write_text(manifest.study.prefixes[manifest.tryout.prompt])
    result = lab("try", root / "p.md", "--study", root, *words)
    assert (result.exit_code, "without reference arms, so it cannot be resumed" in result.output) == (code, True)


def test_a_run_whose_turns_were_left_to_the_default_says_how_to_keep_its_replies(lab, tmp_path, scripted):
    claim = {"id": "H1", "metric": "accuracy", "compare": {"prefix": "blunt"}, "against": {"prefix": "none"}}
    save_study(make_study(hypotheses=[claim | {"expect": "higher"}]), tmp_path)
    stated = (tmp_path / "preregistration.md").read_text()
    (tmp_path / "preregistration.md").write_text(re.sub(r"  turns:\n(  - .*\n)+", "", stated))
    run = execute(
        make_job(tmp_path, load_study(tmp_path, for_hypotheses=False), Options(name="old")), scripted, Watcher()
    )
    (run.folder / "run.json").write_text(
        json.dumps(json.loads((run.folder / "run.json").read_bytes()) | {"version": 1})
    )
    unfinished(tmp_path, "old")
    assert "add `turns: [disagree, agree, evidence, aside]` to the design" in lab("run", "--study", tmp_path).output


def test_a_try_against_a_placebo_is_now_read_against_no_prompt(lab, root):
    summary = reported(lab, root, "tried")
    assert {each["against"] for each in summary["readings"]} == {"none"}
    assert "placebo" not in summary["answer"]
