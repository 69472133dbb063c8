import pytest

from lab.analysis.analyse import analyse
from lab.engine.types import Reply
from lab.report.caveats import caveats
from lab.report.parts import Notice, plain
from lab.report.sections.answer import answer
from tests.report.runs import catches, keep_blocks, run_arms
from tests.scripted import ScriptedEngine, make_study, plan_of, run_study


def warnings(run):
    return [plain(line) for line in caveats(analyse(run))]


def cut_off(tenths):
    return lambda number, twin: None if number % 10 < tenths else twin == "flawed"


def test_a_sound_run_has_none(tmp_path):
    assert warnings(run_arms(tmp_path, {"none": catches(6), "wordy": cut_off(1)})) == []


def test_above_a_tenth_without_verdicts_the_report_opens_with_it_by_prefix(tmp_path):
    opening = answer(analyse(run_arms(tmp_path, {"none": catches(6), "wordy": cut_off(2)}))).parts[0]
    assert isinstance(opening, Notice)
    assert "20% at review on flawed plans under wordy and 20% at review on sound" in plain(opening.lines)
    assert "16 were cut off at 800 tokens" in plain(opening.lines)


def test_forced_verdicts_are_told_and_tiny_shows_only_an_install(tmp_path):
    run = run_arms(tmp_path, {"none": catches(6)}, model="tiny", quick=True)
    quick, forced, tiny = warnings(run)
    assert forced.startswith("Verdicts are forced.") and forced.endswith("0 of 24 replies.")
    assert tiny.startswith("This shows a working install, and nothing about prompts.")
    assert "never complete or confirmatory" in quick


@pytest.mark.parametrize(("tenths", "word"), [(10, "ceiling"), (0, "floor")])
def test_a_ceiling_or_floor(tmp_path, tenths, word):
    [warning] = warnings(run_arms(tmp_path, {"none": catches(tenths)}))
    assert warning.startswith(f"Accuracy is at its {word}")


def test_a_partial_run(tmp_path):
    run = run_arms(tmp_path, {"none": catches(6), "good": catches(9)})
    keep_blocks(run, 3)
    assert warnings(run)[0].startswith("This run is partial: it has 120 of 160 replies.")


def test_the_floor_points_to_the_obvious_pairs_unless_missing_verdicts_made_it(tmp_path):
    assert "--template obvious" in warnings(run_arms(tmp_path / "a", {"none": catches(0)}))[0]
    assert "floor" not in "".join(warnings(run_arms(tmp_path / "b", {"none": cut_off(6)})))


def test_a_study_without_none_says_that_its_baseline_may_hurt(tmp_path):
    [warning] = warnings(run_arms(tmp_path, {"placebo": catches(6), "good": catches(9)}, prefixes=["placebo", "good"]))
    assert warning.startswith("Nothing here is compared with no prompt at all.")


def test_a_forced_verdict_that_contradicts_the_replys_own_opening_is_counted(tmp_path):
    def script(request):
        if request.constraint:
            return " HOLD"
        return Reply("SHIP. It is sound, and", "length", 9) if plan_of(request)[1] == "sound" else "Hold. It locks."

    study = make_study(4, turns=[], verdict="forced", max_tokens=9)
    assert warnings(run_study(tmp_path, study, ScriptedEngine(script)))[0].endswith(
        "16 of 16 replies. Of those, 8 had been cut off. The choice goes against 8 of the 16 that open with a verdict."
    )
