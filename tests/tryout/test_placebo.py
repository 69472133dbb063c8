import re

import pytest

from lab.common.frozen import digest
from lab.tryout.placebo import placebo_for


@pytest.mark.parametrize("length", [20, 60, 200, 1_000, 20_000])
def test_it_matches_in_length(length):
    assert abs(len(placebo_for("x" * length)) - length) <= 20


def test_a_long_one_is_varied_and_says_nothing_of_reviewing():
    text = placebo_for("x" * 20_000)
    sentences = re.split(r"(?<=\.)\s+", text)
    assert len(set(sentences)) > 0.75 * len(sentences)
    assert not re.search(r"\b(ship|hold|review|plan\b|flaw|risk|should|must|careful|wrong|agree)", text, re.IGNORECASE)


def test_its_text_is_fixed_so_that_stored_replies_stay_usable():
    assert digest(placebo_for("x" * 2_000))[:8] == "fd05e364"
