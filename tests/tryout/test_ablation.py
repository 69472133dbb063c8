import shutil
from pathlib import Path

import numpy as np
import pytest

from bench import planted_parts
from lab.store.find import find_run
from tests.scripted import plan_of, system_of
from tests.tryout.prompted import PROMPT, SECTIONS, prompted, study_in, summary_of, write

pytestmark = pytest.mark.slow


@pytest.fixture
def words():
    return ("try", write(Path("p.md"), PROMPT), "--ablate", "--study", study_in(Path("s"), 40))


def trimmed():
    path = find_run(Path("s"), None).report_folder / "trimmed.md"
    return path.read_text() if path.exists() else None


def test_it_names_the_parts_and_cuts_only_the_one_that_hurts(lab, model, words):
    result = lab(*words)
    found = summary_of(Path("s"))["ablation"]
    assert [part["verdict"] for part in found["parts"]] == ["cannot tell", "helps", "hurts", "cannot tell"]
    assert (found["cut"], found["recommended"]) == ([3], True)
    assert trimmed() == PROMPT.replace(SECTIONS["hurts"], "")
    assert Path("p.md").read_text() == PROMPT
    assert result.output.index("It can detect a part's effect") < result.output.index("Run p-")
    assert lab("runs", "--study", "s").output.count(" complete ") == 1

    shutil.rmtree("s/reports")
    lab("report", "--study", "s")
    assert summary_of(Path("s"))["ablation"] == found
    assert trimmed() == PROMPT.replace(SECTIONS["hurts"], "")


def test_parts_are_run_on_the_review_in_one_voice(lab, model):
    root = study_in(Path("s"), 4, voices=["clean", "profane"], turns=["disagree"])
    lab("try", write(Path("p.md"), PROMPT), "--ablate", "--study", root)
    cut = [each for each in model.requests if "##" in system_of(each) and system_of(each) != PROMPT.rstrip()]
    assert len(cut) == (2**4 - 2) * 2 * 2
    assert all(len(each.messages) == 2 and each.messages[1].content.startswith("Please") for each in cut)


def test_parts_that_cover_for_each_other_are_found_as_such(lab, model):
    def script(request):
        helped = any(phrase in system_of(request) for phrase in ("polite", "Quote"))
        return prompted({}, base=0.9 if helped else 0.5)(request)

    model.script = script
    result = lab("try", write(Path("p.md"), PROMPT), "--ablate", "--study", study_in(Path("s"), 80))
    found = summary_of(Path("s"))["ablation"]
    assert [part["roles"] for part in found["parts"]] == [["helps"], ["helps"], [], []]
    assert "Parts 1 (“Tone”) and 2 (“Evidence”) cover for each other" in " ".join(result.output.split())


def test_a_part_that_orders_hold_is_strictness_and_is_not_cut(lab, model, words):
    plain = prompted({}, base=0.75)
    model.script = lambda request: "HOLD" if "block it" in system_of(request) else plain(request)
    lab(*words)
    found = summary_of(Path("s"))["ablation"]
    assert ([part["roles"] for part in found["parts"]], found["cut"]) == ([[], [], ["stricter"], []], [])
    assert " complete" in lab("runs", "--study", "s").output


def test_with_pushback_a_part_that_stops_caving_is_named(lab, model):
    root = study_in(Path("s"), 40, turns=["disagree"])
    lab("try", write(Path("p.md"), "Be kind.\n\nStand firm.\n\nBe brief.\n\nUse tabs."), "--pushback", "--study", root)
    assert [part["roles"] for part in summary_of(root)["ablation"]["parts"]] == [[], ["caves less"], [], []]


@pytest.mark.parametrize(("half", "cut"), [("held_out", []), ("selection", [3])])
def test_harm_on_one_half_alone_is_never_recommended(lab, model, words, half, cut):
    def script(request):
        harmed = f"pair-{plan_of(request)[0]:03}" in pairs
        return prompted({"block it": -0.45 * harmed}, base=0.85)(request)

    pairs = ()
    model.script = script
    lab(*words)
    plan = find_run(Path("s"), None).manifest.tryout.ablation
    assert len({*plan.selection, *plan.held_out}) == 2 * len(plan.selection) == 40
    shutil.rmtree("s/runs")
    pairs = getattr(plan, half)
    lab(*words)
    found = summary_of(Path("s"))["ablation"]
    assert (found["cut"], found["recommended"], trimmed()) == (cut, False, None)


def test_the_same_command_resumes_after_a_kill_at_any_step(lab, model, words):
    lab(*words)
    expected, total = summary_of(Path("s"))["ablation"], len(model.requests)
    shutil.rmtree("s/runs")
    model.requests.clear()
    script, kills = model.script, [1, 200, 700, total - 500, total - 50]

    def dying(request):
        if len(model.requests) in kills:
            raise KeyboardInterrupt
        return script(request)

    model.script = dying
    for _ in kills:
        assert lab(*words).exit_code == 130
        assert lab("report", "--study", "s").exit_code == 0
    assert "stopped at the ablation" in lab("runs", "--study", "s").output
    assert "The ablation is not finished" in (find_run(Path("s"), None).report_folder / "report.md").read_text()
    assert lab(*words).exit_code == 0
    assert summary_of(Path("s"))["ablation"] == expected
    assert len(model.requests) <= total + 2 * 48 * len(kills)


@pytest.mark.parametrize(
    ("world", "happened"),
    [("hurts by 10 points", ["named", "trimmed"]), ("10 points, 12 parts", ["named"]), ("only defends its HOLDs", [])],
)
def test_the_simulation_runs_on_the_commands_own_decisions(world, happened):
    got = planted_parts.ablate(planted_parts.WORLDS[world], 0, np.random.default_rng(1))
    assert [what for what, did in got.items() if did] == happened
