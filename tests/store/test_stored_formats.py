"""`version-1/` holds simulated runs as the first release stored them. Never make it again: add a folder beside it."""

import json
import shutil
from pathlib import Path

import pytest

from lab.store.run import Run
from lab.study.load import load_study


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
