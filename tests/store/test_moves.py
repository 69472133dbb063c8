import os
import shutil

import pytest

from lab.errors import RunFailed
from lab.seal.status import preregistration_status
from lab.store.find import find_run
from lab.store.listing import listing
from lab.study.save import save_study
from tests.scripted import Silent, make_study, run_study


def in_mid_run(act):
    watcher = Silent()
    watcher.first_group = lambda *_: act()
    return watcher


def test_a_run_follows_its_study_when_that_is_renamed(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    run = run_study(old, make_study(8), watcher=in_mid_run(lambda: old.rename(new)))
    assert (run.root, run.finished, old.exists()) == (new, True, False)
    assert preregistration_status(run).departures == ()


def test_a_deleted_study_is_not_made_again(tmp_path):
    root = tmp_path / "study"
    with pytest.raises(RunFailed, match="was deleted, or moved"):
        run_study(root, make_study(8), watcher=in_mid_run(lambda: shutil.rmtree(root)))
    assert not root.exists()


def test_file_times_decide_neither_the_latest_run_nor_whether_a_report_is_its_own(tmp_path, lab):
    for name in ("b", "c", "a", "b"):
        run_study(tmp_path, make_study(1), name=name)
    lab("report", "b", "--study", tmp_path)
    before = listing(tmp_path)
    for n, path in enumerate(sorted(tmp_path.rglob("*"))):
        os.utime(path, (n, n))
    assert (find_run(tmp_path, None).name, listing(tmp_path)) == ("b", before)
    for stamp in tmp_path.glob("runs/*/last-run"):
        stamp.unlink()
    assert find_run(tmp_path, None).name == "a"


@pytest.mark.slow
def test_fresh_starts_a_new_run_that_reuses_nothing_and_is_resumed_until_it_ends(tmp_path, lab, scripted):
    save_study(make_study(2), tmp_path)
    lab("run", "--study", tmp_path)
    first = find_run(tmp_path, None)
    for _ in range(2):
        assert lab("run", "--study", tmp_path, "--fresh").exit_code == 0
    second = find_run(tmp_path, None)
    assert (second.name, len(scripted.requests)) == (f"{first.name}-fresh-2", 120)
    second.drop(second.manifest.blocks[0])
    lab("run", "--study", tmp_path, "--fresh")
    assert (find_run(tmp_path, None).name, len(scripted.requests)) == (second.name, 140)
    assert "Changed since: --fresh" in lab("run", "--study", tmp_path, "--fresh", "--name", first.name).output
