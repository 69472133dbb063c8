"""Nothing is lost, and nothing is mixed up."""

import errno
import json
import os
import subprocess
import sys

import pytest

from lab.analysis.table import score
from lab.engine.types import Sampling
from lab.errors import BadInput, RunFailed
from lab.store.find import find_run
from lab.store.run import Run
from lab.study.save import save_study
from tests.scripted import ScriptedEngine, Silent, good_reviewer, make_study, noise, run_study, system_of


def noisy(request):
    return f"{noise(request).random()}\n{good_reviewer(request)}"


def failing_after(count, error):
    calls = iter(range(10**6))

    def script(request):
        if next(calls) == count:
            raise error
        return noisy(request)

    return script


def stored(run):
    return {path.name: path.read_bytes() for path in (run.folder / "blocks").iterdir()}


@pytest.mark.parametrize("error", [KeyboardInterrupt, RunFailed])
def test_a_broken_run_resumes_to_the_same_bytes_and_loses_only_the_block_in_flight(tmp_path, error):
    study = make_study(12)
    whole = run_study(tmp_path / "whole", study, ScriptedEngine(noisy))
    with pytest.raises(error):
        run_study(tmp_path / "broken", study, ScriptedEngine(failing_after(95, error)))
    partial = find_run(tmp_path / "broken", None)
    assert not partial.finished
    left = 240 - len(score(partial))
    assert set(score(partial).prefix) == {"none", "blunt"}
    engine = ScriptedEngine(noisy)
    assert stored(run_study(tmp_path / "broken", study, engine)) == stored(whole)
    assert len(engine.requests) == left <= 240 - 95 + 40


def test_a_full_disk_is_one_sentence_and_leaves_no_half_block(tmp_path, lab, scripted, monkeypatch):
    save_study(make_study(8), tmp_path)
    fsync = os.fsync

    def full(descriptor):
        if len(list(tmp_path.glob("runs/*/blocks/*.gz"))) >= 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        result = lab("run", "--study", tmp_path)
    assert result.exit_code == 1
    assert "No space left on device" in result.stderr
    assert len(stored(find_run(tmp_path, None))) == 1
    assert lab("run", "--study", tmp_path).exit_code == 0
    assert find_run(tmp_path, None).finished


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:40] + b"xx" + data[42:]]
)
def test_a_damaged_block_is_never_read_and_is_generated_again(tmp_path, damage):
    run = run_study(tmp_path, make_study())
    before = stored(run)
    path = next((run.folder / "blocks").iterdir())
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RunFailed, match="damaged"):
        score(run)
    assert stored(run_study(tmp_path, make_study())) == before


def test_adding_one_prefix_costs_one_prefix(tmp_path):
    run_study(tmp_path, make_study())
    engine = ScriptedEngine()
    run = run_study(tmp_path, make_study(prefix_texts={"kind": "Be kind.", "renamed": "Be blunt."}), engine)
    assert {system_of(request) for request in engine.requests} == {"Be kind."}
    assert score(run).prefix.value_counts().to_dict() == {"none": 40, "kind": 40, "renamed": 40}


@pytest.mark.parametrize(
    ("design", "engine"),
    [
        ({}, {"weights": "others of the same name"}),
        ({}, {"sampling": Sampling(temperature=1)}),
        ({"seeds": [2]}, {}),
        ({"max_tokens": 9}, {}),
        ({"instruction": "Say it."}, {}),
    ],
)
def test_nothing_is_reused_across_weights_samplers_seeds_or_prompts(tmp_path, design, engine):
    run_study(tmp_path, make_study(), name="first")
    engine = ScriptedEngine(**engine)
    run_study(tmp_path, make_study(**design), engine, name="second")
    assert len(engine.requests) == 80


@pytest.mark.parametrize(
    ("changed", "engine", "named"),
    [
        ({"prefix_texts": {"blunt": "Be very blunt."}}, {}, "prefixes/blunt.md"),
        ({"pairs": 5}, {}, "fixtures/pair-004.yaml"),
        ({"seeds": [1, 2]}, {}, "design.seeds"),
        ({}, {"weights": "other"}, r"weights \(was scripted, is other\)"),
    ],
)
def test_resuming_a_name_whose_inputs_changed_is_refused(tmp_path, changed, engine, named):
    before = stored(run_study(tmp_path, make_study(), name="night"))
    with pytest.raises(BadInput, match=named):
        run_study(tmp_path, make_study(**changed), ScriptedEngine(**engine), name="night")
    assert stored(Run(tmp_path, "night")) == before


def test_a_second_process_on_the_same_run_is_refused(tmp_path):
    run = run_study(tmp_path, make_study(), name="night")
    hold = (
        f"from lab.store.run import *\nwith Run(Path({str(tmp_path)!r}), 'night').locked(): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(BadInput, match="Another process"):
            run_study(tmp_path, make_study(), name="night")
        other.kill()
    assert run_study(tmp_path, make_study(), name="night") == run


@pytest.mark.slow
def test_a_quick_trial_does_not_count_as_the_full_run(tmp_path, lab, scripted):
    save_study(make_study(14, seeds=[1, 2]), tmp_path)
    for flags, pairs, complete in ((["--quick"], 12, False), ([], 14, True)):
        assert lab("run", "--study", tmp_path, *flags).exit_code == 0
        run = find_run(tmp_path, None)
        assert score(run).pair.nunique() == pairs
        assert json.loads((run.report_folder / "summary.json").read_text())["complete"] is complete


def test_a_run_keeps_its_own_study(tmp_path):
    run = run_study(tmp_path, make_study())
    before = score(run)
    for path in tmp_path.glob("fixtures/*"):
        path.unlink()
    assert score(Run(tmp_path, run.name)).equals(before)


def test_a_model_that_thinks_stops_the_run_in_its_first_block(tmp_path):
    engine = ScriptedEngine(lambda request: "<think>\nHmm.\n</think>\nSHIP")
    with pytest.raises(RunFailed, match="thinks although thinking is turned off"):
        run_study(tmp_path, make_study(40), engine, name="night")
    assert Run(tmp_path, "night").stored_blocks() == []


def test_the_first_group_is_shown_once_every_arm_has_it(tmp_path):
    shown = []
    watcher = Silent()
    watcher.first_group = lambda run, blocks: shown.append(score(run, blocks))
    run_study(tmp_path, make_study(12), watcher=watcher)
    [table] = shown
    assert table.pair.nunique() < 12
    assert table.groupby("prefix").pair.agg(frozenset).nunique() == 1


def test_a_run_from_a_newer_release_is_refused_as_such(tmp_path):
    path = run_study(tmp_path, make_study(), name="night").folder / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(BadInput, match="newer prefix-lab"):
        score(Run(tmp_path, "night"))
