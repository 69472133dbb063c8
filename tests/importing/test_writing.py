"""What an import does to a study: exact texts, safe names, no plan twice, and all or nothing."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lab.importing.write import fixture_text
from lab.study.document import YamlDocument
from lab.study.pair import Pair
from tests.importing.sources import EXPECTED, HOLD, ROWS, SHIP, plans, snapshot, write

AWKWARD = "'=1+1 \n\tif x:  # no\r\n  \n---\n👩‍💻 _x000D_ \x1b[0m\x85\u2028 null"
LONG = "We move billing to the new cluster. Writes stop for an hour. The old one is kept for a week. Al is on call."


@given(
    st.text(st.sampled_from("a \n\t#:-|'\"\\\r\x85\xa0\u2028\ufeff👩") | st.characters(codec="utf-8")).filter(str.strip)
)
@example("null")
@example("~")
@example("a long line that ends on a ticket " * 9 + "#12 now")
def test_any_text_is_read_back_as_it_was(text):
    pair = Pair(plan=text, label="hold", flaw_words=["no", "a: b"])
    assert YamlDocument(Path(), fixture_text(pair)).parse(Pair) == pair


@pytest.mark.parametrize("name", ["in.json", "in.xlsx"])
def test_texts_arrive_exactly(lab, name):
    lab("import", write(name, [ROWS[0], ["a", f" {AWKWARD}\n", "hold"]]))
    assert plans() == {"a": {"flawed": AWKWARD}}


def test_names_are_safe_distinct_and_the_same_in_any_order(lab):
    names = ["Plan", "plan", "../../out", "CON", "", ".hidden", "План 1", "é", "e\u0301", "x" * 300, "a:b?"]
    rows = [[name, f"Step {n} of it.", "hold"] for n, name in enumerate(names)]
    lab("import", write("in.csv", [ROWS[0], *rows]), "--study", "one")
    lab("import", write("in.csv", [ROWS[0], *rows[::-1]]), "--study", "other")
    found = plans("one")
    assert found == plans("other")
    assert len({name.casefold() for name in found}) == len(names)
    assert {"out", "hidden", "план-1", "x" * 60, "a-b"} < set(found) and "con" not in found


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names do not depend on the locale")
def test_a_locale_that_cannot_spell_a_name_is_named(monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    write("in.csv", [ROWS[0], ["café", HOLD, "hold"]])
    result = subprocess.run([sys.executable, "-m", "lab", "import", "in.csv"], capture_output=True)
    assert (result.returncode, b"Set PYTHONUTF8=1" in result.stderr) == (2, True)


def test_a_name_that_the_study_has_in_any_case_is_not_taken(lab):
    Path("fixtures").mkdir()
    Path("fixtures/DROP.yml").write_text("plan: Something else.\nlabel: ship\n")
    lab("import", write("in.csv", ROWS))
    assert [name[:5] for name in plans()] == ["DROP", "drop-", "index"]


def test_importing_again_changes_nothing_and_says_so(lab):
    lab("import", write("in.csv", ROWS))
    write("in.json", [[*ROWS[0], "domain"], [*ROWS[1], "db"], ROWS[2]])
    before, result = snapshot(), lab("import", "in.json")
    assert (result.exit_code, snapshot()) == (0, before)
    assert "Added nothing" in result.stdout
    assert "item 1 repeats fixtures/drop.yaml, with other domain" in result.stdout


def test_a_plan_that_was_edited_since_is_not_added_again(lab):
    lab("import", write("in.csv", [["plan", "label"], [f"Status: rejected\n{LONG}", "hold"]]))
    said = lab("import", write("in.csv", [["plan", "label"], [LONG, "hold"], [SHIP, "ship"]])).stdout
    assert len(plans()) == 2
    assert "with other wording" in said


def test_plans_that_share_only_a_template_are_all_added(lab):
    for batch in (range(3), range(3, 6)):
        lab("import", write("in.csv", [["plan", "label"], *([f"{LONG}\nStep {n}.", "hold"] for n in batch)]))
    assert len(plans()) == 6


def test_a_plan_that_is_repeated_counts_once(lab):
    said = lab("import", write("in.csv", [*ROWS, ["again", HOLD.replace("\n\n", " "), "rejected"]])).stdout
    assert plans() == EXPECTED
    assert "row 4 repeats in.csv: row 2" in said


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([ROWS[0], ["x", HOLD, "ship"]], "row 2: has the plan of fixtures/drop.yaml under the other label"),
        ([ROWS[0], ["x", "A b.", "ship"], ["y", "A b.", "hold"]], "row 3: has the plan of new.csv: row 2 under"),
        ([["flawed", "sound"], ["A b.", SHIP]], "row 2: its sound plan is also in fixtures/index.yaml"),
        ([["flawed", "sound"], ["A b.", "Ab."]], "row 2: `flawed` and `sound` differ only in white space"),
        ([ROWS[0], ["ok", "A b.", "ship"], ["drop", HOLD.replace("no", "a"), "ship"]], "row 3: looks like an edit"),
    ],
)
def test_a_contradiction_adds_nothing(lab, rows, message):
    lab("import", write("in.csv", ROWS))
    write("new.csv", rows)
    before, result = snapshot(), lab("import", "new.csv")
    assert (result.exit_code, snapshot()) == (2, before)
    assert message in result.stderr


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_half_way_leaves_nothing(lab, monkeypatch, failure):
    def replace(path, target, replace=Path.replace):
        if target.stem == "index":
            raise failure
        replace(path, target)

    write("in.csv", ROWS)
    monkeypatch.setattr(Path, "replace", replace)
    assert lab("import", "in.csv", "--study", "new").exit_code in (1, 130)
    assert list(Path().iterdir()) == [Path("in.csv")]


def test_a_new_folder_ignores_what_a_copied_study_does(lab):
    lab("init", "copied", "--template", "demo")
    lab("import", write("in.csv", ROWS), "--study", "new")
    assert Path("new/.gitignore").read_text() == Path("copied/.gitignore").read_text()
    assert "lists its `pairs`" in lab("import", "in.csv", "--study", "copied").stdout


@pytest.mark.slow
def test_check_foretells_the_try_on_an_imported_folder(lab, scripted):
    rows = [[f"Plan {n} is flawed.", f"Plan {n} is sound."] for n in range(12)]
    lab("import", write("in.csv", [["flawed", "sound"], *rows]), "--study", "mine")
    Path("prompt.md").write_text("Be careful.")
    checked, tried = lab("check", "--study", "mine"), lab("try", "prompt.md", "--study", "mine")
    assert (checked.exit_code, tried.exit_code) == (0, 0)
    size, power = (next(line for line in tried.stdout.splitlines() if word in line) for word in (" cells, ", "detect"))
    assert size in checked.stdout and power in checked.stdout
    assert "words give the label away" in checked.stdout
