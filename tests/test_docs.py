import json
import re
from pathlib import Path

import click
import pytest

import lab
from lab.cli import main
from lab.study.types import Design, Hypothesis
from scripts import commands_page

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_commands_page_is_the_commands_help():
    assert commands_page.PAGE.read_text("utf-8") == commands_page.page(), "run python -m scripts.commands_page"


def test_the_commands_page_gives_every_command_its_options():
    own, _, shared = commands_page.page().partition(commands_page.HEADING)[2].partition("### Shared options")
    commands = {name: each for name, each in main.commands.items() if not isinstance(each, click.Group)}
    commands |= {f"packet {name}": each for name, each in main.commands["packet"].commands.items()}
    for name, command in commands.items():
        (section,) = [each for each in own.split("### ") if re.match(f"`lab {name}[ `]", each)]
        groups = [each for each in shared.split("\nFor ") if f"`{name}`" in each.partition("\n")[0]]
        listed = re.findall(r"^--[\w-]+", "\n".join([section, *groups]), re.MULTILINE)
        assert sorted(listed) == sorted(each.opts[0] for each in command.params if isinstance(each, click.Option)), name
    assert shared.count("--endpoint URL") == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_key_of_a_preregistration_is_documented():
    text = (ROOT / "docs" / "studies.md").read_text("utf-8")
    assert [key for key in (*Design.model_fields, *Hypothesis.model_fields) if f"`{key}`" not in text] == []


def test_the_python_in_the_reference_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for code in re.findall(r"```python\n(.*?)```", commands_page.PAGE.read_text("utf-8"), re.DOTALL):
        exec(code)
    assert "hold-your-ground" in capsys.readouterr().out


def test_the_planted_line_shows_as_strictness_as_the_tutorial_says():
    results = lab.load_run("planted", study=ROOT / "examples" / "planted")
    assert [part["roles"] for part in results.summary["ablation"]["parts"]] == [[], [], ["stricter"], []]
    assert results.answer in (ROOT / "docs" / "tutorial.md").read_text("utf-8")


def test_the_kept_report_is_what_its_run_gives_with_no_model():
    results = lab.load_run("small", study=ROOT / "examples" / "small")
    kept = json.loads(results.report.with_name("summary.json").read_bytes())
    assert (results.complete, results.summary["departures"]) == (True, [])
    assert results.answer == kept["answer"]
    assert results.answer in " ".join(PAGES[0].read_text("utf-8").replace("\n>", "").split())
    assert list(results.hypotheses["estimate"]) == pytest.approx([each["estimate"] for each in kept["hypotheses"]])
