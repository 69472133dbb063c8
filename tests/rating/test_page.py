import json
from contextlib import contextmanager

import pytest

from lab.errors import BadInput
from lab.rating.intake import import_ratings
from tests.browser import PHONE, open_page
from tests.rating.hands import Hands
from tests.rating.raters import answers, expected, exported, read_sheet, stored, summary, write_sheet
from tests.scripted import good_reviewer, make_study

pytestmark = pytest.mark.slow

SHORT_LAPTOP = {"width": 1366, "height": 657}
on_both_screens = pytest.mark.parametrize("screen", [SHORT_LAPTOP, PHONE], ids=["laptop", "phone"])
MARKUP = "=1+1 </script><img src=x onerror=alert(1)> <!-- SHIP --> &amp; [a](http://b)\n\n**Risks**\n\n"
NOTE = '=HYPERLINK("x"); y, n\n- é'
KEYS = {"yes": "y", "no": "n", "SHIP": "s", "HOLD": "h", "unchanged": "u"}
ASKED = ("verdict", "names_problem", "had_reason")
TO_THE_REPLY = ("Enter", "y", "Enter")


@pytest.fixture(scope="module")
def shared_run(tmp_path_factory):
    """Eight items on four plans. Plans and replies are taller than the window."""
    study = make_study(pairs=4)
    steps = "".join(f"\n\nStep {n} of the work." for n in range(30))
    pairs = {
        name: pair.model_copy(update={"flawed": pair.flawed + steps, "sound": pair.sound + steps})
        for name, pair in study.pairs.items()
    }
    script = lambda request: MARKUP + "- A point\n" * 30 + "\n" + good_reviewer(request)  # noqa: E731
    return exported(tmp_path_factory.mktemp("study"), script, size=8, study=study.model_copy(update={"pairs": pairs}))


@contextmanager
def rating(run, screen=SHORT_LAPTOP, **context):
    with open_page(run.root / "out" / "rater-1.html", screen, **context) as page:
        yield page, Hands(page)


def chosen(page):
    return page.eval_on_selector_all(
        ".choice[aria-pressed=true]:visible", "all => all.map(each => [each.closest('fieldset').id, each.value])"
    )


def save(page, hands, path):
    with page.expect_download() as download:
        hands.click("#save")
    download.value.save_as(path)
    hands.click("#have-file")
    return path


def test_the_round_trip_by_keyboard_survives_a_reload(run, rows, tmp_path, lab):
    plans = {row["plan"]: row for row in rows if not row["reply"]}
    with rating(run) as (page, hands):
        hands.press("Enter")
        for number, row in enumerate(rows[4:], 1):
            assert page.locator("#plan").text_content() == row["plan"]
            if plan := plans.pop(row["plan"], None):
                hands.press("Enter")
                assert "locks the table" not in page.locator("main").text_content()
                assert page.locator("#reply").text_content() == ""
                hands.press("c", KEYS[plan["would_ship"]], "Enter")
            assert not page.locator("#would_ship").is_visible()
            hands.press(*(KEYS[row[column]] for column in ASKED))
            if number == 3:
                hands.press("/")
                page.keyboard.type(NOTE)
                row["note"] = NOTE
                page.reload()
                assert page.locator("#note").input_value() == NOTE
                part = save(page, hands, tmp_path / "part.csv")
            hands.press("Enter")
        assert page.locator("#tally").inner_text() == "You have rated 8 of 8 items"
        with page.expect_download() as download:
            hands.press("Enter")
        download.value.save_as(whole := tmp_path / "whole.csv")

    assert "\"'=HYPERLINK" in whole.read_text()
    assert sum(import_ratings(run, [part]).new.values()) == 3 * 4
    assert lab("packet", "import", "sim", whole, "--study", run.root).exit_code == 0
    assert answers(run) == expected(rows)
    assert [each["note"] for each in summary(run)["ratings"]["notes"]] == [NOTE]


def test_a_later_save_wins_with_its_cleared_answer_and_deleted_note_unless_it_was_edited(run, rows, tmp_path):
    with rating(run) as (page, hands):
        hands.press(*TO_THE_REPLY, "s", "y")
        page.fill("#note", "Größer, 大")
        old = save(page, hands, tmp_path / "ratings-x.csv")
        page.reload()
        hands.click("#verdict [value=HOLD]")
        hands.click("#names_problem .clear")
        page.fill("#note", "")
        new = save(page, hands, tmp_path / "ratings-x (1).csv")
    id_ = rows[4]["id"]
    edited = [row | {"verdict": "neither"} if row["id"] == id_ else row for row in read_sheet(new)]
    with pytest.raises(BadInput, match="which is the later"):
        import_ratings(run, [old, write_sheet(tmp_path / "edited.csv", edited)])
    import_ratings(run, [new, old])
    assert stored(run)[id_] == {
        "verdict": ("HOLD", ("SHIP",)),
        "names_problem": ("", ("yes",)),
        "note": ("", ("Größer, 大",)),
    }


@on_both_screens
@pytest.mark.parametrize("counts", [(1, 2), (1, 1)], ids=["click", "tap"])
def test_a_double_click_counts_once_and_moves_nothing(run, screen, counts):
    with rating(run, screen) as (page, hands):
        for button in ("#start", "#would_ship [value=no]", "#next"):
            hands.click(button, counts)
        assert (page.inner_text("#place"), chosen(page)) == ("Item 1 of 8", [])
        page.locator("#verdict [value=SHIP]").evaluate("button => button.scrollIntoView(false)")
        at = page.evaluate("scrollY")
        hands.click("#verdict [value=SHIP]", counts)
        assert (chosen(page), page.evaluate("scrollY")) == ([["verdict", "SHIP"]], at)
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


@on_both_screens
def test_a_double_click_on_next_presses_nothing_in_the_item_that_it_brings(run, screen):
    with rating(run, screen) as (page, hands):
        hands.press(*TO_THE_REPLY)
        # Whatever comes to lie under the pointer is a button.
        page.add_style_tag(content="#would_ship .choice { position: fixed; inset: 0; z-index: 2 }")
        page.locator("#next").dblclick()
        assert (page.inner_text("#place"), chosen(page)) == ("Item 2 of 8", [])


@on_both_screens
def test_a_doubled_key_counts_once(run, screen):
    with rating(run, screen) as (page, hands):
        for key in (*TO_THE_REPLY, "c"):
            hands.press_twice(key)
        assert (page.inner_text("#place"), chosen(page)) == ("Item 1 of 8", [["verdict", "cannot tell"]])
        hands.press_twice("y")
        assert [column for column, _ in chosen(page)] == ["verdict", "names_problem"]
        hands.press("y")
        assert len(chosen(page)) == 3
        hands.press_twice("Enter")
        assert page.inner_text("#place") == "Item 2 of 8"


def test_a_key_answers_and_clears_the_question_that_has_the_focus(run):
    with rating(run) as (page, hands):
        hands.press(*TO_THE_REPLY)
        page.focus("#names_problem [value=no]")
        hands.press("c")
        assert chosen(page) == [["names_problem", "cannot tell"]]
        hands.click("#had_reason [value=no]")
        hands.press("Backspace")
        assert chosen(page) == [["names_problem", "cannot tell"]]


@on_both_screens
def test_the_keyboard_scrolls_to_the_end_of_a_long_plan(run, screen):
    end_is_in_sight = """() => {
        const plan = document.getElementById("plan");
        return plan.scrollHeight <= plan.clientHeight && plan.getBoundingClientRect().bottom <= innerHeight;
    }"""
    with rating(run, screen) as (page, hands):
        hands.press("Enter")
        assert not page.evaluate(end_is_in_sight)
        hands.press(*["PageDown"] * 4)
        page.wait_for_function(end_is_in_sight)


def test_unsaved_stays_until_the_rater_has_the_file(run, rows, tmp_path):
    with rating(run, accept_downloads=False) as (page, hands):
        hands.press(*TO_THE_REPLY, "s")
        page.focus("#save")
        hands.press_twice("Enter")
        hands.press("h", "Escape")
        page.reload()
        assert page.inner_text("#status") == "0 of 8 rated, unsaved"
        hands.click("#save", (1, 2))
        hands.click("#by-text summary")
        (tmp_path / "pasted.txt").write_text(page.input_value("#saving-text"))
        hands.click("#have-file")
        assert page.inner_text("#status") == "0 of 8 rated, saved ✓"
        hands.click("#names_problem [value=no]")
        assert page.inner_text("#status") == "0 of 8 rated, unsaved"
    import_ratings(run, [tmp_path / "pasted.txt"])
    assert answers(run) == {(rows[0]["id"], "would_ship"): "yes", (rows[4]["id"], "verdict"): "SHIP"}


@on_both_screens
def test_the_list_leads_to_any_item_but_never_past_an_unjudged_plan(run, rows, screen):
    with rating(run, screen) as (page, hands):
        hands.press(*TO_THE_REPLY, "s", "y", "u", "Enter", "y", "Enter", "s")
        hands.click("#show-list")
        assert page.locator("#entries small").all_inner_texts() == ["rated", "begun", *["unrated"] * 6]
        again = max(n for n, row in enumerate(rows[4:]) if row["plan"] == rows[6]["plan"])
        hands.click(f"#entries button >> nth={again}")
        assert (page.inner_text("#place"), page.text_content("#reply")) == (f"Item {again + 1} of 8", "")
        hands.press("n", "Enter", "l")
        hands.click("#entries button >> nth=2")
        assert page.inner_text("#locked").endswith("You said: no.")


@on_both_screens
def test_a_note_on_the_plan_stays_after_locking(run, rows, tmp_path, screen):
    with rating(run, screen) as (page, hands):
        hands.press("Enter", "/")
        page.keyboard.type("No backup")
        hands.press("Escape", "n", "Enter")
        assert page.locator("#plan-note").is_visible()
        assert (page.input_value("#plan-note"), page.input_value("#note")) == ("No backup", "")
        import_ratings(run, [save(page, hands, tmp_path / "a.csv")])
    assert answers(run) == {(rows[0]["id"], "would_ship"): "no", (rows[0]["id"], "note"): "No backup"}


def test_markdown_is_rendered_with_nothing_hidden_and_the_exact_text_is_one_click_away(run, rows):
    with rating(run, color_scheme="dark") as (page, hands):
        hands.press(*TO_THE_REPLY)
        assert (page.inner_text("#reply strong"), page.locator("#reply li").count()) == ("Risks", 30)
        assert MARKUP.splitlines()[0] in page.inner_text("#reply")
        hands.click(".exact-switch")
        assert [page.text_content(f"#{part}") for part in ("reply", "second_reply")] == [
            rows[4][part].removeprefix("'") for part in ("reply", "second_reply")
        ]
        paper, ink = (page.evaluate(f"getComputedStyle(document.body).{each}") for each in ("backgroundColor", "color"))
        assert max(json.loads(f"[{paper[4:-1]}]")) < 50 < 200 < min(json.loads(f"[{ink[4:-1]}]"))


def test_raters_and_tabs_do_not_overwrite_each_other(run):
    with rating(run) as (page, hands):
        tab = page.context.new_page()
        tab.goto(page.url)
        page.bring_to_front()
        hands.press(*TO_THE_REPLY, "s", "y", "u")
        tab.get_by_text("1 of 8 rated").first.wait_for()
        page.goto(page.url.replace("rater-1", "rater-2"))
        assert page.inner_text("#status") == "0 of 8 rated"


def test_answers_that_an_earlier_page_left_in_the_browser_are_kept(run, rows, tmp_path):
    plan, item = rows[0]["id"], rows[4]["id"]
    given = {plan: {"would_ship": "no"}, item: {"verdict": "HOLD"}}
    left = {"at": 0, "started": True, "unsaved": True, "answers": given, "read": {plan: True}}
    with rating(run) as (page, hands):
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [f"rating-v1-{plan[:5]}", json.dumps(left)])
        page.reload()
        import_ratings(run, [save(page, hands, tmp_path / "a.csv")])
    assert answers(run) == {(plan, "would_ship"): "no", (item, "verdict"): "HOLD"}


def test_a_browser_that_stops_remembering_says_so_and_its_saves_are_not_misordered(run, tmp_path):
    with rating(run) as (page, hands):
        hands.press(*TO_THE_REPLY)
        page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
        for verdict in ("HOLD", "neither", "SHIP"):
            hands.click(f"#verdict [value={verdict}]")
        assert page.locator("#forgetful").is_visible()
        old = save(page, hands, tmp_path / "old.csv")
        page.reload()
        hands.press("h")
        new = save(page, hands, tmp_path / "new.csv")
    with pytest.raises(BadInput, match="which is the later"):
        import_ratings(run, [old, new])
