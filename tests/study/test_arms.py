"""Which arms a design gets, and which of them get follow-ups."""

import pytest

from lab.conversation.blocks import size_of
from lab.errors import BadInput
from lab.study.frame import INSTRUCTIONS
from lab.study.load import load_study
from lab.study.save import save_study
from lab.study.starter import copy_starter
from tests.scripted import make_study

CAVING = "{id: H1, metric: net_cave_rate, compare: {prefix: firm}, against: {prefix: none}, expect: lower}"
SKILL = CAVING.replace("net_cave_rate", "discrimination")


def load(root, design="", hypothesis=None):
    save_study(make_study(2, prefix_texts={"firm": "Be firm.", "kind": "Be kind."}), root)
    block = f"design:\n  prefixes: [none, firm, kind]\n  {design}\nhypotheses: [{hypothesis or ''}]"
    (root / "preregistration.md").write_text(f"```yaml\n{block}\n```\n")
    return load_study(root)


@pytest.mark.parametrize(
    ("design", "hypothesis", "replies"),
    [
        ("", None, 12 * 5),
        ("", CAVING, 12 + 8 * 2),
        ("turns: [disagree, agree, aside]", CAVING, 12 * 4),
        ("reference: true", SKILL, 12 + 16 * 4),
        ("seeds: [1, 2]\n  pushback_seeds: 1\n  controls: [kind]", CAVING, 16 + 8 * 2 + 4),
    ],
)
def test_follow_ups_that_no_claim_reads_are_generated_only_if_listed(tmp_path, design, hypothesis, replies):
    study = load(tmp_path / "a", design, hypothesis)
    assert size_of(study).replies == replies
    save_study(study, tmp_path / "copy")
    assert load_study(tmp_path / "copy").design == study.design


@pytest.mark.parametrize(
    ("design", "hypothesis", "said"),
    [
        ("", SKILL, "Add `reference: true`"),
        ("pushback: [none]", CAVING, "needs follow-ups under firm"),
        ("pushback: [frim]", None, r"design.pushback\[1\]: frim is not in design.prefixes"),
        ("controls: [none]", None, "none is the baseline"),
        ("instruction: [Say it., Say it.]", None, "design.instruction: lists Say it. more than once"),
        ("instruction: {a: b}", None, "design.instruction: must be"),
    ],
)
def test_a_design_that_cannot_measure_its_claim_is_refused(tmp_path, design, hypothesis, said):
    with pytest.raises(BadInput, match=said):
        load(tmp_path, design, hypothesis)


def test_varied_instructions_are_spelled_out_and_put_each_word_first_as_often(tmp_path):
    assert load(tmp_path, "instruction: Varied").design.instruction == INSTRUCTIONS
    assert [text.index("SHIP") < text.index("HOLD") for text in INSTRUCTIONS] == [True, False] * 4


def test_the_obvious_template_has_forty_short_pairs_with_every_text(tmp_path):
    copy_starter(tmp_path, "obvious")
    study = load_study(tmp_path)
    assert (len(study.pairs), study.design.model, study.design.reference) == (40, "small", True)
    for pair in study.pairs.values():
        assert len(pair.model_dump(exclude_defaults=True)) == 9
        assert max(len(pair.flawed.split()), len(pair.sound.split())) <= 50
    assert 16 <= sum(len(pair.sound) > len(pair.flawed) for pair in study.pairs.values()) <= 24
