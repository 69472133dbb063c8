import json
import subprocess
import sys

import pytest

from lab import Results
from lab.analysis.analyse import analyse
from lab.errors import StrictNotMet
from lab.terminal.first_look import print_first_group
from lab.terminal.headline import print_headline
from tests.report.runs import dull, keep_blocks, run_arms, sharp
from tests.report.simulated import hypothesis

ARMS = {"none": dull, "good": sharp}
TRUE, FALSE = hypothesis("H1", "accuracy", "good", "higher"), hypothesis("H2", "accuracy", "good", "lower")


def files(run):
    return {
        path.relative_to(run.report_folder).as_posix(): path.read_bytes() for path in run.report_folder.rglob("*.*")
    }


@pytest.mark.slow
def test_it_prints_the_headline_and_writes_the_same_files_again_without_a_model(tmp_path, lab):
    run = run_arms(tmp_path, ARMS, hypotheses=[TRUE])
    result = lab("report", "--study", tmp_path, "--strict")
    lines = result.output.splitlines()
    assert (result.exit_code, lines[-1]) == (0, str(run.report_folder / "report.html"))
    assert any(line.startswith("good") and line.split()[1] == "better" for line in lines)
    assert "H1 supported (confirmatory)" in result.output
    first = files(run)
    assert {"report.html", "report.md", "summary.json", "replies.jsonl", "replies.csv", "figures/forest.svg"} < set(
        first
    )
    assert not any(str(tmp_path).encode() in content for content in first.values())

    (run.report_folder / "transcripts.html").write_text("from a larger report")
    (run.report_folder / "figures" / "stale.svg").write_text("from another report")
    without_llama = "import sys; sys.modules['llama_cpp'] = None; from lab.cli import main; main()"
    subprocess.run([sys.executable, "-c", without_llama, "report", "run", "--study", tmp_path], check=True)
    assert files(run) == first


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"hypotheses": [TRUE, FALSE]}, "H2 is refuted"),
        ({}, "no hypothesis"),
        ({"hypotheses": [TRUE], "quick": True}, "never complete"),
    ],
)
def test_strict_names_its_cause(tmp_path, settings, cause):
    with pytest.raises(StrictNotMet, match=cause):
        Results(run_arms(tmp_path, ARMS, **settings)).check()


@pytest.mark.parametrize("blocks", [0, 1, 3])
@pytest.mark.slow
def test_a_partial_run_is_reported_while_it_goes_on_and_is_never_enough_for_strict(tmp_path, lab, blocks):
    run = run_arms(tmp_path, ARMS, hypotheses=[TRUE], turns=["disagree"])
    keep_blocks(run, blocks)
    with run.locked():
        result = lab("report", "--study", tmp_path, "--strict")
    assert result.exit_code == 3
    assert "the run is partial" in result.stderr
    assert json.loads(files(run)["summary.json"])["complete"] is False
    assert files(run)["replies.jsonl"].count(b"\n") == blocks * 80


def test_strict_passes_a_supported_exploratory_hypothesis_and_says_so(tmp_path, lab):
    run_arms(tmp_path, ARMS, name="first")
    run_arms(tmp_path, ARMS, hypotheses=[TRUE])
    result = lab("report", "run", "--study", tmp_path, "--strict")
    assert (result.exit_code, "are exploratory: H1" in result.stderr) == (0, True)


def test_a_refutation_is_shown_with_its_own_p(tmp_path, capsys):
    print_headline(analyse(run_arms(tmp_path, ARMS, hypotheses=[FALSE])))
    assert "adjusted p to refute <0.001" in capsys.readouterr().out


def test_an_unknown_run_is_bad_input(tmp_path, lab):
    run_arms(tmp_path, ARMS)
    result = lab("report", "other", "--study", tmp_path)
    assert (result.exit_code, "This study has: run." in result.stderr) == (2, True)


def test_the_first_look(tmp_path, capsys):
    run = run_arms(tmp_path, {"none": lambda *_: True, "mute": lambda *_: None})
    print_first_group(run, run.manifest.blocks[:2])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:4]]
    assert rows == [["none", "100%", "100%", "0%"], ["mute", "0%", "0%", "100%"]]
