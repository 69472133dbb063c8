"""A source as people save it gives the same fixtures as a clean one, or a message that names the cause."""

import json
from pathlib import Path

import pytest

from lab.common import sheet_rows
from lab.importing import from_sheet, source
from lab.study.load import read_pairs
from tests.importing.sources import EXPECTED, HOLD, ROWS, SHIP, documents, plans, workbook, write

OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl"])
def test_every_format_gives_the_same_fixtures(lab, suffix):
    result = lab("import", write(f"in.{suffix}", ROWS), "--study", "my plans")
    assert plans("my plans") == EXPECTED
    assert result.stdout.splitlines()[-4:] == [
        "Added to my plans/fixtures: 2 plans (1 hold, 1 ship).",
        "Next:",
        "  lab check --study 'my plans'",
        "  lab try PROMPT --study 'my plans'",
    ]


@pytest.mark.parametrize(("name", "delimiter"), [("in.csv", ";"), ("in.csv", "|"), ("in.txt", "\t"), ("in.xlsx", "")])
def test_titles_gaps_and_loose_headings_change_nothing_and_are_named(lab, name, delimiter):
    header = ["", " Name", "PLAN ", "Label:", "Reviewer"]
    rows = [["Our plans, 2026"], [], header, ["0", *ROWS[1], "Al"], ["", "", ""], header, ["1", *ROWS[2]]]
    said = lab("import", write(name, rows, delimiter)).stdout
    assert plans() == EXPECTED
    assert "Unused columns: no. 1 (no heading), `Reviewer`.\nUnused rows above the headings: 1." in said


@pytest.mark.parametrize(
    "data",
    [
        {"version": 1, "plans": OBJECTS},
        {each["name"]: {"Plan": each["plan"], "label": each["label"]} for each in OBJECTS},
    ],
)
def test_json_may_wrap_or_name_its_objects(lab, data):
    Path("in.json").write_text(json.dumps(data, indent=2))
    lab("import", "in.json")
    assert plans() == EXPECTED


def test_other_headings_are_asked_for_and_then_mapped(lab):
    write("in.jsonl", [["id", "vars", "fixed code", "label"], [7, {"buggy": HOLD}, SHIP, "bug"]])
    asked = lab("import", "in.jsonl").stderr
    assert "It has `id`, `vars.buggy`, `fixed code`, `label`." in asked
    said = lab("import", "in.jsonl", "--column", "flawed=vars.buggy", "--column", "Sound=Fixed_Code").stdout
    assert plans() == {"7": {"flawed": HOLD, "sound": SHIP}}
    assert "Unused keys: `label`." in said


@pytest.mark.parametrize(
    "words", ["lock*, dead link, 7,200", 'lock*; dead link\n"7,200"', "['lock*', 'dead link', '7,200']"]
)
def test_pairs_and_single_plans_share_a_sheet_with_their_other_keys(lab, words):
    header = ["name", "flawed", "sound", "plan", "label", "Flaw words", "subtlety", "domain"]
    rows = [["a", HOLD, SHIP, "", "", words, "Subtle", "DB"], ["b", "", "", "Do it.", "go", "n/a", "", "db."]]
    lab("import", write("in.csv", [header, *rows]))
    a, b = read_pairs(Path()).values()
    assert (a.flaw_words, a.subtlety) == (("lock*", "dead link", "7,200"), "subtle")
    assert (b.label, b.flaw_words, b.domain) == ("ship", (), "DB")


def test_labels_are_read_as_people_write_them(lab):
    ship, hold = ["SHIP", "Approved.", "LGTM!", "sound", "Go"], ["no-go", "REQUEST_CHANGES", "not approved", "flawed"]
    lab("import", write("in.csv", [["plan", "label"], *([f"Plan {each}", each] for each in ship + hold)]))
    labels = {pair.single: pair.label for pair in read_pairs(Path()).values()}
    assert labels == {f"Plan {each}": "ship" if each in ship else "hold" for each in ship + hold}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
@pytest.mark.parametrize(("one", "other"), [(1, 0), (True, False), ("yes", "no"), ("+1", "-1"), ("ship?", "~~ship~~")])
def test_an_ambiguous_label_is_asked_about(lab, suffix, one, other):
    path = write(f"in.{suffix}", [ROWS[0], ["drop", HOLD, one], ["index", SHIP, other], ["later", "A plan.", "tbd"]])
    asked = lab("import", path)
    assert (asked.exit_code, asked.stderr.count("mean hold or ship? Add --label ")) == (2, 3)
    said = lab("import", path, f"--label={one}=hold", f"--label={other}=ship", "--label=TBD=skip").stdout
    assert plans() == EXPECTED
    assert "Left out 1 row" in said


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("in.csv", "plan,label\nA plan.,ship\nOne, two,hold\n", "row 3: has more cells than there are headings"),
        ("in.csv", 'plan,label\n"A\nplan.",ship\n"Open,hold\n', "row 3: has a stray or unclosed quotation mark"),
        ("in.csv", "plan,label\nA plan.,\n", "row 2: has no label"),
        ("in.csv", "plan,label\n,ship\n", "row 2: has no plan, and holds only `ship`"),
        ("in.csv", "flawed,sound\nA plan.,n/a\n", "row 2: has no `sound` twin"),
        ("in.csv", "plan,label\n#NAME?,ship\n", "row 2: plan: is the spreadsheet error #NAME?"),
        ("in.csv", "plan,label\ndocs/a.md,ship\n", "row 2: plan: is `docs/a.md`, where the whole text"),
        ("in.csv", "flawed,sound\nTRUE,FALSE\n", "row 2: flawed: is `TRUE`"),
        ("in.csv", "plan,label,Label\nA plan.,ship,hold\n", "row 1: has `label` more than once"),
        ("in.csv", "Body;label\nA plan, too;ship\n", "as in: --column plan=HEADING\n"),
        ("in.csv", "plan,label,subtlety\nA plan.,hold,3\n", "add --column subtlety="),
        ("in.csv", f"plan,label\n{'x' * 32_767},hold\n", "row 2: plan: has exactly 32,767 characters"),
        ("in.csv", f"plan,label\n{'x' * 1_000_000},hold\n", "row 2: would make a fixture of over 1,000,000 bytes"),
        ("in.csv", "plan,label\n", "holds no plans"),
        ("in.xlsx", "plan,label\n", "cannot be read as a workbook"),
        ("in.docx", "", "cannot be imported"),
        ("in.jsonl", '{"plan": "A b", "label": "go"}\n\n{"plan": }', "in.jsonl:3: is not valid JSON"),
        ("in.jsonl", '{"plan": "A b", "label": "go"}\n"text"', "in.jsonl:2: is not an object"),
        ("in.json", '[{"plan": "A b", "label": "go", "label": "hold"}]', "has `label` more than once"),
        ("in.json", '[{"plan": ["A", "b"], "label": "go"}]', "item 1: plan: is a list"),
        ("in.json", '[{"plan": "A \\ud83d", "label": "go"}]', "item 1: plan: holds half of a character"),
        ("in.json", "[" * 100_000, "is nested more than 12 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_source_is_named_and_leaves_nothing(lab, name, text, message):
    Path(name).write_text(text)
    result = lab("import", name, "--study", "new/study")
    assert (result.exit_code, list(Path().iterdir())) == (2, [Path(name)])
    assert message in result.stderr


@pytest.mark.parametrize("name", ["in.csv", "in.xlsx"])
@pytest.mark.parametrize("limit", [(source, "MAX_ROWS"), (from_sheet, "MAX_BYTES"), (sheet_rows, "MAX_CELLS")])
def test_a_source_past_a_limit_is_refused(lab, monkeypatch, name, limit):
    monkeypatch.setattr(*limit, 1)
    assert "the limit of 1 " in lab("import", write(name, ROWS)).stderr


def test_a_workbook_with_plans_on_two_sheets_asks_which(lab):
    workbook("in.xlsx", {"Notes": [["Read me"]], "Old": ROWS[:2], "New": ROWS})
    assert "has plans on the sheets `Old`, `New`" in lab("import", "in.xlsx").stderr
    assert "Unused sheets: `Notes`, `Old`." in lab("import", "in.xlsx", "--sheet", "new").stdout
    assert plans() == EXPECTED


def test_a_merged_cell_counts_in_each_of_its_rows(lab):
    workbook("in.xlsx", {"Plans": [[*ROWS[0], "domain"], *ROWS[1:]]}, lambda sheet: sheet.merge_range("D2:D3", "db"))
    lab("import", "in.xlsx")
    assert [pair.domain for pair in read_pairs(Path()).values()] == ["db", "db"]


def test_a_folder_is_read_by_its_labels_and_the_rest_is_named(lab):
    extras = {"Approved/README.md": "About.", "hold/plot.png": "", "drafts/x.md": "A draft."}
    said = lab("import", documents({"hold/drop.md": HOLD + "\n", "Approved/index.txt": SHIP, **extras})).stdout
    assert plans() == EXPECTED
    assert "Unused files: Approved/README.md, drafts/, hold/plot.png." in said


def test_namesakes_are_twins_only_if_one_is_a_revision_of_the_other(lab):
    mended = HOLD.replace("no", "a")
    lab("import", documents({"hold/q1/a.md": HOLD, "ship/q1/a.md": mended, "hold/1.md": "Wipe it.", "ship/1.md": SHIP}))
    found = plans()
    assert found.pop("q1-a") == {"flawed": HOLD, "sound": mended}
    assert sorted(found.values(), key=str) == [{"flawed": "Wipe it."}, {"sound": SHIP}]


def test_a_document_that_cannot_be_read_stops_the_import(lab):
    result = lab("import", documents({"hold/a.md": HOLD, "ship/b.pdf": "%PDF", "ship/c.md": "\n"}))
    assert "b.pdf: is not plain text" in result.stderr and "c.md: is empty" in result.stderr
    assert not Path("fixtures").exists()
