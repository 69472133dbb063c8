import re

import pytest

from lab.analysis import ranking
from lab.analysis.analyse import analyse
from lab.engine.types import Missing
from lab.report.finding import find
from lab.report.parts import plain
from lab.study.subset import with_design
from tests.report.runs import catches, dull, keep_blocks, reviewer, run_arms, sharp
from tests.report.simulated import hypothesis
from tests.scripted import ScriptedEngine, make_study, plan_of, run_study, system_of
from tests.thresholded import Under, thresholded


def said(run):
    finding = find(analyse(run))
    return plain(finding.headline), "\n".join(map(plain, finding.details))


def with_reference(root, base, hypotheses=(), name=None, **prompts):
    texts = {word: word for word in prompts}
    study = make_study(80, hypotheses, texts, reference=True, turns=[], seeds=[1, 2])
    return run_study(root, study, ScriptedEngine(thresholded(study, base, **prompts), block_size=320), name)


@pytest.mark.slow
def test_the_curve_tells_a_sharper_prompt_from_a_harsher_and_a_duller_one(tmp_path):
    prompts = {"harsh": Under(1.3, 0.25), "keen": Under(2.4, 0.07), "duller": Under(0.3, 0.15)}
    claims = [hypothesis("H1", "discrimination", "keen", "higher"), hypothesis("H2", "strictness", "harsh", "higher")]
    headline, details = said(with_reference(tmp_path, Under(1.3, 0.07), claims, **prompts))
    assert re.match(r"keen is better than .*: at the same false holds it catches \d\d more flaws", headline)
    assert "harsh is stricter, and not shown to be better." in details
    assert "duller is worse." in details
    assert "sealed beforehand as H1 (supported). Hypotheses: 2 supported." in details


@pytest.mark.slow
def test_a_useful_shift_is_told_as_what_it_is(tmp_path):
    claims = [hypothesis("H1", "accuracy", "harsh", "higher")]
    headline, details = said(with_reference(tmp_path, Under(1.3, 0.04), claims, harsh=Under(1.3, 0.17)))
    assert headline == (
        "harsh is stricter than no prompt at all, and is not shown to be better. "
        "It makes fewer mistakes, but just asking the model to be stricter does as much."
    )
    assert "Its accuracy, which strictness moves too, was tested as H1 against no prompt at all (supported)." in details


def test_with_no_curve_a_prompt_is_better_only_where_no_shift_could_explain_it(tmp_path):
    headline, details = said(run_arms(tmp_path / "a", {"none": dull, "sharp": sharp}))
    assert headline.startswith("sharp is better than no prompt at all: it catches about 64 more flaws in 100 than any")
    assert "measured neither the model’s curve nor what rewording alone does" in details
    assert "Not preregistered." in details
    headline, _ = said(run_arms(tmp_path / "b", {"none": catches(3), "eager": catches(9)}))
    assert headline.endswith("It makes fewer mistakes, but a shift of strictness may explain that.")


def test_a_worse_prompt_is_called_worse(tmp_path):
    assert said(run_arms(tmp_path, {"none": sharp, "dull": dull}))[0].startswith("dull is worse than no prompt at all")


def test_none_is_the_baseline_wherever_it_is_listed(tmp_path):
    arms = {"placebo": dull, "none": sharp, "inert": sharp}
    headline, _ = said(run_arms(tmp_path, arms, prefixes=list(arms)))
    assert headline.startswith("None of the prompts is shown to be better than no prompt at all. placebo is worse")


def marginal(number, twin):
    return dull(number, twin) if number >= 8 else twin == "flawed"


def test_the_claim_is_corrected_for_the_number_of_arms(tmp_path):
    arms = {"none": dull, "lucky": marginal}
    assert said(run_arms(tmp_path / "two", arms))[0].startswith("lucky is better")
    headline, details = said(run_arms(tmp_path / "many", arms | {f"inert{n}": dull for n in range(9)}))
    assert headline.startswith("None of the prompts is shown to be better than no prompt at all.")
    assert "corrected for 10 prompts" in details
    assert "It would pass alone, but not after the correction" in details


def test_the_headline_never_contradicts_a_supported_hypothesis(tmp_path):
    arms = {"none": dull, "lucky": marginal} | {f"inert{n}": dull for n in range(9)}
    study = make_study(
        40, [hypothesis("H1", "discrimination", "lucky", "higher")], {arm: arm for arm in list(arms)[1:]}
    )
    run = run_study(tmp_path, with_design(study, turns=()), ScriptedEngine(reviewer(**arms), block_size=80))
    assert said(run)[0].startswith("lucky beats no prompt at all by its preregistered test, but not")


@pytest.mark.slow
def test_a_hypothesis_written_afterwards_is_not_called_preregistered(tmp_path):
    with_reference(tmp_path, Under(), keen=Under(2.5))
    late = with_reference(
        tmp_path, Under(), [hypothesis("H1", "discrimination", "keen", "higher")], "b", keen=Under(2.5)
    )
    assert "Not preregistered." in said(late)[1]
    assert "1 supported (1 exploratory)" in said(late)[1]


@pytest.mark.parametrize("arms", [("none", "brief"), ("brief", "none")], ids=["gain", "harm"])
def test_missing_verdicts_make_no_prompt_better_or_worse(tmp_path, arms):
    def wordy(number, twin):
        return None if number % 2 else sharp(number, twin)

    headline, details = said(run_arms(tmp_path, dict(zip(arms, (wordy, sharp), strict=True))))
    assert headline == "The data cannot tell whether brief is better than no prompt at all."
    assert "Missing verdicts may explain it" in details


def test_the_winner_is_not_called_the_best_without_evidence(tmp_path):
    def good(number, twin):
        return sharp(number, twin) and number != 1

    headline, details = said(run_arms(tmp_path, {"none": dull, "good": good, "finer": sharp}))
    assert headline.startswith("finer is better than")
    assert "cannot tell that it beats good" in details
    assert "good is better than the baseline too" in details


def test_a_partial_run_decides_nothing(tmp_path, lab):
    run = run_arms(tmp_path, {"none": dull, "good": sharp}, hypotheses=[hypothesis("H1", "accuracy", "good", "higher")])
    keep_blocks(run, 3)
    printed = lab("report", "--study", tmp_path).output
    assert "H1 leans for (interim)" in printed
    assert "Interim, from a partial run. good is better" in printed
    for text in (printed, *((run.report_folder / name).read_text() for name in ("summary.json", "figures/forest.svg"))):
        assert not re.search(r'supported|\(confirmatory|"confirmatory": true', text)


def test_one_arm_gives_its_accuracy_and_no_comparison(tmp_path):
    headline, details = said(run_arms(tmp_path, {"none": catches(4)}))
    assert headline.startswith("There is nothing to compare")
    assert details.startswith("none has accuracy")


def test_tiny_claims_nothing_about_prompts(tmp_path):
    run = run_arms(tmp_path, {"none": dull, "good": sharp}, model="tiny")
    assert said(run) == ("The install works. The numbers say nothing about prompts.", "")
    assert ranking.better(analyse(run)) is None


def test_a_gain_that_missing_replies_could_undo_says_so(tmp_path):
    right = reviewer(none=catches(5), keen=catches(7))

    def script(request):
        number, twin = plan_of(request)
        return Missing("refused") if system_of(request) and twin == "sound" and number % 15 == 0 else right(request)

    run = run_study(tmp_path, make_study(40, prefix_texts={"keen": "keen"}, turns=[]), ScriptedEngine(script))
    assert "Missing replies may explain it." in plain(find(analyse(run)).details)
