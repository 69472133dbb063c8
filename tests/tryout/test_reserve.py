"""Working plans and the reserve, on a scripted model."""

from pathlib import Path

import pytest

import lab as api
from lab.study.save import save_study
from tests.scripted import make_study, plan_of
from tests.tryout.prompted import PROMPT, prompted, write

pytestmark = pytest.mark.slow
WORKING = 30


@pytest.fixture
def root(model):
    model.script = prompted({"Quote the step": 0.25, "block it": -0.3}, base=0.65)
    study = make_study(2 * WORKING, seeds=[1, 2], turns=[])
    pairs = {
        name: pair.model_copy(update={"reserve": name >= f"pair-{WORKING:03}"}) for name, pair in study.pairs.items()
    }
    save_study(study.model_copy(update={"pairs": pairs}), Path("s"))
    return Path("s")


def halves_seen(model):
    seen = {"reserve" if plan_of(request)[0] >= WORKING else "working" for request in model.requests}
    model.requests.clear()
    return seen


def report_of(results):
    return results.report.with_suffix(".md").read_text("utf-8")


def test_a_win_after_other_prompts_is_promising_until_the_reserve_confirms_it(root, model):
    first = api.try_prompt(write(Path("p.md"), "Quote the step."), study=root)
    assert first.better == api.try_prompt("p.md", study=root, name="again").better == "p"
    edited = api.try_prompt(write(Path("p.md"), "Quote the step, please."), study=root)
    assert (edited.better, edited.answer.startswith("p is promising against no prompt at all")) == (None, True)
    assert (edited.summary["hypotheses"][0]["confirmatory"], halves_seen(model)) == (False, {"working"})
    assert "`lab try p.md --confirm`" in report_of(edited)

    confirmed = api.try_prompt("p.md", study=root, confirm=True)
    assert (confirmed.better, confirmed.summary["hypotheses"][0]["confirmatory"]) == ("p", True)
    assert ("This is the first use of the reserve." in report_of(confirmed), halves_seen(model)) == (True, {"reserve"})
    second = api.try_prompt(write(Path("q.md"), "Quote the step!"), study=root, confirm=True)
    assert "This is use 2 of the reserve." in report_of(second)
    assert api.load_run(first.name, study=root).better == "p"


def test_parts_are_found_on_all_working_plans_and_the_trimmed_prompt_is_tested_on_the_reserve(root, model):
    results = api.try_prompt(write(Path("p.md"), PROMPT), study=root, ablate=True)
    found = results.summary["ablation"]
    assert (found["cut"], found["recommended"], found["held_out"]["use"]) == ([3], True, 1)
    assert (found["parts"][2]["pairs"], found["held_out"]["pairs"]) == (WORKING, WORKING)
    assert sum(plan_of(request)[0] >= WORKING for request in model.requests) == WORKING * 2 * 2 * 2
    assert f"`reports/{results.name}/trimmed.md`" in report_of(results)
    confirmed = api.try_prompt(results.report.with_name("trimmed.md"), study=root, confirm=True)
    assert "This is use 2 of the reserve." in report_of(confirmed)


def test_a_study_run_and_a_quick_ablation_leave_the_reserve_unseen(root, model):
    api.run_study(root)
    api.try_prompt(write(Path("p.md"), PROMPT), study=root, ablate=True, quick=True)
    assert halves_seen(model) == {"working"}


def test_confirming_takes_a_reserve_and_one_whole_try(root):
    prompt = write(Path("p.md"), PROMPT)
    for option in ("quick", "ablate"):
        with pytest.raises(api.BadInput, match="would use up the reserve"):
            api.try_prompt(prompt, study=root, confirm=True, **{option: True})
    save_study(make_study(), Path("plain"))
    with pytest.raises(api.BadInput, match="has no reserve to confirm on"):
        api.try_prompt(prompt, study="plain", confirm=True)
