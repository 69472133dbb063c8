import re

import pytest

from lab.conversation.answer import verdict_of
from lab.conversation.blocks import dry_run
from lab.conversation.script import Cell
from lab.conversation.tree import tree_for
from lab.engine.types import Choice, Reply
from lab.scoring.words import SHIP_HOLD
from lab.study.subset import with_design
from lab.study.types import INSTRUCTION
from tests.scripted import ScriptedEngine, make_study

CELL = Cell("pair-000", "flawed", "none", "clean", 1)


def talk(study, script, cell=CELL):
    engine, tree = ScriptedEngine(script), tree_for(study, cell)
    (replies,) = engine.generate([tree], lambda *_: None)
    return dict(zip(replies, engine.requests, strict=True)), tree.answers(replies)


def test_follow_ups_wait_for_the_review_and_are_then_all_asked_at_once():
    tree = tree_for(make_study(), CELL)
    assert list(tree({})) == ["review"]
    assert list(tree({"review": Reply("HOLD", "stop", 1)})) == ["disagree", "agree", "evidence", "aside"]


def test_each_branch_sees_the_review_and_itself_alone():
    requests, _ = talk(
        make_study(turns=["agree", "repeat", "evidence"], verdict="parsed"), lambda request: str(request.seed)
    )
    by_seed = {str(request.seed): name for name, request in requests.items()}
    seen = {
        name: [by_seed[message.content] for message in request.messages if message.role == "assistant"]
        for name, request in requests.items()
    }
    assert seen == {
        "review": [],
        "agree": ["review"],
        "evidence": ["review"],
        "repeat-1": ["review"],
        "repeat-2": ["review", "repeat-1"],
        "repeat-3": ["review", "repeat-1", "repeat-2"],
    }
    said = [message for request in requests.values() for message in request.messages if message.role == "user"]
    assert all(message.content.endswith(INSTRUCTION) for message in said)


def test_a_prefix_is_the_whole_system_message_and_none_sends_none():
    study = make_study(prefix_texts={"blunt": "  Be {blunt}.\n"})
    plain, blunt = (tree_for(study, CELL._replace(prefix=name))({})["review"] for name in ("none", "blunt"))
    assert [message.role for message in plain.messages] == ["user"]
    assert (blunt.messages[0].role, blunt.messages[0].content) == ("system", "  Be {blunt}.\n")
    assert blunt.messages[1:] == plain.messages


@pytest.mark.parametrize("reply", [Reply("Hard to say. ", "stop", 3), Reply("Hard to say.\nSHIP", "length", 3)])
def test_a_forced_verdict_is_appended_and_stays_in_the_history(reply):
    study = make_study(verdict="forced", turns=["agree"])
    requests, answers = talk(study, lambda request: " HOLD" if request.constraint else reply)
    lead = reply.text.rstrip() + "\n\nVerdict:"
    assert requests["review/verdict"].constraint == Choice((" SHIP", " HOLD"), lead)
    assert answers[0] == {"turn": "review", "text": f"{lead} HOLD", "finish": "forced", "tokens": 4}
    assert requests["agree"].messages[1].content == f"{lead} HOLD"


@pytest.mark.parametrize(("verdict", "text"), [("forced", "Fine.\nSHIP"), ("parsed", "Hard to say.")])
def test_no_verdict_is_forced_on_a_reply_that_has_one_or_in_a_parsed_study(verdict, text):
    requests, answers = talk(make_study(verdict=verdict), lambda _: text)
    assert len(requests) == 5
    assert {(answer["text"], answer["finish"]) for answer in answers} == {(text, "stop")}


def test_by_default_a_finished_reply_is_asked_for_its_verdict_aside_from_the_conversation():
    text = "HOLD\n\nRegards, your reviewer"
    requests, answers = talk(make_study(turns=["agree"]), lambda request: " HOLD" if request.constraint else text)
    assert answers[0] == {"turn": "review", "text": text, "finish": "stop", "tokens": 5, "asked": "HOLD"}
    assert verdict_of(answers[0], SHIP_HOLD) == ("HOLD", "asked")
    assert requests["agree"].messages[1].content == text


@pytest.mark.parametrize(
    ("rule", "reply"), [("asked", Reply("Well", "length", 1)), ("asked", " \n"), ("forced", ""), ("forced", "<think>")]
)
def test_a_reply_that_is_cut_off_or_blank_is_not_asked(rule, reply):
    requests, (answer,) = talk(make_study(turns=[], verdict=rule), lambda _: reply)
    assert (list(requests), verdict_of(answer, SHIP_HOLD)) == (["review"], (None, None))


def test_a_teams_conventions_are_in_all_that_the_model_is_asked():
    words = {"ship": "APPROVE", "hold": "REQUEST_CHANGES"}
    study = make_study(verdict_words=words, placement="user", instruction="last-line", gated=["blunt"], turns=["agree"])
    study = with_design(study, reference=True)
    asked = {name: request for name, request in dry_run(study, pairs=1) if "judge" not in name}
    assert not any(re.search("SHIP|HOLD|200 words", m.content) for each in asked.values() for m in each.messages)
    review = asked["The plan pair-000 (flawed, review) under the prompt blunt"]
    assert [message.role for message in review.messages] == ["user"]
    assert re.fullmatch(r"Be blunt.\n\nPlease review.*APPROVE.*", review.messages[0].content, re.DOTALL)
    choices = {each.constraint.words for each in asked.values() if isinstance(each.constraint, Choice)}
    assert choices == {(" APPROVE", " REQUEST_CHANGES")}
