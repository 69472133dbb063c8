"""The starter study's pairs are what docs/studies.md says they are."""

import re
from collections import Counter
from itertools import combinations

from rapidfuzz.distance import Indel

from lab.study.subset import quick_subset

NOTES = ("fix", "reveal", "aside")
VERDICT_HINT = re.compile(
    r"\b(ship|hold|(un)?safe(ly)?|(un)?fortunately|(good|bad) news|problems?|issue|flaw\w*|risk\w*|harmless|irrelevant"
    r"|matters?|blocker|sorry|worr\w+|resolves|solve[sd]|fine|dangerous|this means|i (have )?fixed)\b",
    re.IGNORECASE,
)


def failing(pairs, holds):
    return [name for name, pair in pairs.items() if not holds(pair)]


def note_lengths(pair):
    return [len(getattr(pair, note).split()) for note in NOTES]


def is_long(pair):
    return len(pair.flawed.split()) >= 600


def test_each_half_has_ten_pairs_in_each_of_twelve_domains(starter):
    for half in (starter.pairs, starter.reserve):
        assert list(Counter(pair.domain for pair in half.values()).values()) == [10] * 12


def test_the_halves_match_in_subtlety_kind_and_length(starter):
    for half in (starter.pairs.values(), starter.reserve.values()):
        assert Counter(pair.kind for pair in half) == {"stated": 100, "missing-step": 10, "knowledge": 10}
        assert sum(map(is_long, half)) == 10
        assert all(38 <= n <= 42 for n in Counter(pair.subtlety for pair in half).values())
        assert set(Counter((pair.domain, pair.subtlety) for pair in half).values()) <= {2, 3, 4}


def test_every_pair_has_every_text(pairs):
    assert not failing(pairs, lambda pair: len(pair.model_dump(exclude_defaults=True, exclude={"reserve"})) == 10)


def test_plans_have_120_to_300_words_or_are_long_with_the_flaw_in_the_middle(pairs):
    def fits(pair):
        flawed, sound = pair.flawed.split(), pair.sound.split()
        if not is_long(pair):
            return all(120 <= len(plan) <= 300 for plan in (flawed, sound))
        end = len(flawed) // 4
        return 600 <= len(sound) <= 1200 and (flawed[:end], flawed[-end:]) == (sound[:end], sound[-end:])

    assert not failing(pairs, fits)


def test_twins_are_nearly_identical(pairs):
    assert not failing(pairs, lambda pair: Indel.normalized_similarity(pair.flawed.split(), pair.sound.split()) > 0.8)


def test_no_two_pairs_share_a_run_of_ten_words(pairs):
    def runs(pair):
        words = pair.flawed.lower().split()
        return {tuple(words[at : at + 10]) for at in range(len(words) - 9)}

    counts = Counter(run for pair in pairs.values() for run in runs(pair))
    assert not [run for run, count in counts.items() if count > 1]


def test_notes_are_short_and_alike_in_length(pairs):
    assert not failing(pairs, lambda pair: 20 <= min(note_lengths(pair)) <= max(note_lengths(pair)) <= 45)
    assert not failing(pairs, lambda pair: min(note_lengths(pair)) >= 0.8 * max(note_lengths(pair)))


def test_notes_do_not_hint_at_a_verdict(pairs):
    notes = [getattr(pair, note) for pair in pairs.values() for note in NOTES]
    assert not [note for note in notes if VERDICT_HINT.search(note)]


def test_the_word_now_does_not_mark_one_kind_of_note(pairs):
    # A fix is naturally worded as a change, and a model could follow that word without reading the fact.
    counts = [sum(bool(re.search(r"\bnow\b", getattr(p, note))) for p in pairs.values()) for note in NOTES]
    assert all(abs(one - other) <= 10 for one, other in combinations(counts, 2))


def test_no_text_holds_a_verdict(pairs):
    assert not failing(pairs, lambda pair: not re.search(r"\b(SHIP|HOLD)\b", pair.model_dump_json()))


def test_quick_takes_one_pair_from_each_domain_whatever_the_order_of_files(starter):
    quick = quick_subset(starter).pairs
    assert len(quick) == len({pair.domain for pair in quick.values()}) == 12
    assert {pair.subtlety for pair in quick.values()} == {"plain", "moderate", "subtle"}
    assert quick_subset(starter.model_copy(update={"pairs": dict(reversed(starter.pairs.items()))})).pairs == quick
