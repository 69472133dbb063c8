import pytest

from lab.rating.ratings import import_ratings
from tests.browser import PHONE, open_page
from tests.rating.raters import exported, filled, stored, summary
from tests.scripted import good_reviewer

pytestmark = pytest.mark.slow

MARKUP = "=1+1 </script><img src=x onerror=alert(1)> <!-- &amp;\n"
NOTE = '=HYPERLINK("x"); y, n\n- é'
KEYS = {"yes": "y", "no": "n", "SHIP": "s", "HOLD": "h", "unchanged": "u"}
ASKED = ("verdict", "names_problem", "had_reason")


def saved(page, path, press):
    with page.expect_download() as download:
        press()
    download.value.save_as(path)
    return path


def test_the_round_trip_by_keyboard_survives_a_reload(tmp_path, lab):
    run = exported(tmp_path, lambda request: MARKUP + good_reviewer(request), size=8)
    rows = filled(tmp_path)
    plans = {row["plan"]: row for row in rows if not row["reply"]}
    with open_page(tmp_path / "out" / "rater-1.html") as page:
        press = page.keyboard.press
        press("Enter")
        for number, row in enumerate(rows[4:], 1):
            assert page.locator("#plan").text_content() == row["plan"]
            if plan := plans.pop(row["plan"], None):
                press("Enter")
                assert "locks the table" not in page.locator("main").text_content()
                assert page.locator("#reply").text_content() == ""
                press("c")
                press(KEYS[plan["would_ship"]])
                press("Enter")
            assert not page.locator("#would_ship").is_visible()
            assert page.locator("#reply").text_content() == row["reply"].removeprefix("'")
            for column in ASKED:
                press(KEYS[row[column]])
            if number == 3:
                press("/")
                page.keyboard.type(NOTE)
                page.reload()
                assert page.locator("#note").input_value() == NOTE
                part = saved(page, tmp_path / "part.csv", page.locator("#save").click)
            press("Enter")
        assert page.locator("#tally").inner_text() == "You have rated 8 of 8 items"
        whole = saved(page, tmp_path / "whole.csv", lambda: press("Enter"))

    assert "\"'=HYPERLINK" in whole.read_text()
    assert sum(import_ratings(run, [part]).new.values()) == 3 * 4
    assert lab("packet", "import", "sim", whole, "--study", tmp_path).exit_code == 0
    for row in rows:
        for column in ASKED if row["reply"] else ["would_ship"]:
            assert stored(run)[row["id"]][column] == {"answer": row[column], "earlier": []}
    assert [each["note"] for each in summary(run)["ratings"]["notes"]] == [NOTE]


def test_a_phone_needs_no_keys_and_raters_and_tabs_do_not_overwrite_each_other(tmp_path):
    exported(tmp_path, lambda request: "x" * 300 + "\nSHIP", size=4, turns=[])
    with open_page(tmp_path / "out" / "rater-1.html", PHONE) as page:
        tab = page.context.new_page()
        tab.goto(page.url)
        for button in (
            "#start",
            "#would_ship [value=no]",
            "#next",
            "#verdict [value=SHIP]",
            "#names_problem [value=no]",
        ):
            page.click(button)
        assert not page.locator("#had_reason").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.click("#next")
        page.click("#back")
        assert page.locator("[aria-pressed=true]:visible").count() == 2
        assert page.locator("#locked").inner_text().endswith("You said: no.")
        tab.get_by_text("1 of 4 rated").wait_for()
        page.goto(page.url.replace("rater-1", "rater-2"))
        assert page.locator("#status").inner_text() == "0 of 4 rated"
