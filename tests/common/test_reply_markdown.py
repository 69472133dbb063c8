"""How both pages show a model's reply, in Chromium."""

import random
import re

import pytest

from lab.common.page_assets import page_script, page_style
from tests.browser import open_page

pytestmark = pytest.mark.slow

SHOW = """
globalThis.show = (text, marks) => {
  const shown = byId("shown");
  const draw = (exact) => shown.replaceChildren(replyText(text, { exact, marks }));
  byId("switch").replaceChildren(exactSwitch(false, draw));
  draw(false);
  return shown.innerText;
};
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """It has no content security policy, so only the renderer keeps it safe."""
    path = tmp_path_factory.mktemp("reply") / "reply.html"
    style, script = page_style("lab.common"), page_script("lab.common", "reply.js") + SHOW
    head = f'<!doctype html><meta charset="utf-8"><style>{style}</style>'
    path.write_text(f'{head}<p id="switch"></p><div id="shown"></div><script type="module">{script}</script>', "utf-8")
    with open_page(path) as opened:
        yield opened


def show(page, text, marks=()):
    return page.evaluate("([text, marks]) => show(text, marks)", [text, marks])


def texts(page, selector):
    return page.locator(f"#shown {selector}").all_text_contents()


def test_markdown_is_rendered_and_the_exact_text_is_one_click_away(page):
    text = "## Risks\n\n3. **Locks** the `users` table\n7. *Slow*\n\n|a|b|\n|-|-|\n|1|2|\n\n```sql\nDROP  x;\n```\nHOLD"
    show(page, text)
    found = [texts(page, each) for each in (".heading", "strong", "code", "em", "td", "pre")]
    assert found == [["Risks"], ["Locks"], ["users"], ["Slow"], ["1", "2"], ["sqlDROP  x;\n"]]
    assert [each.get_attribute("value") for each in page.locator("li").all()] == ["3", "7"]
    page.get_by_role("button", name="Exact text").click()
    assert page.inner_text("#shown") == text
    page.get_by_role("button", name="Exact text").click()
    assert texts(page, "strong") == ["Locks"]


@pytest.mark.parametrize(
    "text",
    [
        '<script>alert(1)</script><img src=x onerror="alert(2)"><!-- HOLD --> <think>no</think>',
        '[fine](javascript:alert(1) "HOLD") ![x](https://example.invalid/x.png) <https://example.invalid>',
        "[note]: HOLD",
        r"&lt; &#8238; \\server\share C:\*.txt a\.b",
        "2*3*4 and 2**8 + 2**9 in __init__.py, _private_",
        "COUNT(*) and COUNT(*)",
        "src/*/tests/*/x",
        "**/*.py or *.*",
        "'*' or '*', (a+b)*c*d",
    ],
)
def test_what_could_run_fetch_hide_or_mislead_stays_as_typed(page, text):
    assert show(page, f"**So** {text}") == f"So {text}"
    assert show(page, text) == text
    assert page.locator("#shown .markdown :not(p, span)").count() == 0


@pytest.mark.parametrize(
    "text",
    [
        "|a|\n|-|\n|1|HOLD|",
        "> " * 5000 + "HOLD",
        "- " * 5000 + "HOLD",
        "*a **b " * 3000 + "HOLD" + " b** a*" * 3000,
        ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n") * 30,
        "[" * 1_000_000,
    ],
    ids=["a cell too many", "quotes", "lists", "emphasis", "filled-out tables", "length"],
)
def test_what_cannot_be_rendered_whole_is_shown_exactly(page, text):
    show(page, text)
    assert texts(page, ".exact") == [text]


def test_emphasis_is_told_from_the_asterisks_beside_it(page):
    show(page, '***\n* *a* **b** *c* (**d**) **"e"**\n* ***f***\n\n这是**重点**')
    assert (texts(page, "em"), texts(page, "strong")) == (["a", "c", "f"], ["b", "d", '"e"', "f", "重点"])


def test_marks_keep_their_place_through_the_markup(page):
    text = "1. HOLD? It **locks the** table.\r\n\r\n**HOLD**"
    show(
        page, text, [[text.index("locks"), text.index("table") + 5, "flaw"], [len(text) - 6, len(text) - 2, "verdict"]]
    )
    assert "".join(texts(page, "mark.flaw")) == "locks the table"
    assert texts(page, "strong mark.verdict") == texts(page, "mark.verdict") == ["HOLD"]


def test_no_letter_is_ever_lost(page):
    chance = random.Random(0)
    pieces = [*"*_`~#>+-|\\[]()<!&: \t\n\n\n\r\0", "**", "```", "1. ", "\n|-|-|\n", "    ", "a", "bc", "é", "😀", "D"]
    samples = ["".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(2000)]
    shown = page.evaluate(
        "(all) => all.map((text) => [show(text, []), !!document.querySelector('.markdown')])", samples
    )
    for text, (seen, _) in zip(samples, shown, strict=True):
        assert re.findall(r"[a-zé😀D]", seen) == re.findall(r"[a-zé😀D]", text)
    assert sum(rendered for _, rendered in shown) > 1000
