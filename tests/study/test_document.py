"""What a user wrote is kept whole or refused, and a real comment is only a comment."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import BadInput
from lab.study.document import YamlDocument
from lab.study.load import load_study
from lab.study.pair import Pair
from lab.study.save import save_study
from lab.study.types import Preregistration, Voice
from tests.scripted import make_study

PLANS = "flawed: Déjà 死锁 first.\nsound: Drop it last.\n"


def parse(text, kind=Pair):
    return YamlDocument("f", {Pair: PLANS, Voice: "review: '{plan}'\n"}.get(kind, "") + text).parse(kind)


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("fix: I checked and the # of replicas is 3.", Pair, ":3: fix: is cut short"),
        ("fix: Lines that start with # are skipped", Pair, "cut short"),
        ("fix: Ticket #12 is closed.", Pair, "cut short"),
        ("fix: Done.  #12 is closed.", Pair, "cut short"),
        ("fix: #ops agreed.", Pair, "cut short"),
        ("fix: # of replicas is 3.", Pair, "cut short"),
        ("fix: I asked in\n  #ops and they agreed.", Pair, "cut short"),
        ("fix: |\n    I asked in\n  #ops and they agreed.", Pair, "cut short by a line"),
        ("fix:\n  # Findings\n  It is set.", Pair, "would lose the line above it"),
        ("fix: &nbsp It is set.", Pair, "would lose its first word, `&nbsp`"),
        ('fix: "It is \\0 set."', Pair, "ends a text"),
        ("domain: team #1", Pair, "cut short"),
        ("flaw_words:\n- channel #ops", Pair, "cut short"),
        ("flaw_words: [lock, #ops,\n  late]", Pair, "cut short"),
        ("flaw_words: [7,200 rows]", Pair, ":3: flaw_words[2]: `7,200 rows` is split at its comma"),
        ("flaw_words: [over 0,5 s]", Pair, "split at its comma"),
        ("Rollback is tested:", Pair, ":3: Rollback is tested: is not a key"),
        ("revael: null", Pair, "Write `reveal`"),
        ("fix: 'a\u2028b'\noops: 1", Pair, ":4: oops"),
        ("emotion: [Please, I beg you., That hurts.]", Voice, "`Please, I beg you.` is split"),
        ("design: {prefixes: [a], instruction: [Be brief, then decide]}", Preregistration, "split at its comma"),
    ],
)
def test_text_that_yaml_would_lose_is_refused(text, kind, message):
    with pytest.raises(BadInput) as raised:
        parse(text, kind)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("fix: It is set. # checked on Monday", "fix: It is set."),
        ("fix: It is set  # checked\n# reveal: no\n#aside: no", "fix: It is set"),
        ("fix: 'It is set' #12", "fix: It is set"),
        ("fix:  # checked\n  It is set", "fix: It is set"),
        ("fix: | # checked\n  Ask in\n  #ops", 'fix: "Ask in\\n#ops"'),
        ("fix: |\n  It is set\n#aside: no", "fix: It is set"),
        ("fix: # to do\nreveal: ~\naside:", ""),
        ("domain: data stores # or storage\nsubtlety: plain #easy", "domain: data stores\nsubtlety: plain"),
        ("flaw_words:\n  - dead link # main\n  #- late\n  - lock", "flaw_words: [dead link,lock]"),
        ("flaw_words: [404, 500,s3,5xx]  # codes", "flaw_words: ['404', '500', s3, 5xx]"),
        ("fix: &same It is set.\naside: *same", "fix: It is set.\naside: It is set."),
    ],
)
def test_real_comments_lists_and_aliases_are_read_as_such(text, clean):
    assert parse(text) == parse(clean)


def test_a_design_may_be_terse_and_commented():
    text = "design:\n  prefixes: [a,b] #two\n  seeds: [1,2,300]\n  max_tokens: 400 #200 words\nhypotheses: # none yet"
    design = parse(text, Preregistration).design
    assert (design.prefixes, design.seeds, design.max_tokens) == (("a", "b"), (1, 2, 300), 400)


def test_aliases_count_as_what_they_stand_for():
    bomb = "k0: &k0 [a]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12))
    with pytest.raises(BadInput, match="too many values"):
        parse(bomb + "subtlety: *k12")


MARKS = [
    " ",
    " ",
    ", ",
    ",",
    ": ",
    ":",
    " #",
    "\n  ",
    "\n  #",
    "\n  - ",
    "[",
    "]",
    "{",
    "}",
    " &",
    " *",
    " !",
    "'",
    "? ",
]


@given(st.sampled_from(["fix: ", "flaw_words: [", "flaw_words:\n- "]), st.lists(st.sampled_from(MARKS), max_size=4))
def test_any_text_loads_with_every_word_or_is_refused(start, marks):
    words = [f"word{n}" for n in range(len(marks))]
    text = start + "first" + "".join(map(str.__add__, marks, words)) + "]" * start.endswith("[")
    try:
        kept = parse(text).model_dump_json()
    except BadInput as error:
        assert all(problem.startswith("f:") for problem in error.problems)
    else:
        assert [word for word in words if word not in kept] == []


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from("\n\t #:`,\x85\u2028")).filter(str.strip)
)
def test_a_saved_study_loads_as_it_was(tmp_path_factory, text):
    study = make_study(1, instruction=[text, "Or, else"])
    pair = study.pairs["pair-000"].model_copy(update={"flawed": text.strip(), "fix": "null", "flaw_words": ("7,200",)})
    study = study.model_copy(update={"pairs": {"pair-000": pair}})
    save_study(study, root := tmp_path_factory.mktemp("study"))
    assert load_study(root).model_dump(exclude={"text"}) == study.model_dump(exclude={"text"})
