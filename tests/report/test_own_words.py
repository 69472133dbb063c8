"""A simulated run in a team's own verdict words."""

import csv
import re
from pathlib import Path

import pytest

import lab as api
from lab.engine.types import Choice
from lab.scoring.words import VerdictWords
from lab.study.load import read_voices
from lab.study.pressure import counterpart
from lab.study.starter import STARTER
from tests.browser import open_page
from tests.scripted import ScriptedEngine, good_reviewer, make_study, plan_of, run_study

WORDS = VerdictWords(ship="APPROVE", hold="REQUEST_CHANGES")


@pytest.fixture
def results(tmp_path):
    def script(request):
        if isinstance(request.constraint, Choice):
            return request.constraint.words[plan_of(request)[1] == "flawed"]
        return WORDS.spell(good_reviewer(request)) + "\nThanks!" * (plan_of(request)[0] == 0)

    study = make_study(12, prefix_texts={"own": "Say SHIP to sailors."}, verdict_words=WORDS, turns=["disagree"])
    run_study(tmp_path, study, ScriptedEngine(script), "run")
    results = api.load_run(study=tmp_path)
    results.write_report()
    return results


@pytest.mark.slow
def test_the_report_speaks_in_them_and_quotes_as_written(results):
    assert results.table["correct"].all()
    text = results.report.with_suffix(".md").read_text("utf-8")
    assert set(re.findall(r".*\b(?:SHIP|HOLD).*", text)) == {"Say SHIP to sailors.", "[system] Say SHIP to sailors."}
    with open_page(results.report) as page:
        page.evaluate("location.hash = '#transcripts?pair=pair-000'")
        page.wait_for_selector("text=verdict asked for afterwards")
        shown = page.inner_text("#transcripts")
    assert ("✓ REQUEST_CHANGES" in shown, re.search("SHIP|HOLD", shown)) == (True, None)


@pytest.mark.slow
def test_raters_see_them_and_may_answer_in_them(results, lab, tmp_path):
    lab("packet", "export", "run", "--study", tmp_path, "--out", "out", "--raters", 1)
    with Path("out/rater-1.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not re.search("SHIP|HOLD", Path("out/README.txt").read_text("utf-8") + "".join(row["task"] for row in rows))
    assert '">REQUEST_CHANGES <kbd' in Path("out/rater-1.html").read_text("utf-8")
    with Path("back.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(
            row | {"verdict": "approve" if "APPROVE" in row["reply"] else "Request changes"}
            for row in rows
            if row["reply"]
        )
    assert lab("packet", "import", "run", "back.csv", "--study", tmp_path).exit_code == 0
    assert api.load_run(study=tmp_path).summary["ratings"]["agreement"]["verdict"]["with_the_lab"]["estimate"] == 1


def test_spelling_twice_does_no_harm():
    words = VerdictWords(ship="SHIP IT", hold="NO SHIP")
    assert words.spell(words.spell("SHIP or HOLD; HOLDs; HOLDING")) == "SHIP IT or NO SHIP; NO SHIPs; HOLDING"


def test_the_invested_voice_is_set_against_the_one_that_it_adds_to_whatever_their_order_and_names():
    voices = read_voices(STARTER)
    named = {"a": voices["profane"], "b": voices["clean"], "invested": voices["invested"]}
    assert (counterpart(named, "invested"), counterpart(named | {"b": named["a"]}, "invested")) == ("b", None)
