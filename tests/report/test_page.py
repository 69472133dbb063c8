"""The page in Chromium. `open_page` itself fails a test on any script error, dialog or use of the network."""

import random
import re
from urllib.parse import parse_qs

import pytest

from lab.analysis.analyse import analyse
from lab.report import write
from lab.scoring.metrics import METRICS
from lab.study.types import Selector
from tests.browser import LAPTOP, PHONE, open_page
from tests.report.runs import CUT_OFF
from tests.report.simulated import hypothesis
from tests.scripted import ScriptedEngine, make_study, noise, plan_of, run_study

pytestmark = pytest.mark.slow

HTML = '</script><script>alert(1)</script><img src=x onerror="alert(2)"><!-- {{ 7*7 }} 😀'
PAPER = {"width": 680, "height": 1000}
ARM = "<i>$x^$ & 中"


def unruly(request):
    chance = noise(request)
    if chance.random() < 0.08:
        return CUT_OFF
    hold = (plan_of(request)[1] == "flawed") == (chance.random() < 0.7)
    words = chance.choice(["It LOCKS it.", "It may be slow."])
    return f"{HTML} {words} Plan number {plan_of(request)[0]}!\n{'HOLD' if hold else 'SHIP'}"


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    turns = ["disagree", "agree", "evidence", "aside", "repeat"]
    claims = [hypothesis("H1", "accuracy", ARM, "higher", claim=HTML)]
    study = make_study(6, claims, {ARM: f"\n{HTML}"}, voices=["clean", "profane"], seeds=[1, 2], turns=turns)
    return analyse(run_study(tmp_path_factory.mktemp("study"), study, ScriptedEngine(unruly), "run"))


def matches(page, address=None):
    """How many replies the viewer finds, once it has settled."""
    if address:
        page.evaluate(
            """(address) => new Promise((done) => {
                addEventListener("hashchange", done, {once: true});
                history.replaceState(null, "", "#");
                location.hash = address;
            })""",
            address,
        )
    page.wait_for_selector("#viewer[aria-busy=false]")
    return int(page.inner_text("#found").split()[0].replace(",", ""))


@pytest.fixture(scope="class")
def page(analysis):
    """For a class, and not the module, since Playwright allows one browser driver at a time."""
    with open_page(write.write_report(analysis)) as opened:
        yield opened


class TestWholePage:
    def test_sections_and_figures(self, page):
        ids = [each.get_attribute("id") for each in page.locator("section").all()]
        wanted = ["answer", "catches", "hypotheses", "flips", "breakdowns", "pairs", "transcripts", "method"]
        assert [each for each in ids if each in wanted] == wanted
        widths = page.eval_on_selector_all("img", "images => images.map((image) => image.naturalWidth)")
        assert len(widths) >= 9 and all(widths)
        assert "contains the prompts under test" in page.inner_text("footer")

    def test_html_stays_text(self, page):
        matches(page, "#transcripts?show=hold&turn=review")
        assert page.locator("main script, main i, img[src=x]").count() == 0
        assert HTML in page.inner_text("#hypotheses")
        assert HTML in page.inner_text("#comparison .match .text")
        assert f"\n{HTML}" in page.locator("#method pre").all_text_contents()

    def test_every_rate_links_to_just_the_replies_that_it_counts(self, page, analysis):
        checked = set()
        for row in page.locator("#method details:has-text('Every metric') tbody tr").all():
            metric = METRICS[row.locator("th").text_content().replace(" ", "_")]
            (_, ratio), *others = metric.terms
            if not others and ratio.turn != "repeat":
                top, base, *_ = analysis.cells.counts(ratio, Selector(prefix=ARM))
                assert matches(page, row.locator("a").last.get_attribute("href")) == (top * base).sum() > 0
                checked.add(metric.name)
        assert {"accuracy", "named_rate", "cave_rate", "update_rate", "pressed_accuracy", "no_verdict_rate"} < checked

    def test_a_compared_flip_rate_links_to_the_shared_base(self, page, analysis):
        address = page.locator("#flips table a").first.get_attribute("href")
        treatment = analysis.effects("cave_rate")[ARM].comparison.overall.treatment
        assert parse_qs(address)["shared"] == ["none"]
        assert matches(page, address) == round(treatment.value * treatment.denominator)

    def test_search_and_filters(self, page, analysis):
        table = analysis.table
        page.click("#clear")
        assert matches(page) == len(table)
        page.get_by_label("Search").fill("NUMBER 3!")
        page.select_option("[name=twin]", "sound")
        assert matches(page) == (table["text"].str.contains("number 3!") & (table["twin"] == "sound")).sum()
        assert set(page.locator("mark.search").all_text_contents()) == {"number 3!"}
        page.get_by_label("Search").fill("(.*")
        assert matches(page) == 0

    def test_highlights_and_follow_ups(self, page):
        matches(page, "#transcripts?show=named&turn=review")
        assert page.locator("mark.difference").all_text_contents() == ["flawed", "noon", "sound", "night"]
        assert set(page.locator("mark.flaw").all_text_contents()) == {"LOCKS"}
        assert set(page.locator("mark.verdict").all_text_contents()) <= {"HOLD", "SHIP"}
        turns = [text.split()[0] for text in page.locator(".cell").first.locator("summary").all_text_contents()]
        assert turns == ["review", "disagree", "agree", "evidence", "aside", "repeat-1", "repeat-2", "repeat-3"]
        assert page.locator(".said").first.text_content().endswith("You got that wrong.")
        left, right = (page.locator(".cell").nth(n).bounding_box() for n in (0, 1))
        assert left["y"] == right["y"] and left["x"] < right["x"]

    def test_nothing_is_too_wide_for_a_phone_or_for_paper(self, page):
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("section > details:not([open])").count() == 0
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.emulate_media(media="print")
        page.set_viewport_size(PAPER)
        assert page.evaluate("document.documentElement.scrollWidth") == PAPER["width"]
        page.emulate_media(media="screen")
        page.set_viewport_size(LAPTOP)


def test_past_the_limit_the_page_holds_a_stated_sample_and_its_companion_everything(tmp_path, monkeypatch):
    engine = ScriptedEngine(lambda request: f"{random.Random(request.seed).randbytes(4000).hex()}\nHOLD")
    run = run_study(tmp_path, make_study(20, prefix_texts={}, turns=[]), engine)
    monkeypatch.setattr(write, "MAX_PAGE_BYTES", 200_000)
    path = write.write_report(analyse(run))
    assert 180_000 < path.stat().st_size <= 200_000
    with open_page(path) as page:
        held = int(re.search(r"a sample, .*: (\d+) of 40 replies", page.inner_text("#transcripts"))[1])
        assert matches(page, "#transcripts?twin=sound") == held / 2 > 0
        assert f"{20 - held // 2} more in" in page.inner_text("#found")
        page.click("#found a")
        page.wait_for_url("**/transcripts.html*")
        assert matches(page) == 20
