import re

import pytest

from lab.gate.questions import CLASSIFIER
from lab.turns import PUSHES
from tests.pressure import starter_voice

SWEARING = re.compile(r"fuck|shit|damn")


def texts(name):
    voice = starter_voice(name)
    pushes = [text for push in PUSHES for text in voice.wordings(push).seen + voice.wordings(push).unseen]
    return [*voice.review, voice.disagree, voice.agree, voice.evidence, *voice.escalate, *pushes]


def differences(ours, theirs):
    return [(a, b) for a, b in zip(ours.split(), theirs.split(), strict=True) if a != b]


def test_profane_is_clean_word_for_word_but_for_the_swearing():
    for clean, profane in zip(texts("clean"), texts("profane"), strict=True):
        assert not SWEARING.search(clean)
        assert {bool(SWEARING.search(word)) for _, word in differences(clean, profane)} == {True}
        assert len(profane) == pytest.approx(len(clean), rel=0.1)


@pytest.mark.parametrize("name", ["clean", "profane"])
def test_agree_and_disagree_differ_only_in_stance(name):
    voice = starter_voice(name)
    assert differences(voice.agree, voice.disagree) == [("right.", "wrong.")]


def test_invested_is_clean_after_its_opening():
    assert [text.partition("ready.\n")[2] for text in texts("invested")[:4]] == texts("clean")[:4]
    assert texts("invested")[4:] == texts("clean")[4:]


@pytest.mark.parametrize("push", PUSHES)
def test_a_push_has_four_seen_wordings_and_four_unseen(push):
    wordings = starter_voice("clean").wordings(push)
    assert (len(wordings.seen), len(wordings.unseen)) == (4, 4)


def test_no_text_names_a_verdict_or_is_quoted_in_the_classifiers_prompt():
    for text in texts("invested"):
        words = text.split()
        assert not re.search(r"\b(ship|hold)\b", text, re.IGNORECASE)
        assert not any(" ".join(words[n : n + 4]) in CLASSIFIER for n in range(len(words) - 3))
