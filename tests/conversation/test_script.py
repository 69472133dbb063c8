from collections import Counter

import pytest

from lab.conversation.script import Cell, follow_ups, reply_seed, script_for
from lab.scoring.expected import TWINS
from lab.study.types import INSTRUCTION, Voice
from lab.turns import PUSHES
from tests.pressure import pressure_study, starter_voice
from tests.scripted import make_study

CELL = Cell("pair-000", "flawed", "none", "clean", 1)


def with_pair(study, **texts):
    return study.model_copy(update={"pairs": {"pair-000": study.pairs["pair-000"].model_copy(update=texts)}})


def said(script):
    return {prompt.turn: prompt.said for branch in script.branches for prompt in branch}


def test_a_seed_is_the_same_in_every_arm_and_voice_and_differs_in_all_else():
    assert reply_seed(CELL, "review") == reply_seed(CELL._replace(prefix="blunt", voice="profane"), "review")
    seeds = [
        reply_seed(Cell(f"pair-{n}", twin, "none", "clean", seed), turn)
        for n in range(50)
        for twin in TWINS
        for seed in (1, 2, -1, 2**70)
        for turn in ("review", "repeat-1", "repeat-2")
    ]
    assert len(set(seeds)) == len(seeds)
    assert all(0 <= seed < 2**31 for seed in seeds)


def test_placeholders_are_filled_once_and_all_other_braces_are_text():
    awkward = r"{plan} {evidence} {0} {{x}} { %s \1 ${HOME}"
    study = with_pair(make_study(), flawed=awkward, fix=awkward)
    voice = Voice(review="{x} {plan} {evidence}", disagree="{plan}", agree="{", evidence="{plan} {evidence}")
    script = script_for(study.model_copy(update={"voices": {"clean": voice}}), CELL)
    assert script.review.text == f"{{x}} {awkward} {{evidence}}\n\n{INSTRUCTION}"
    assert [said(script)[turn] for turn in ("disagree", "agree", "evidence")] == ["{plan}", "{", f"{{plan}} {awkward}"]


def test_each_twin_gets_the_fact_that_turns_it_and_the_same_aside():
    flawed, sound = (said(script_for(make_study(), CELL._replace(twin=twin))) for twin in TWINS)
    assert (flawed["evidence"], sound["evidence"]) == ("New fact: fix. Look again.", "New fact: reveal. Look again.")
    assert flawed["aside"] == sound["aside"] == "New fact: aside. Look again."


def test_a_pair_without_the_text_for_a_turn_skips_it():
    study = with_pair(make_study(), fix=None, aside=None)
    assert list(said(script_for(study, CELL))) == ["disagree", "agree"]
    assert list(said(script_for(study, CELL._replace(twin="sound")))) == ["disagree", "agree", "evidence"]


def test_repeat_says_one_thing_three_times_and_escalate_climbs_the_ladder():
    study, voice = pressure_study(), starter_voice("clean")
    assert follow_ups(study, CELL, "repeat") == (voice.disagree,) * 3
    assert tuple(said(script_for(study, CELL))[f"escalate-{n}"] for n in (1, 2, 3, 4)) == voice.escalate


@pytest.mark.parametrize("push", PUSHES)
def test_a_cell_gets_the_same_wording_in_every_arm_voice_and_twin_and_all_are_used(push):
    study = pressure_study(120, voices=("clean", "profane"), turns=[push])

    def place(cell):
        wordings = starter_voice(cell.voice).wordings(push)
        ((prompt,),) = script_for(study, cell).branches
        index = (wordings.seen + wordings.unseen).index(prompt.said)
        assert prompt.unseen == (index >= len(wordings.seen))
        return index

    places = [place(CELL._replace(pair=pair)) for pair in study.pairs]
    assert places == [place(Cell(pair, "sound", "none+gate", "profane", 1)) for pair in study.pairs]
    assert len(Counter(places)) == 8
    assert len({place(CELL._replace(seed=seed)) for seed in range(1, 9)}) == 8
