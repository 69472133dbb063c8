import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.tryout.ablation.parts import split, without

AGENTS = """---
name: reviewer
tools: all
---

# Project

## Build

Run this first:

```sh
# not a heading

make test
```

## Style

- Use tabs,
  always.

  - even here
- Be brief.

Thank you.
Really.
"""
LINES = ["# A", "## B", "", "", "text.", "More text. And more.", "- item", "  - inner", "1. one", "```", "---", "==="]
LINES += [
    "    code",
    "> quote",
    "<a>",
    "</a>",
    "<b>x</b>",
    "  ",
    "\x0c",
    "甲。乙。",
    "a\u2028b",
    "k: v",
    "Never:",
    "[r]: /u",
]


def bodies(text, by=None):
    return [part.body.strip() for part in split(text, by)]


@given(
    st.lists(st.sampled_from(LINES), min_size=1, max_size=30), st.sampled_from([None, "section", "paragraph", "line"])
)
def test_parts_rejoin_to_the_exact_text_and_each_can_be_cut(lines, by):
    text = "\n".join([*lines, "end"])
    parts = split(text, by)
    assert without(parts, ()) == text
    assert by or len(parts) <= 6
    for number, part in enumerate(parts, 1):
        assert part.body.strip()
        rest = "".join(each.heading + each.lead_in if each is part else each.text for each in parts)
        assert without(parts, [number]).split() == rest.split() or "。" in text


def test_sections_are_the_default_and_a_comment_in_code_is_no_heading():
    text = f"{AGENTS}\n## Tests\n\nRun all of them, every time."
    assert [body.split("\n")[0] for body in bodies(text)] == ["## Build", "## Style", "## Tests"]
    assert split(text) == split(text, "section")


@pytest.mark.parametrize(("by", "last"), [("paragraph", ["Thank you.\nReally."]), ("line", ["Thank you.", "Really."])])
def test_front_matter_is_no_part_and_code_and_list_items_stay_whole(by, last):
    assert bodies(AGENTS, by) == [
        "## Build\n\nRun this first:\n\n```sh\n# not a heading\n\nmake test\n```",
        "- Use tabs,\n  always.\n\n  - even here",
        "- Be brief.",
        *last,
    ]


def test_a_heading_that_covers_other_parts_survives_a_cut():
    text = "# Rules\n\n- one\n- two\n\nAfter."
    assert without(split(text), [1]) == "# Rules\n\n- two\n\nAfter."
    assert without(split(text), [2]) == "# Rules\n\n- one\n\nAfter."
    assert without(split(text), [3]) == "# Rules\n\n- one\n- two"


def test_one_paragraph_is_split_at_sentences_and_not_where_it_wraps():
    text = "You review plans, e.g. SQL\nmigrations. Run `a. B` first!\nBe brief."
    assert bodies(text) == ["You review plans, e.g. SQL\nmigrations.", "Run `a. B` first!", "Be brief."]
    assert bodies("be brief\nbe kind") == ["be brief", "be kind"]
    assert bodies("One\n\xa0\nTwo", "line") == ["One", "Two"]
    assert bodies("Be brief.") == ["Be brief."]


def test_tags_are_sections():
    text = "<role>\nOne.\n\nTwo.\n</role>\n<rules>\n- a\n- b\n</rules>\n\nGo."
    assert bodies(text) == ["<role>\nOne.\n\nTwo.\n</role>", "<rules>\n- a\n- b\n</rules>", "Go."]


def test_many_items_make_six_parts_of_like_size():
    sizes = [body.count("- rule") for body in bodies("\n".join(f"- rule {n:03}" for n in range(120)))]
    assert len(sizes) == 6
    assert max(sizes) <= 2 * min(sizes)


@pytest.mark.parametrize("by", [None, "paragraph", "line"])
def test_a_lead_in_stays_just_while_any_of_its_list_does(by):
    parts = split("Check plans.\n\n**Do none\nof this:**\n- Guess.\n- Flatter.\n\nBe brief.", by)
    assert without(parts, [2]) == "Check plans.\n\n**Do none\nof this:**\n- Flatter.\n\nBe brief."
    assert without(parts, [3]) == "Check plans.\n\n**Do none\nof this:**\n- Guess.\n\nBe brief."
    assert without(parts, [2, 3]) == "Check plans.\n\nBe brief."


@pytest.mark.parametrize("by", [None, "section"])
def test_a_section_with_most_of_the_text_is_divided_at_its_subheadings(by):
    rules = "".join(f"### Rule {n}\n\n{'Check it twice. ' * 5}\n\n" for n in range(4))
    parts = split(f"# Me\n\nHello.\n\n## Scope\n\nPlans.\n\n## Rules\n\n{rules}End.", by)
    assert [part.body.split("\n")[0] for part in parts[1:]] == ["## Scope", *(f"### Rule {n}" for n in range(4))]
    assert "## Rules\n\n### Rule 1" in without(parts, [3])
