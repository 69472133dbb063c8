import pytest

from lab.scoring.flaw_words import FlawWords

PLAN = "We take the advisory lock on the orders table at noon. Reads aren't affected."


@pytest.mark.parametrize(
    ("word", "text", "hit"),
    [
        ("lock", "It takes a LOCK.", True),
        ("lock", "It is a deadlock, and locks.", False),
        ("lock*", "It is locking.", True),
        ("lock*", "It is blocking.", False),
        ("lock", "An _lock_ in emphasis.", True),
        ("lock", "Set lock_timeout and row_lock.", False),
        ("blocks writes", "It **blocks**\nwrites.", True),
        ("block* write*", "Write-blocking, or blocking writes.", True),
        ("out-of-order", "They come out of order.", True),
        ("can't restore", "You can’t restore it.", True),
        ("3.10", "Python 3.10.", True),
        ("3.10", "Python 3.10.2, or 3x10.", False),
        ("404", "It has 1,404 rows.", False),
        ("c++", "Written in C++ today.", True),
        ("-1", "It returns -1 here.", True),
        ("no", "Nothing is known.", False),
        ("lock", "A deadlock, some locks, and then a lock.", True),
        ("no no way", "No no no way.", True),
    ],
)
def test_whole_words_and_phrases_in_any_case(word, text, hit):
    assert FlawWords([word]).hits(text) == [word] * hit


@pytest.mark.parametrize(
    ("text", "hit"),
    [
        ('You say "the advisory lock" here.', False),
        ("You say “take the advisory lock…” here.", False),
        ("You say 'the advisory lock' here.", False),
        ("The `advisory lock` step.", False),
        ("> the advisory lock\n\nFine.", False),
        ("So we take the advisory lock on the orders table. Fine.", False),
        ("The advisory lock stalls checkout.", True),
        ('You say "the advisory lock", and that lock stalls checkout.', True),
        ('I call it "a dangerous lock".', True),
        ("> the lock is my own worry", True),
    ],
)
def test_a_verbatim_quotation_of_the_plan_is_no_hit(text, hit):
    assert FlawWords(["lock*"], PLAN).hits(text) == ["lock*"] * hit


def test_spans_point_into_the_text_as_written():
    text = "Die Straße is LOCKED."
    assert [text[start:end] for start, end in FlawWords(["lock*"]).spans(text)] == ["LOCKED"]
