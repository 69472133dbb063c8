import shlex
from pathlib import Path

import pytest

from lab import Results
from lab.analysis.analyse import analyse
from lab.report.parts import Quote
from lab.report.sections.repeat import NO_EXACT_REPLAY, repeat
from lab.store.find import find_run
from tests.tryout.prompted import PROMPT, prompted, study_in, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, scripted):
    monkeypatch.chdir(study_in(tmp_path, pairs=14))
    scripted.script = prompted()
    write(Path("old.md"), "Be kind.\n")
    write(Path("new.md"), PROMPT)


def repeated(lab, run):
    """What the report's last command makes."""
    command = [part.text for part in repeat(run, Results(run)._additions) if isinstance(part, Quote)][-1]
    lab(*shlex.split(command)[1:])
    return find_run(run.folder / "study", None)


def sealed(run):
    manifest = run.manifest
    return manifest.quick, manifest.blocks, manifest.study.hypotheses


@pytest.mark.parametrize("words", ["new.md", "old.md new.md --strict", "new.md --ablate", "old.md new.md --by line"])
def test_a_try_is_repeated_as_a_try(lab, words):
    lab("try", *words.split(), "--study", ".")
    run = find_run(Path(), None)
    again = repeated(lab, run)
    assert sealed(again) == sealed(run)
    hashes = {"request", "setting"}
    assert again.manifest.tryout.model_dump(exclude=hashes) == run.manifest.tryout.model_dump(exclude=hashes)


@pytest.mark.parametrize("words", ["run --quick", "try new.md --quick"])
def test_a_subset_is_repeated_with_the_margins_that_it_sealed(lab, words):
    lab(*words.split(), "--study", ".")
    run = find_run(Path(), None)
    again = repeated(lab, run)
    assert sealed(again) == sealed(run)
    assert analyse(again).table.equals(analyse(run).table)


@pytest.mark.parametrize("words", ["run", "try new.md"])
@pytest.mark.parametrize("exact", [True, False])
def test_the_terminal_and_both_reports_say_when_replay_is_not_exact(lab, scripted, words, exact):
    scripted.identity = scripted.identity.model_copy(update={"exact": exact})
    printed = lab(*words.split(), "--study", ".").output
    pages = [path.read_text() for path in find_run(Path(), None).report_folder.glob("report.*")]
    assert [NO_EXACT_REPLAY in text for text in (printed, *pages)] == [not exact] * 3
