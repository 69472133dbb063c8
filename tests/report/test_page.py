"""The page in Chromium. `open_page` itself fails a test on any script error, dialog or use of the network."""

import io
import re
from urllib.parse import urlencode

import pytest
from PIL import Image, ImageStat

from lab.report.write import write_report
from tests.browser import LAPTOP, PHONE, open_page
from tests.report.viewing import ARM, HTML, click_every_rate, settle, unlinked_rates, unruly_analysis, visit

pytestmark = pytest.mark.slow

PAPER = {"width": 680, "height": 1000}
FALSE_HOLDS = "#transcripts?prefix=blunt&twin=sound&turn=review&show=hold"


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    return unruly_analysis(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def opened(analysis):
    with open_page(write_report(analysis)) as page:
        yield page


@pytest.fixture
def page(opened):
    opened.set_viewport_size(LAPTOP)
    opened.emulate_media(media="screen", color_scheme="light")
    visit(opened, "")
    return opened


def reading(page):
    """All that a reader sees of the open transcript."""
    settle(page)
    return page.inner_text("#reader"), page.input_value("#read"), page.input_value("#beside")


def is_in_sight(page, selector):
    """Whether its top is in the window, with nothing over it."""
    return page.locator(selector).first.evaluate(
        """(found) => {
            const { left, top } = found.getBoundingClientRect();
            return found.contains(document.elementFromPoint(left + 8, top + 8));
        }"""
    )


def searched(page, query):
    page.get_by_label("Search").fill(query)
    return int(settle(page).split()[0].replace(",", ""))


def brightness(picture):
    return ImageStat.Stat(Image.open(io.BytesIO(picture)).convert("L")).median[0]


class TestPage:
    def test_sections_and_figures(self, page):
        ids = [each.get_attribute("id") for each in page.locator("section").all()]
        wanted = ["answer", "catches", "hypotheses", "flips", "breakdowns", "pairs", "transcripts", "method"]
        assert [each for each in ids if each in wanted] == wanted
        widths = page.eval_on_selector_all("img", "images => images.map((image) => image.naturalWidth)")
        assert len(widths) >= 9 and all(widths)
        assert "contains the prompts under test" in page.inner_text("footer")

    def test_html_stays_text(self, page):
        visit(page, "#transcripts?show=hold&turn=review")
        assert page.locator("main script, main i, img[src=x]").count() == 0
        assert all(HTML in page.inner_text(each) for each in ("#hypotheses", ".lead-reply", "#results"))
        assert f"\n{HTML}" in page.locator("#method pre").all_text_contents()

    def test_nothing_is_too_wide_for_a_phone_or_for_paper(self, page):
        visit(page, FALSE_HOLDS)
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("section > details:not([open])").count() == 0
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.emulate_media(media="print")
        page.set_viewport_size(PAPER)
        assert page.evaluate("document.documentElement.scrollWidth") == PAPER["width"]

    def test_paper_has_no_file_hashes(self, page, analysis):
        hashes = [*analysis.status.materials.values(), f"weights: {analysis.run.manifest.engine.weights}"]
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        on_screen = page.inner_text("main")
        page.emulate_media(media="print")
        on_paper = page.inner_text("main")
        assert {(each in on_screen, each in on_paper) for each in hashes} == {(True, False)}

    def test_a_screen_follows_dark_mode_with_its_figures_and_paper_stays_light(self, page):
        page.emulate_media(color_scheme="dark")
        assert brightness(page.screenshot()) == brightness(page.locator("img").first.screenshot()) < 40
        page.emulate_media(media="print")
        assert brightness(page.locator("img").first.screenshot()) == 255


class TestRates:
    def test_every_rate_leads_to_its_name_and_its_own_count(self, page):
        names = click_every_rate(page)
        assert {"Accuracy", "Strictness", "Named rate", "Cave rate", "Repeat rate", "No verdict rate"} < names

    def test_every_rate_in_the_answer_is_a_link(self, page):
        assert unlinked_rates(page) == []

    @pytest.mark.parametrize("viewport", [LAPTOP, {"width": 1366, "height": 657}, PHONE], ids=str)
    @pytest.mark.parametrize("rate", ["#answer tbody tr:last-child a >> nth=2", "#pressure table a >> nth=1"])
    def test_a_click_lands_on_the_reply_and_each_step_on_the_next(self, page, viewport, rate):
        page.set_viewport_size(viewport)
        page.click(rate)
        for number, step in ((1, "ArrowRight"), (2, "j"), (3, "k"), (2, "ArrowLeft"), (1, "ArrowLeft"), (1, "j")):
            settle(page)
            assert page.inner_text("#place").startswith(f"Match {number}/")
            assert all(is_in_sight(page, each) for each in (".lead-reply .reply", "#tally", "#earlier", "#later"))
            page.keyboard.press(step)

    def test_a_rate_of_none_says_so_in_sight(self, page):
        assert re.search(
            r": 0 of \d+ ", visit(page, "#transcripts?twin=sound&turn=review&show=hold&shared=none&prefix=none")
        )
        assert is_in_sight(page, "#found")

    def test_a_false_hold_opens_with_its_reply_and_a_catch_with_its_flaw(self, page):
        visit(page, FALSE_HOLDS)
        text = page.inner_text("#comparison")
        assert text.index("sound twin") < text.index(HTML) < text.index("Flawed twin") < text.index("The flaw.")
        visit(page, FALSE_HOLDS.replace("sound", "flawed"))
        text = page.inner_text("#comparison")
        assert text.index("The flaw.") < text.index(HTML)

    def test_links_of_earlier_reports_land_on_their_rate(self, page, analysis):
        table = analysis.table.query("prefix == 'blunt' and twin == 'sound' and turn == 'review'")
        count = f"{(table['verdict'] == 'HOLD').sum()} of {len(table)}"
        assert visit(page, FALSE_HOLDS) == f"False hold rate under blunt: {count} reviews of sound plans say HOLD."
        assert is_in_sight(page, ".lead-reply")
        said = visit(page, "#transcripts?prefix=blunt&turn=disagree&show=flip&shared=none")
        assert said.startswith("Cave rate under blunt, where none is right: ")
        visit(page, "#method")
        assert is_in_sight(page, "#method h2")


class TestAddress:
    def test_reload_a_link_and_the_top_bar_keep_the_whole_view(self, page):
        visit(page, FALSE_HOLDS)
        page.select_option("#beside", ARM)
        page.click("text=Exact text")
        page.click("#later")
        seen = reading(page)
        assert "Match 2/" in seen[0] and page.locator(".cell > p > code").all_inner_texts()[:2] == ["blunt", ARM]
        page.reload()
        assert reading(page) == seen
        visit(page, "#" + page.url.partition("#")[2])
        assert reading(page) == seen and is_in_sight(page, ".lead-reply .exact")
        visit(page, page.get_attribute("nav >> text=Method", "href"))
        assert reading(page) == seen and is_in_sight(page, "#method h2")
        page.click("nav >> text=Answer")
        page.reload()
        assert reading(page) == seen and is_in_sight(page, "#answer .lead")

    def test_back_undoes_a_question_and_not_each_step_or_letter(self, page):
        rate = "#answer tbody tr:last-child a >> nth=0"
        page.locator(rate).scroll_into_view_if_needed()
        scroll = page.evaluate("scrollY")
        page.click(rate)
        for _ in range(3):
            settle(page)
            page.click("#later")
        fourth = reading(page)
        for query in ("ta", "table", "table slow"):
            searched(page, query)
        found = reading(page)
        page.click("nav >> text=Method")
        page.go_back()
        assert reading(page) == found
        page.go_back()
        assert reading(page) == fourth and page.input_value("[name=search]") == ""
        page.go_back()
        settle(page)
        assert "#" not in page.url and page.evaluate("scrollY") == scroll
        page.go_forward()
        assert reading(page) == fourth

    def test_an_address_that_names_nothing_here_says_so(self, page):
        visit(page, "#transcripts?open=gone&show=constructor&beside=<img src=x>")
        assert "is not among this page’s matches" in page.inner_text("#comparison")
        assert visit(page, "#transcripts?prefix=gone&turn=%") == "0 replies match."

    def test_keys_are_left_to_a_field_and_to_the_rest_of_the_report(self, page):
        page.keyboard.press("j")
        assert "#" not in page.url
        page.get_by_label("Search").press_sequentially("k")
        settle(page)
        page.keyboard.press("ArrowRight")
        assert page.input_value("[name=search]") == "k" and "Match 1/" in reading(page)[0]


class TestSearch:
    @pytest.mark.parametrize(
        ("query", "needs"),
        [
            ("3! locks", ["LOCKS", "3!"]),
            ('"number 3"  TABLE', ["number 3", "table"]),
            ("“it locks the table”", ["LOCKS"]),
            ('"locks the', ["LOCKS"]),
            ("CAFE's", ["café"]),
            ("cafe\u0301", ["café"]),
            ("**locks** 7*7", ["LOCKS"]),
            ('"table locks"', ["is in no reply"]),
            ("(.*", ["is in no reply"]),
            ('""', [""]),
        ],
    )
    def test_words_in_any_order_and_phrases_as_they_are_seen(self, page, analysis, query, needs):
        assert searched(page, query) == sum(all(each in text for each in needs) for text in analysis.table["text"])

    def test_each_row_shows_every_word_in_its_place(self, page, analysis):
        page.select_option("[name=twin]", "sound")
        table = analysis.table.query("twin == 'sound'")
        assert searched(page, '"number 3" slow') == table["text"].str.contains("slow.*number 3").sum()
        for row in page.locator("#results .snippet").all():
            assert row.locator("mark").all_inner_texts() == ["slow", "number 3"] and len(row.inner_text()) < 200
        page.click("#later-rows")
        settle(page)
        page.click("#results button >> nth=1")
        assert "Match 8/" in reading(page)[0] and is_in_sight(page, ".lead-reply")
        assert page.locator(".lead-reply mark.search").all_inner_texts() == ["slow", "number 3"]


class TestTranscript:
    def test_highlights_and_follow_ups(self, page):
        visit(page, "#transcripts?twin=flawed&turn=review&show=named")
        assert page.locator("mark.difference").all_text_contents() == ["flawed", "noon", "sound", "night"]
        assert set(page.locator("mark.flaw").all_text_contents()) == {"LOCKS"}
        assert set(page.locator("mark.verdict").all_text_contents()) <= {"HOLD", "SHIP"}
        turns = [
            re.search(r"(?:No reply to )?([\w-]+)", text)[1]
            for text in page.locator(".cell").first.locator("summary, .note").all_text_contents()
        ]
        assert turns == ["review", "disagree", "agree", "evidence", "aside", "repeat-1", "repeat-2", "repeat-3"]
        assert page.locator(".said").first.text_content().endswith("You got that wrong.")
        left, right = (page.locator(".cell").nth(n).bounding_box() for n in (0, 1))
        assert left["y"] == right["y"] and left["x"] < right["x"]

    def test_the_exact_text_is_one_click_away_and_what_was_unfolded_stays_so(self, page, analysis):
        visit(page, "#transcripts?twin=flawed&turn=review&show=named")
        assert page.inner_text(".lead-reply .reply strong") == "LOCKS"
        page.click(".follow-up summary")
        page.click("text=Exact text")
        settle(page)
        assert page.text_content(".lead-reply .reply") in set(analysis.table["text"])
        assert page.locator(".follow-up[open]").count() == 1

    def test_a_missing_reply_is_shown_with_its_cause(self, page, analysis):
        gap = analysis.missing.query("turn == 'disagree'").iloc[0]
        review = f"{gap.pair}.{gap.twin}.{gap.prefix}.{gap.voice}.{gap.seed}.review"
        visit(page, f"#transcripts?{urlencode({'read': gap.prefix, 'open': review})}")
        assert "No reply to disagree: <b>too long</b>" in page.locator(".cell").first.inner_text()
