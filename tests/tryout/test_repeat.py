import shlex
from pathlib import Path

import pytest

from lab import Results
from lab.analysis.analyse import analyse
from lab.report.parts import Quote
from lab.report.sections.repeat import NO_EXACT_REPLAY, repeat
from lab.store.find import find_run
from lab.study.frame import INSTRUCTION
from tests.tryout.prompted import PROMPT, commit, prompted, study_in, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, scripted):
    monkeypatch.chdir(study_in(tmp_path, pairs=14))
    scripted.script = prompted()
    write(Path("old.md"), "Be kind.\n")
    write(Path("new.md"), PROMPT)
    write(Path("json.md"), "Answer in JSON.")
    write(Path("long.md"), PROMPT + "\n## More\n\nBe brief.\n")
    write(Path("rules.txt"), "Ask @rules.txt or `@old.md`.")
    write(Path("AGENTS.md"), "---\nname: a\n---\n---\nname: b\n---\n@rules.txt\n")


def repeated(lab, run):
    """What the report's last command makes."""
    command = [part.text for part in repeat(run, Results(run)._additions) if isinstance(part, Quote)][-1]
    lab(*shlex.split(command)[1:])
    return find_run(run.folder / "study", None)


def sealed(run):
    manifest = run.manifest
    return manifest.quick, manifest.blocks, manifest.study.hypotheses


@pytest.mark.parametrize(
    "words",
    [
        "new.md",
        "old.md new.md --strict",
        "new.md --ablate",
        "old.md new.md --by line",
        "AGENTS.md",
        "old.md new.md AGENTS.md",
        "old.md new.md old.md",
        "new.md --verdict-words GO,STOP --placement user --instruction last-line --verdict forced",
        f"new.md --instruction '{INSTRUCTION}'",
        "json.md --verdict parsed",
        "long.md --ablate --hours 5",
    ],
)
def test_a_try_is_repeated_as_a_try(lab, words):
    lab("try", *shlex.split(words), "--study", ".")
    run = find_run(Path(), None)
    again = repeated(lab, run)
    assert sealed(again) == sealed(run)
    assert again.ended
    own = {"request", "setting", "origins", "sizing"}
    assert again.manifest.tryout.model_dump(exclude=own) == run.manifest.tryout.model_dump(exclude=own)


def test_the_method_says_where_each_text_came_from_with_no_private_path(lab, tmp_path):
    commit({"docs/CLAUDE.md": "@../rules.txt"})
    write(Path("rules.txt"), "Other rules.")
    lab("try", tmp_path / "docs/CLAUDE.md", "--base", "main", "--study", ".")
    run = find_run(Path(), None)
    old, new = run.manifest.tryout.origins
    page = (run.report_folder / "report.md").read_text("utf-8")
    assert (old.revision, len(old.commit), new.commit) == ("main", 40, None)
    read = "read as Claude Code's Markdown, with `rules.txt`."
    assert f"- `old-CLAUDE`: `docs/CLAUDE.md` at `main` (commit {old.commit[:12]}), {read}" in page
    assert f"- `new-CLAUDE`: `docs/CLAUDE.md`, {read}" in page
    assert tmp_path.name not in page + run.manifest.model_dump_json()


@pytest.mark.parametrize("words", ["run --quick", "try new.md --quick"])
def test_a_subset_is_repeated_with_the_margins_that_it_sealed(lab, words):
    lab(*words.split(), "--study", ".")
    run = find_run(Path(), None)
    again = repeated(lab, run)
    assert sealed(again) == sealed(run)
    assert analyse(again).table.assign(run=run.name).equals(analyse(run).table)


@pytest.mark.parametrize("words", ["run", "try new.md"])
@pytest.mark.parametrize("exact", [True, False])
def test_the_terminal_and_both_reports_say_when_replay_is_not_exact(lab, scripted, words, exact):
    scripted.identity = scripted.identity.model_copy(update={"exact": exact})
    printed = lab(*words.split(), "--study", ".").output
    pages = [path.read_text() for path in find_run(Path(), None).report_folder.glob("report.*")]
    assert [NO_EXACT_REPLAY in text for text in (printed, *pages)] == [not exact] * 3
