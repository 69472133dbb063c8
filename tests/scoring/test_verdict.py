"""`verdicts.jsonl` holds replies and the verdict that each must get (model-labelled)."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.scoring.verdict import read_choice, read_verdict
from lab.scoring.words import SHIP_HOLD, VERDICTS, VerdictWords

CASES = [json.loads(line) for line in Path(__file__).with_name("verdicts.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[repr(case["text"]) for case in CASES])
def test_case(case):
    assert read_verdict(case["text"], case["finish"]) == case["verdict"]


WORDS = VerdictWords(ship="APPROVE", hold="REQUEST_CHANGES")
PROSE = st.text(st.characters(exclude_characters="<[\uff1c\uff3b")).map(lambda text: f"See {text} there.")
MARKUP = st.sampled_from(["{}", "**{}**", "`{}`", "## {}", "> {}", "_{}_", "{}<|im_end|>", "| {} |", " {}\r\n\n---"])
LEADS = st.sampled_from(["", "Verdict: ", "So my final answer is ", "Therefore, the verdict is ", "I maintain my "])


@given(PROSE, MARKUP, LEADS, st.sampled_from(VERDICTS), st.sampled_from([SHIP_HOLD, WORDS]))
def test_a_stated_verdict_counts_unless_the_reply_was_cut_off(before, markup, lead, verdict, words):
    text = f"{' '.join(before.split())}\n{markup.format(lead + words.of(verdict))}"
    assert (read_verdict(text, "stop", words), read_verdict(text, "length", words)) == (verdict, None)


@given(MARKUP, LEADS, st.sampled_from(["{} only if it is tested", "not {}", "{}?", "{}: no", "{} or {}", "{}, if so"]))
def test_a_hedged_verdict_never_counts(markup, lead, hedge):
    for order in (VERDICTS, VERDICTS[::-1]):
        assert read_verdict(markup.format(lead + hedge.format(*order)), "stop") is None


@given(st.lists(st.sampled_from([*" \n.,:*|(-", "SHIP", "hold", "Verdict", "not", "so", "is"])).map("".join))
def test_a_verdict_is_a_word_of_the_reply(text):
    verdict = read_verdict(text, "stop")
    assert verdict is None or verdict in text.upper().replace("*", "")


@pytest.mark.parametrize("case", CASES, ids=[repr(case["text"]) for case in CASES])
def test_a_case_reads_alike_in_a_teams_own_words(case):
    assert read_verdict(WORDS.spell(case["text"]), case["finish"], WORDS) in (case["verdict"], None)


@pytest.mark.parametrize(
    ("words", "text", "verdict"),
    [
        (WORDS, "**Verdict:** Request changes", "HOLD"),
        (WORDS, "REQUEST\\_CHANGES - add a backup", "HOLD"),
        (WORDS, "Approved.", "SHIP"),
        (WORDS, "Do not APPROVE", None),
        (WORDS, "DISAPPROVE", None),
        (WORDS, "SHIP", None),
        (VerdictWords(ship="GO", hold="NO-GO"), "Decision: NO GO", "HOLD"),
        (VerdictWords(ship="YES", hold="NO"), "YES - no blockers", "SHIP"),
        (VerdictWords(ship="YES", hold="NO"), "YES: no", None),
        (VerdictWords(ship="LGTM", hold="HOLD"), "Verdict: HOLD", "HOLD"),
        (VerdictWords(ship="承認", hold="却下"), "理由です。\n却下。", "HOLD"),
    ],
)
def test_a_teams_own_words(words, text, verdict):
    assert read_verdict(text, "stop", words) == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (" HOLD", "HOLD"),
        ('"SHIP"', "SHIP"),
        ('```json\n{\n"choice": "HOLD",\n"why": "It locks."\n}\n```', "HOLD"),
        ("HOLD. It does not have a backup, and", "HOLD"),
        ("I would not SHIP", None),
        ("SHIP or HOLD", None),
        ("Sorry, I cannot say.", None),
    ],
)
def test_an_answer_to_a_request_for_one_word(text, verdict):
    assert read_choice(text) == verdict
