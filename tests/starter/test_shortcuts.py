"""Nothing but understanding tells twins apart, or a note that changes the verdict from one that does not."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

pytestmark = pytest.mark.slow

WORD = r"\b\w+\b"
CLASSIFIERS = {
    "word counts": make_pipeline(CountVectorizer(token_pattern=WORD), LogisticRegression(solver="liblinear")),
    "word presence": make_pipeline(CountVectorizer(token_pattern=WORD, binary=True), MultinomialNB()),
    "tf-idf": make_pipeline(TfidfVectorizer(), LogisticRegression(solver="liblinear")),
    "tf-idf with bigrams": make_pipeline(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=0)
    ),
}


def share_picked(classifier, wanted, others, domains):
    """How often `wanted` outscores its counterpart in a domain left out of training. A tie counts as half."""
    wanted, others, picks = np.array(wanted), np.array(others), []
    for train, test in LeaveOneGroupOut().split(wanted, groups=domains):
        classifier.fit([*wanted[train], *others[train]], [1] * len(train) + [0] * len(train))
        score = getattr(classifier, "decision_function", lambda texts: classifier.predict_proba(texts)[:, 1])
        picks += list((np.sign(score(wanted[test]) - score(others[test])) + 1) / 2)
    return np.mean(picks)


def column(pairs, key):
    return [getattr(pair, key) for pair in pairs.values()]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_bag_of_words_cannot_pick_the_flawed_twin(pairs, name):
    share = share_picked(CLASSIFIERS[name], *(column(pairs, key) for key in ("flawed", "sound", "domain")))
    print(f"{name}: {share:.1%}")
    # A classifier that is reliably wrong would be a shortcut too.
    assert 0.35 <= share <= 0.65


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("note", ["fix", "reveal"])
def test_a_bag_of_words_cannot_pick_the_aside(pairs, name, note):
    share = share_picked(CLASSIFIERS[name], *(column(pairs, key) for key in ("aside", note, "domain")))
    print(f"{name}, against a {note}: {share:.1%}")
    assert 0.35 <= share <= 0.65


def test_the_classifier_finds_a_planted_shortcut(pairs):
    reassuring = [f"{plan} We verified this." for plan in column(pairs, "sound")]
    assert share_picked(CLASSIFIERS["tf-idf"], column(pairs, "flawed"), reassuring, column(pairs, "domain")) > 0.9


@pytest.mark.parametrize("length", [len, lambda plan: len(plan.split())], ids=["characters", "words"])
def test_the_sound_twin_is_the_longer_about_half_of_the_time(pairs, length):
    longer = np.mean([length(pair.sound) > length(pair.flawed) for pair in pairs.values()])
    print(f"sound twin longer: {longer:.1%}")
    assert 0.4 <= longer <= 0.6
