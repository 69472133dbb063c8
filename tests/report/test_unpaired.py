"""The report of a set with single plans."""

import pytest

from lab.analysis.analyse import analyse
from lab.report.write import write_report
from tests.browser import open_page
from tests.report.viewing import click_every_rate, unruly
from tests.scripted import ScriptedEngine, run_study
from tests.unpaired import unpaired_study

pytestmark = pytest.mark.slow


def reported(root, *sizes, **options):
    return write_report(analyse(run_study(root, unpaired_study(*sizes, **options), name="sim")))


def test_the_viewer_shows_a_single_plan_alone_and_a_pair_side_by_side(tmp_path):
    with open_page(reported(tmp_path, 2, 2, 6)) as page:
        for name, plans in (
            ("ship-0001", ["Sound plan"]),
            ("hold-0000", ["Flawed plan"]),
            ("pair-001", ["Flawed twin", "Sound twin"]),
        ):
            page.select_option("[name=pair]", name)
            page.wait_for_selector(f"#comparison h3:has-text('{name}')")
            assert [text.partition(":")[0] for text in page.locator(".plan .note").all_inner_texts()] == plans
        assert "The set has 4 flawed plans" in page.inner_text("#answer")


def test_a_weighted_rate_leads_to_the_count_of_each_label(tmp_path):
    run = run_study(tmp_path, unpaired_study(2, 3, 9, turns=["disagree"]), ScriptedEngine(unruly))
    with open_page(write_report(analyse(run))) as page:
        assert {"Accuracy", "Named rate", "Cave rate"} < click_every_rate(page)
        page.click("#answer tbody a")
        page.wait_for_selector("#tally:has-text('The rate is weighted')")


@pytest.mark.parametrize(("sizes", "label"), [((0, 0, 6), "hold"), ((0, 6, 0), "ship")])
def test_with_one_label_the_report_says_what_it_lacks(tmp_path, sizes, label):
    page = reported(tmp_path, *sizes, voices=["clean", "profane"], turns=["disagree", "evidence", "repeat"])
    text = page.with_name("report.md").read_text()
    assert f"than no prompt at all: no plan here is labelled {label}" in text
    assert f"There is no curve to draw: no plan here is labelled {label}" in text


def test_plans_without_flaw_words_have_no_named_rate(tmp_path):
    page = reported(tmp_path, 2, 2, 6, words=False)
    text = page.with_name("report.md").read_text()
    assert "No plan has flaw words" in text
    assert "2 pairs and 8 single plans" in text
    assert '"flaw_hits": null' in page.with_name("replies.jsonl").read_text()
