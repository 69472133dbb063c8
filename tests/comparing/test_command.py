import json
import shutil
from pathlib import Path

import pytest

from tests.browser import PHONE, open_page
from tests.comparing.runs import run, study_of
from tests.report.runs import dull, sharp

ARMS = {"none": dull, "sharp": sharp}


@pytest.fixture(autouse=True)
def two_runs(private_folders):
    return [run(Path(), name, ARMS, pairs=20) for name in ("q4", "q8")]


def test_it_prints_the_answer_and_writes_three_files_with_no_private_path(lab):
    result = lab("compare", "q4", Path("runs/q8").absolute())
    page = Path(result.stdout.splitlines()[-1])
    assert page.parent.parent == Path("reports/q4")
    summary = json.loads(page.with_suffix(".json").read_bytes())
    assert summary["answer"] in result.stdout
    assert "+35.0 (" in result.stdout
    assert "![comparison-1](figures/comparison-1.svg)" in page.with_suffix(".md").read_text("utf-8")
    written = [path for path in page.parent.rglob("*") if path.is_file()]
    assert len(written) == 4
    assert not any(Path.cwd().name in path.read_text("utf-8") for path in written)


def test_runs_of_one_name_in_two_studies_and_a_loose_copy(lab, tmp_path):
    other = run(tmp_path / "secret", "q4", ARMS, weights="other", pairs=20)
    assert "q4 (1) and q4 (2) are compared" in lab("compare", "q4", other.folder).stdout
    shutil.copytree(other.folder, "last week")
    assert "last-week and q8 are compared" in lab("compare", "last week", "q8", "--out", "out").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "at least two runs"),
        (("q4",), "at least two runs"),
        (("q4", "runs/q4"), "q4 is given twice"),
        (("q4", "q9"), "There is no run named q9"),
        (("q4", ""), "There is no run named"),
        (("q4", "x" * 300), "There is no run named"),
        (("q4", "."), "is a study"),
        (("q4", "runs/nothing"), "is not a run's folder"),
    ],
)
@pytest.mark.slow
def test_runs_that_cannot_be_compared(lab, words, message):
    result = lab("compare", *words)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_copy_other_plans_and_other_prompts_are_refused(lab, tmp_path):
    study = study_of(ARMS, pairs=24)
    last_four = study.model_copy(update={"pairs": dict(list(study.pairs.items())[20:])})
    others = {
        "is a copy of": shutil.copytree("runs/q4", tmp_path / "copy"),
        "share no plan": run(tmp_path / "a", "b", ARMS, last_four).folder,
        "no effect in common": run(tmp_path / "b", "b", {"none": dull, "other": sharp}, pairs=4).folder,
    }
    for message, folder in others.items():
        assert message in lab("compare", "q4", folder).stderr
    assert not Path("reports").exists()


def test_a_users_own_file_is_not_overwritten(lab):
    Path("comparison.md").write_text("Mine")
    assert lab("compare", "q4", "q8", "--out", ".").exit_code == 2
    assert Path("comparison.md").read_text() == "Mine"


@pytest.mark.parametrize("name", ["tried", "gated"])
def test_runs_of_the_first_release(lab, tmp_path, name):
    root = shutil.copytree(Path(__file__).parents[1] / "store/version-1", tmp_path / "old")
    later = shutil.copytree(root / "runs" / name, tmp_path / "a copy")
    manifest = json.loads((later / "run.json").read_bytes())
    (later / "run.json").write_text(json.dumps(manifest | {"id": "another"}))
    assert "have the same replies" in lab("compare", name, later, "--study", root).stdout


@pytest.mark.slow
def test_the_page_shows_its_figure_and_keeps_a_name_as_text(lab):
    run(Path(), "other", ARMS, pairs=20, weights="<img src=x>")
    lab("compare", "q4", "other", "--out", "out")
    with open_page(Path("out/comparison.html"), PHONE, color_scheme="dark") as page:
        assert "<img src=x>" in page.locator("#differences").inner_text()
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"
        page.emulate_media(media="print")
        assert "weights 2" in (printed := page.inner_text("#differences")) and "<img src=x>" not in printed
