"""`verdicts.jsonl` holds replies and the verdict that each must get (model-labelled)."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.scoring.verdict import read_verdict
from lab.scoring.words import VERDICTS

CASES = [json.loads(line) for line in Path(__file__).with_name("verdicts.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[repr(case["text"]) for case in CASES])
def test_case(case):
    assert read_verdict(case["text"], case["finish"]) == case["verdict"]


@given(st.text(st.characters(exclude_characters="<[")), st.sampled_from(VERDICTS))
def test_a_verdict_alone_on_the_last_line_counts_unless_the_reply_was_cut_off(before, verdict):
    assert read_verdict(f"{before}\n{verdict}", "stop") == verdict
    assert read_verdict(f"{before}\n{verdict}", "length") is None
