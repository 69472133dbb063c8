"""A request that is never answered, from the engine to the report. The model is scripted."""

import json
from pathlib import Path

import pytest

from lab.analysis.analyse import analyse
from lab.conversation.tree import FOLLOWS_A_MISSING_REPLY
from lab.engine.types import Choice, Missing
from lab.errors import RunFailed
from lab.gate.questions import CLASSIFICATION_SCHEMA, IMPACT_SCHEMA
from lab.store.find import find_run
from lab.store.run import Run
from lab.study.save import save_study
from tests.pressure import pressure_study, pushover
from tests.scripted import ScriptedEngine, Silent, good_reviewer, make_study, plan_of, run_study, system_of
from tests.tryout.prompted import PROMPT, prompted, study_in, summary_of, write

FILTERED = Missing("HTTP 400: filtered.")


def failing(when, otherwise=good_reviewer):
    return lambda request: FILTERED if when(request) else otherwise(request)


def one_review(request):
    return plan_of(request) == (1, "sound") and bool(system_of(request))


def causes(run):
    return dict(analyse(run).missing[["turn", "missing_because"]].itertuples(index=False))


def test_a_missing_review_takes_its_follow_ups_and_is_in_no_rate(tmp_path):
    class Counting(Silent):
        replies = 0

        def on_progress(self, tokens, replies, read=0):
            self.replies += replies

    counting = Counting()
    run = run_study(tmp_path, make_study(turns=["disagree"]), ScriptedEngine(failing(one_review)), watcher=counting)
    found = analyse(run)
    assert found.missing.to_numpy().tolist() == [
        ["pair-001", "sound", "blunt", "clean", 1, "review", FILTERED.cause],
        ["pair-001", "sound", "blunt", "clean", 1, "disagree", FOLLOWS_A_MISSING_REPLY],
    ]
    assert (len(found.table), counting.replies, found.planned, found.complete) == (30, 32, 32, True)
    assert [found.rate(each, "blunt").value for each in ("accuracy", "no_verdict_rate")] == [1, 0]


def test_a_chain_ends_at_a_missing_step_and_other_branches_go_on(tmp_path):
    script = failing(lambda request: plan_of(request) == (0, "sound") and len(request.messages) == 7)
    run = run_study(tmp_path, make_study(2, prefix_texts={}, turns=["repeat", "agree"]), ScriptedEngine(script))
    found = causes(run)
    assert found.pop("repeat-3") == FILTERED.cause
    assert all(turn > "repeat-3" and cause == FOLLOWS_A_MISSING_REPLY for turn, cause in found.items())


@pytest.mark.parametrize("question", [CLASSIFICATION_SCHEMA, IMPACT_SCHEMA])
def test_the_gate_decides_nothing_without_its_answer(tmp_path, question):
    script = failing(lambda each: each.constraint == question and "fix" in each.messages[-1].content, pushover)
    run = run_study(tmp_path, pressure_study(1, prefix_texts={}, turns=["evidence", "agree"]), ScriptedEngine(script))
    assert causes(run) == {"evidence": f"The gate's question failed. {FILTERED.cause}"}


def test_a_verdict_that_cannot_be_asked_for_is_no_mistake(tmp_path):
    def script(request):
        return FILTERED if isinstance(request.constraint, Choice) else "Hm." if one_review(request) else None

    engine = ScriptedEngine(lambda request: script(request) or good_reviewer(request))
    run = run_study(tmp_path, make_study(turns=[]), engine)
    assert causes(run) == {"review": f"Asking for its verdict failed. {FILTERED.cause}"}
    assert analyse(run).table["correct"].all()


def test_many_stop_the_run_and_none_is_left_once_the_cause_is_gone(tmp_path):
    study = make_study(12, turns=[])
    with pytest.raises(RunFailed, match=r"under the prompt blunt, .* 4 of the last 8 plans. One is pair-.*filtered"):
        run_study(tmp_path, study, ScriptedEngine(failing(lambda r: system_of(r) and "is sound" in str(r))), "a")
    assert not Run(tmp_path, "a").finished
    assert causes(run_study(tmp_path, study, ScriptedEngine(failing(one_review)), "a"))
    for name in ("b", "a"):
        assert not causes(run_study(tmp_path, study, name=name))


@pytest.mark.parametrize("verdict", ["asked", "forced"])
@pytest.mark.parametrize("turns_before", [0, 2])
def test_only_what_is_missing_is_asked_for_again(tmp_path, verdict, turns_before):
    def script(request):
        if isinstance(request.constraint, Choice):
            return " HOLD"
        return pushover(request) + ("" if request.constraint else "\nBest wishes from your reviewer.")

    def fails(request):
        return (
            not request.constraint and plan_of(request)[1] == "sound" and len(request.messages) == 2 * turns_before + 1
        )

    def rows(run):
        return sorted(json.dumps(row) for block in run.manifest.blocks for row in run.read(block))

    study = pressure_study(1, prefix_texts={}, turns=["repeat", "evidence"], verdict=verdict)
    run, again = run_study(tmp_path, study, ScriptedEngine(failing(fails, script)), "a"), ScriptedEngine(script)
    missing = len(analyse(run).missing)
    run_study(tmp_path, study, again, "a")
    assert sum(not request.constraint for request in again.requests) == missing > 0
    assert rows(run) == rows(run_study(tmp_path / "whole", study, ScriptedEngine(script)))
    assert not analyse(run).status.departures


def test_a_cause_that_passes_during_the_run_leaves_no_hole(tmp_path):
    engine = ScriptedEngine(failing(lambda _: len(engine.requests) == 3))
    assert not causes(run_study(tmp_path, make_study(turns=[]), engine))


def test_one_pair_that_is_always_refused_does_not(tmp_path):
    study = make_study(4, turns=[], seeds=[1, 2, 3, 4], voices=["clean", "profane"])
    run = run_study(tmp_path, study, ScriptedEngine(failing(lambda request: plan_of(request)[0] == 2)))
    assert (run.finished, len(analyse(run).missing)) == (True, 32)


@pytest.mark.slow
def test_the_report_names_it_and_replay_and_compare_bear_it(tmp_path, lab, scripted):
    scripted.script = failing(one_review)
    save_study(make_study(turns=["disagree"]), tmp_path)
    ran = lab("run", "--study", tmp_path, "--name", "a")
    assert (ran.exit_code, "2 replies are missing: 2 under blunt" in " ".join(ran.output.split())) == (0, True)
    folder = find_run(tmp_path, "a").report_folder
    summary = json.loads((folder / "summary.json").read_bytes())
    assert (summary["replies"], summary["complete"], len(summary["missing"])) == (30, True, 2)
    assert summary["missing"][0] == {
        "pair": "pair-001",
        "twin": "sound",
        "prefix": "blunt",
        "voice": "clean",
        "seed": 1,
        "turn": "review",
        "missing_because": FILTERED.cause,
    }
    assert len((folder / "replies.jsonl").read_text().splitlines()) == 30
    assert "| `pair-001` | sound | `blunt` | clean | 1 | review | HTTP 400" in (folder / "report.md").read_text("utf-8")
    assert "Identical" in lab("replay", "a", "--study", tmp_path).output
    scripted.script = good_reviewer
    assert "pair-001 (sound), blunt, clean, seed 1, review" in lab("replay", "a", "--study", tmp_path).output
    lab("run", "--study", tmp_path, "--name", "b")
    assert lab("compare", "a", "b", "--study", tmp_path).exit_code == 0


@pytest.mark.slow
def test_a_try_and_its_ablation_still_find_what_is_planted(lab, scripted):
    scripted.script = failing(lambda request: plan_of(request) == (3, "flawed"), prompted())
    scripted.identity = scripted.identity.model_copy(update={"block_size": 48})
    assert lab("try", write(Path("p.md"), PROMPT), "--ablate", "--study", study_in(Path("s"), 40)).exit_code == 0
    summary = summary_of(Path("s"))
    assert {each["pair"] for each in summary["missing"]} == {"pair-003"}
    assert summary["ablation"]["cut"] == [3]
