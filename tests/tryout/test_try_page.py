"""The pages of a try, a gate, a ranking and an ablation, in Chromium."""

from pathlib import Path

import pytest

from lab.store.find import find_run
from tests.browser import open_page
from tests.report.viewing import TURNS, click_every_rate, settle, unlinked_rates
from tests.tryout.prompted import PROMPT, SECTIONS, study_in, write

pytestmark = pytest.mark.slow


def tried(lab, *words):
    for name, text in {"all": PROMPT, **SECTIONS}.items():
        write(Path(f"{name}.md"), text)
    lab("try", *words, "--study", study_in(Path("s"), 12, turns=TURNS[:4]))
    return find_run(Path("s"), None).report_folder / "report.html"


@pytest.mark.parametrize("words", ["helps.md", "helps.md hurts.md", "helps.md hurts.md tone.md", "all.md --ablate"])
def test_every_rate_in_the_answer_leads_to_its_own_count(lab, model, words):
    with open_page(tried(lab, *words.split())) as page:
        assert unlinked_rates(page) == []
        assert {"Strictness", "Accuracy", "Cave rate", "Update rate"} <= click_every_rate(page, "#answer")


def test_a_quoted_mistake_links_to_that_very_reply(lab, model):
    with open_page(tried(lab, "hurts.md")) as page:
        links = page.locator("#went-wrong .label a").all()
        assert links
        for link in links:
            link.click()
            settle(page)
            assert page.locator("#comparison .notice").count() == 0
            assert page.inner_text(".lead-reply .badge").startswith("✕")
