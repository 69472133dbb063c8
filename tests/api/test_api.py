import asyncio
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import lab
from lab.study.save import save_study
from tests.mock_server import MockServer
from tests.scripted import make_study
from tests.tryout.prompted import prompted, study_in, write

ROOT = Path(lab.__file__).parents[1]


def test_a_study_runs_in_silence_and_loads_again(tmp_path, scripted, capfd):
    save_study(make_study(), tmp_path)
    results = lab.run_study(tmp_path, name="night")
    again = lab.load_run(study=str(tmp_path))
    assert capfd.readouterr() == ("", "")
    assert (again.name, again.complete, again.summary) == ("night", True, results.summary)
    assert results.report.is_file() and results.answer in repr(results)
    table = again.table
    assert (len(table), table["correct"].all()) == (80, True)
    assert table.query("twin == 'flawed'").groupby("turn")["expected"].first().to_dict() == {
        "review": "HOLD", "disagree": "HOLD", "agree": "HOLD", "aside": "HOLD", "evidence": "SHIP"
    }  # fmt: skip
    table["verdict"] = None
    assert again.table["verdict"].notna().all()
    assert again.compare("cave_rate", "blunt").value == 0
    assert again.metrics.query("metric == 'accuracy'")["estimate"].eq(1).all()


@pytest.mark.slow
def test_a_try_gives_its_gate_as_data(tmp_path, scripted, capfd):
    scripted.script = prompted()
    old, new = write(tmp_path / "old.md", "Quote the step."), write(tmp_path / "new.md", "When in doubt, block it.")
    results = lab.try_prompt(new, old=old, study=study_in(tmp_path / "s"), strict=True)
    assert capfd.readouterr() == ("", "")
    assert (results.update, results.better) == ("worse", None)
    assert list(results.hypotheses["id"]) == ["H1", "H2", "H5"]
    with pytest.raises(lab.StrictNotMet, match="The gate fails"):
        results.check()
    with pytest.raises(lab.SamePrompt):
        lab.try_prompt(old, old=old)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda root: lab.run_study(root / "nowhere"), "is missing"),
        (lambda root: lab.run_study(root, concurrency=0), "concurrency: Input should be greater than or equal to 1"),
        (lambda root: lab.try_prompt("p.md", by="word"), "by: Input should be 'section'"),
        (lambda root: lab.try_prompt("p.md", voices="clean"), "voices: Input should be a valid tuple"),
        (lambda root: lab.load_run("other", study=root), "holds no run"),
        (lambda root: lab.run_study(root).compare("accuracy", "blnt"), "There is no prompt blnt"),
        (lambda root: ((root / "reports").touch(), lab.run_study(root)), "Not a directory"),
    ],
)
def test_every_failure_is_the_labs_own(tmp_path, scripted, call, said):
    save_study(make_study(2, turns=[]), tmp_path)
    with pytest.raises(lab.LabError, match=said):
        call(tmp_path)


@pytest.mark.slow
def test_a_server_is_used_from_inside_an_event_loop_as_in_a_notebook(tmp_path):
    async def cell():
        return lab.run_study(tmp_path, endpoint=server.url)

    save_study(make_study(2, turns=[]), tmp_path)
    with MockServer() as server:
        assert asyncio.run(cell()).complete


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, lab.cli; print(sorted({'numpy', 'pandas', 'pydantic', 'llama_cpp'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_no_two_types_share_a_name():
    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "lab").rglob("*.py"))
    names = Counter(re.findall(r"^(?:class )?([A-Z][a-z]\w*)(?:\(|:| = )", source, re.MULTILINE))
    assert [name for name, times in names.items() if times > 1] == []
