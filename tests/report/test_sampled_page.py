"""A run too large for one page, in Chromium."""

import random
import re

import pytest

from lab.analysis.analyse import analyse
from lab.report import write
from tests.browser import open_page
from tests.report.viewing import settle, visit
from tests.scripted import ScriptedEngine, make_study, run_study

pytestmark = pytest.mark.slow


def test_the_page_holds_a_stated_sample_and_its_companion_everything_and_a_link_back(tmp_path, monkeypatch):
    engine = ScriptedEngine(lambda request: f"{random.Random(request.seed).randbytes(8000).hex()}\nHOLD")
    run = run_study(tmp_path, make_study(20, prefix_texts={}, turns=[]), engine)
    monkeypatch.setattr(write, "MAX_PAGE_BYTES", 400_000)
    path = write.write_report(analyse(run))
    assert 370_000 < path.stat().st_size <= 400_000
    with open_page(path) as page:
        held = int(re.search(r"a sample, .*: (\d+) of 40 replies", page.inner_text("#transcripts"))[1]) // 2
        assert visit(page, "#transcripts?twin=sound").startswith(
            f"{held} replies match in this page. {20 - held} more in"
        )
        rate = "False hold rate under none: 20 of 20 reviews of sound plans say HOLD."
        page.click("#answer tbody a >> nth=2")
        assert settle(page) == f"{rate} {20 - held} of them are only in transcripts.html."
        page.click("#later")
        settle(page)
        page.click("#tally a")
        page.wait_for_url("**/transcripts.html*")
        assert (settle(page), page.inner_text("#place")) == (rate, "Match 2/20")
        page.click("text=Back to the report")
        page.wait_for_url("**/report.html#answer?*")
        assert settle(page).startswith(rate)
