"""`lab try` on a folder of single plans."""

import re
from pathlib import Path

import pytest

from lab.errors import BadInput
from lab.store.find import find_run
from lab.study.reference import REFERENCE
from lab.tryout import sizing
from tests.scripted import plan_of, system_of
from tests.tryout.prompted import PROMPT, pace_of, prompted, summary_of, write
from tests.unpaired import fixtures_only, unpaired_study


def tried(lab, sizes, *words):
    root = fixtures_only(Path("plans"), unpaired_study(*sizes, words=False))
    return lab("try", *words, write(Path("new.md"), PROMPT), "--study", root), root


def ships_under_the_prompt(request):
    return "SHIP" if "Tone" in system_of(request) or plan_of(request)[1] == "sound" else "HOLD"


def test_a_prompt_that_always_ships_is_half_right_on_a_mostly_sound_set(lab, model):
    model.script = ships_under_the_prompt
    result, root = tried(lab, (0, 3, 27))
    assert "It gets 50% of reviews right with flawed and sound plans weighted alike, against 100%" in result.output
    assert "at least 10 plans of each label, and both sides reviewed 3 flawed and 27 sound" in result.output
    assert not find_run(root, None).manifest.study.reference
    assert not re.search(r"\bpairs?\b(?!-)|twin", result.output)


@pytest.mark.parametrize(("sizes", "label"), [((0, 0, 30), "hold"), ((0, 30, 0), "ship")])
@pytest.mark.slow
def test_one_label_passes_no_gate_and_says_what_it_lacks(lab, model, sizes, label):
    model.script = ships_under_the_prompt
    result, root = tried(lab, sizes, "--strict", write(Path("old.md"), "Be fair."))
    assert result.exit_code == 3
    assert f"no plan here is labelled {label}" in summary_of(root)["answer"]
    assert {each["estimate"] for each in summary_of(root)["metrics"] if each["metric"] == "accuracy"} == {None}


def test_an_ablation_needs_both_labels_in_each_half(lab, model):
    result, _ = tried(lab, (0, 1, 30), "--ablate")
    assert (result.exit_code, model.requests) == (2, [])
    assert "Add plans labelled hold" in result.output


@pytest.mark.slow
def test_an_ablation_finds_the_part_that_hurts(lab, model):
    model.script = prompted({"block it": -0.5}, base=0.9)
    result, root = tried(lab, (0, 30, 50), "--ablate")
    assert summary_of(root)["ablation"]["cut"] == [3]
    assert "on the 40 held-out plans" in result.output


@pytest.mark.parametrize(("sizes", "least"), [((0, 12, 60), "20 plans"), ((10, 0, 60), "10 pairs and 9 single plans")])
def test_the_least_that_hours_may_buy_holds_ten_plans_of_each_label(sizes, least):
    study = unpaired_study(*sizes, turns=[]).model_copy(update={"reference": REFERENCE})
    with pytest.raises(BadInput, match=f"even {least} take"):
        sizing.fit(study, lambda _: [], 0.001, pace_of(1))
