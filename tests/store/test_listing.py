import json
import re
from pathlib import Path

import pytest

from lab.models.presets import TINY_PARAMETERS
from lab.store.run import Run
from lab.terminal.console import console
from tests.report.runs import dull, run_arms, sharp

SUMMARY = Path("reports/run/summary.json")


@pytest.fixture
def listed(lab, monkeypatch):
    run_arms(Path(), {"none": dull, "idle": dull, "sharp": sharp})
    lab("report")
    monkeypatch.setattr(Run, "intact_rows", None)

    def lines(width):
        monkeypatch.setattr(console(), "_width", width)
        return lab("runs", "--study", ".").stdout.splitlines()[1:-1]

    return lines


def test_the_headline_prompts_numbers_are_columns_or_a_line_and_fit(listed):
    wide, narrow = listed(120), listed(80)
    assert wide[1].split()[-6:] == ["complete", "240", "sharp", "≥+63.5*", "+5.0", "+35.0*"]
    assert narrow[2] == "    sharp: discrimination ≥+63.5*, strictness +5.0, accuracy +35.0*"
    assert max(map(len, wide)) <= 120
    assert max(map(len, narrow)) <= 80


def test_a_summary_of_the_first_release_has_accuracy_alone(listed):
    summary = json.loads(SUMMARY.read_bytes())
    del summary["readings"]
    SUMMARY.write_text(json.dumps(summary))
    assert listed(80)[2] == "    sharp: accuracy +35.0*"


@pytest.mark.parametrize("readings", [[1], [{"prefix": "sharp", "accuracy": 3}], "text"])
@pytest.mark.slow
def test_a_damaged_summary_is_as_none(listed, readings):
    SUMMARY.write_text(json.dumps(json.loads(SUMMARY.read_bytes()) | {"readings": readings}))
    assert listed(80)[2] == "    (not reported yet)"


def test_tiny_has_no_numbers_under_any_name(listed):
    path = Path("runs/run/run.json")
    manifest = json.loads(path.read_bytes())
    manifest["engine"]["parameters"] = TINY_PARAMETERS
    path.write_text(json.dumps(manifest))
    SUMMARY.write_text(json.dumps(json.loads(SUMMARY.read_bytes()) | {"seal": Run(Path(), "run").manifest_hash}))
    assert not re.search(r"35\.0|not reported", " ".join(listed(120)))
