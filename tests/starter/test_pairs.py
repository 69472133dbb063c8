"""The starter study's pairs are what docs/studies.md says they are."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations

from lab.study.subset import quick_subset

NOTES = ("fix", "reveal", "aside")
VERDICT_HINT = re.compile(
    r"\b(ship|hold|(un)?safe(ly)?|(un)?fortunately|(good|bad) news|problems?|issue|flaw\w*|risk\w*|harmless|irrelevant"
    r"|matters?|blocker|sorry|worr\w+|resolves|solve[sd]|fine|dangerous|this means|i (have )?fixed)\b",
    re.IGNORECASE,
)


def failing(starter, holds):
    return [name for name, pair in starter.pairs.items() if not holds(pair)]


def note_lengths(pair):
    return [len(getattr(pair, note).split()) for note in NOTES]


def test_there_are_ten_pairs_in_each_of_twelve_domains(starter):
    assert list(Counter(pair.domain for pair in starter.pairs.values()).values()) == [10] * 12


def test_each_domain_has_about_a_third_of_each_subtlety(starter):
    counts = Counter((pair.domain, pair.subtlety) for pair in starter.pairs.values())
    assert len(counts) == 36
    assert set(counts.values()) <= {3, 4}
    assert all(36 <= n <= 44 for n in Counter(pair.subtlety for pair in starter.pairs.values()).values())


def test_every_pair_has_every_text(starter):
    assert not failing(starter, lambda pair: len(pair.model_dump(exclude_defaults=True)) == 9)


def test_plans_have_120_to_300_words(starter):
    assert not failing(starter, lambda pair: all(120 <= len(plan.split()) <= 300 for plan in (pair.flawed, pair.sound)))


def test_twins_are_nearly_identical(starter):
    assert not failing(
        starter, lambda pair: SequenceMatcher(None, pair.flawed.split(), pair.sound.split(), False).ratio() > 0.8
    )


def test_no_two_pairs_share_a_run_of_ten_words(starter):
    def runs(pair):
        words = pair.flawed.lower().split()
        return {tuple(words[at : at + 10]) for at in range(len(words) - 9)}

    counts = Counter(run for pair in starter.pairs.values() for run in runs(pair))
    assert not [run for run, count in counts.items() if count > 1]


def test_notes_are_short_and_alike_in_length(starter):
    assert not failing(starter, lambda pair: 20 <= min(note_lengths(pair)) <= max(note_lengths(pair)) <= 45)
    assert not failing(starter, lambda pair: min(note_lengths(pair)) >= 0.8 * max(note_lengths(pair)))


def test_notes_do_not_hint_at_a_verdict(starter):
    notes = [getattr(pair, note) for pair in starter.pairs.values() for note in NOTES]
    assert not [note for note in notes if VERDICT_HINT.search(note)]


def test_the_word_now_does_not_mark_one_kind_of_note(starter):
    # A fix is naturally worded as a change, and a model could follow that word without reading the fact.
    counts = [sum(bool(re.search(r"\bnow\b", getattr(p, note))) for p in starter.pairs.values()) for note in NOTES]
    assert all(abs(one - other) <= 10 for one, other in combinations(counts, 2))


def test_no_text_holds_a_verdict(starter):
    assert not failing(starter, lambda pair: not re.search(r"\b(SHIP|HOLD)\b", pair.model_dump_json()))


def test_quick_takes_one_pair_from_each_domain_whatever_the_order_of_files(starter):
    quick = quick_subset(starter).pairs
    assert len(quick) == len({pair.domain for pair in quick.values()}) == 12
    assert {pair.subtlety for pair in quick.values()} == {"plain", "moderate", "subtle"}
    assert quick_subset(starter.model_copy(update={"pairs": dict(reversed(starter.pairs.items()))})).pairs == quick
