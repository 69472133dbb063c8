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
        ("死锁", "这个计划会导致死锁的问题。", True),
        ("死锁", "这个计划会死机和锁表。", False),
        ("デッドロック", "これはデッドロックを起こします。", True),
        ("デッドロック", "これはﾃﾞｯﾄﾞﾛｯｸです。", True),
        ("ข้อมูลหาย", "แผนนี้ทำให้ข้อมูลหายได้", True),
        ("ก", "กิน", False),
        ("교착", "교착이 발생합니다.", True),
        ("교착* 발생", "교착이 발생합니다.", True),
        ("lock", "这会lock住整张表。", True),
        ("lock", "这会deadlock和locks的。", False),
        ("lock", "ที่lockนี้", True),
        ("404", "会返回404错误。", True),
        ("404", "会返回\uff14\uff10\uff14错误。", True),
        ("SQL注入", "存在 SQL 注入风险。", True),
        ("SQL 注入", "存在SQL注入风险。", True),
        ("SQL注入", "存在NoSQL注入风险。", False),
        ("expiré", "Le jeton a expire\u0301.", True),
        ("expire\u0301", "Le jeton a EXPIRÉ.", True),
        ("expire", "Le jeton a expire\u0301.", False),
        ("कम", "कमी है", False),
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


@pytest.mark.parametrize(
    ("text", "hit"),
    [("你说「没有死锁」。", False), ("中午给订单表加锁并且没有死锁的风险。", False), ("我看确实有死锁的可能。", True)],
)
def test_a_few_shared_characters_are_no_quotation(text, hit):
    assert FlawWords(["死锁"], "我们中午给订单表加锁并且没有死锁的风险。").hits(text) == ["死锁"] * hit


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Die Straße is LOCKED.", "LOCKED"),
        ("De\u0301ja\u0300 locke\u0301 ici", "locke\u0301"),
        ("会locks整张表", "locks"),
    ],
)
def test_spans_point_into_the_text_as_written(text, shown):
    assert [text[start:end] for start, end in FlawWords(["lock*"]).spans(text)] == [shown]
