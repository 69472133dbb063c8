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
    assert len(cut) >= 4 * 4 * 2 * 2
    assert all(len(each.messages) == 2 and each.messages[1].content.startswith("Please") for each in cut)


def test_it_measures_again_after_each_cut_and_keeps_both_redundant_parts(lab, model, words):
    def script(request):
        helped = any(phrase in system_of(request) for phrase in ("polite", "Quote"))
        return prompted({"block it": -0.4, "tabs": -0.4}, base=1 if helped else 0.6)(request)

    model.script = script
    lab(*words)
    assert sorted(summary_of(Path("s"))["ablation"]["cut"]) == [3, 4]
    assert trimmed() == (SECTIONS["tone"] + SECTIONS["helps"]).rstrip() + "\n"


@pytest.mark.parametrize(("half", "cut"), [("held_out", []), ("selection", [3])])
def test_harm_on_one_half_alone_is_never_recommended(lab, model, words, half, cut):
    def script(request):
        number, twin = plan_of(request)
        harmed = "block it" in system_of(request) and f"pair-{number:03}" in pairs
        return "HOLD" if (twin == "flawed") != harmed else "SHIP"

    pairs = ()
    model.script = script
    lab(*words)
    plan = find_run(Path("s"), None).manifest.tryout.ablation
    assert len({*plan.selection, *plan.held_out}) == 2 * len(plan.selection) == 40
    shutil.rmtree("s/runs")
    pairs = getattr(plan, half)
    lab(*words)
    found = summary_of(Path("s"))["ablation"]
    assert (found["parts"][2]["verdict"], found["cut"], found["recommended"], trimmed()) == ("hurts", cut, False, None)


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


def test_large_planted_effects_are_found_in_the_simulation():
    got = planted_parts.ablate(planted_parts.Model(0.2, 120, np.random.default_rng(1)))
    assert [what for what, happened in got.items() if happened] == [
        "helping part named",
        "hurting part named",
        "hurting part cut, and recommended",
        "a redundant part is kept",
    ]
