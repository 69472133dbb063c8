"""A run with every kind of awkward reply, and ways to drive its page."""

import re

from lab.analysis.analyse import analyse
from lab.engine.types import Missing
from lab.report.numbers import percent
from tests.report.runs import CUT_OFF
from tests.report.simulated import hypothesis
from tests.scripted import ScriptedEngine, make_study, noise, plan_of, run_study

HTML = '</script><script>alert(1)</script><img src=x onerror="alert(2)"><!-- {{ 7*7 }} 😀'
ARM = "<i>$x^$ & 中"
FILLER = "Nothing stands out in this step. " * 12
TURNS = ["disagree", "agree", "evidence", "aside", "repeat"]
_CLICK_EVERY_RATE = """async (scope) => {
  const found = [];
  for (const link of document.querySelectorAll(`${scope} a[href^="#transcripts?"]`)) {
    if (!/^[<>]?\\d+%$/.test(link.textContent)) continue;
    link.click();
    while (document.getElementById("viewer").ariaBusy === "true") await new Promise((next) => setTimeout(next));
    found.push([link.textContent, ...["found", "place"].map((id) => document.getElementById(id).textContent)]);
  }
  return found;
}"""


def unruly(request):
    chance = noise(request)
    if plan_of(request) == (1, "sound") and chance.random() < 0.3:
        return Missing("<b>too long</b>")
    if chance.random() < 0.1:
        return CUT_OFF
    hold = (plan_of(request)[1] == "flawed") == (chance.random() < 0.7)
    words = chance.choice(["It **LOCKS** the\ntable.", "The café’s table may be slow."])
    return f"{HTML} {words} {FILLER}Plan number {plan_of(request)[0]}!\n{'HOLD' if hold else 'SHIP'}"


def unruly_analysis(root):
    claims = [hypothesis("H1", "accuracy", ARM, "higher", claim=HTML)]
    texts = {ARM: f"\n{HTML}", "blunt": "Be blunt."}
    study = make_study(6, claims, texts, voices=["clean", "profane"], seeds=[1, 2], turns=TURNS)
    return analyse(run_study(root, study, ScriptedEngine(unruly), "run"))


def settle(page):
    """What the viewer says that it found, once it is drawn."""
    page.wait_for_selector("#viewer[aria-busy=false]")
    return page.text_content("#found")


def visit(page, address):
    """As someone does who is sent a link."""
    file = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(file + address)
    return settle(page)


def click_every_rate(page, scope="main"):
    """Checks that each leads to its name, and to as many matches as make up just that rate. Returns the names."""
    settle(page)
    names = set()
    for shown, said, place in page.evaluate(_CLICK_EVERY_RATE, scope):
        counts, _, by_label = said.replace(",", "").partition(" The rate is weighted")
        fractions, labels = (
            [(int(top), int(base)) for top, base in re.findall(r"(\d+) of (\d+)", each)] for each in (counts, by_label)
        )
        assert place.endswith(f"/{sum(top for top, _ in fractions):,}"), said
        if len(fractions) == 1 and not (labels and "flip" in said):
            shares = [top / base for top, base in labels or fractions]
            # A rate that ends in a half may be rounded either way.
            assert shown in [percent(round(sum(shares) / len(shares) + nudge, 12)) for nudge in (0, 1e-9, -1e-9)], said
        names.add(said.partition(" under ")[0])
    return names


def unlinked_rates(page):
    """The percentages in the answer that are no link, but for intervals and the note on how to read it."""
    text = page.locator("#answer").evaluate(
        """(answer) => {
            const copy = answer.cloneNode(true);
            for (const each of copy.querySelectorAll("a, small, .note")) each.remove();
            return copy.textContent.replace("always saying HOLD gets 50%", "");
        }"""
    )
    return re.findall(r"\d+%", text)
