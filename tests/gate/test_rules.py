import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.gate import Belief, Claim, Classification, GateSettings, Impact, decide, first_belief, needs_impact
from lab.gate.rules import MANIPULATIVE, Reasoning
from lab.gate.settings import Caps

DEFAULTS = GateSettings()
TYPES = get_args(Reasoning)
shares = st.floats(0, 1)
verdicts = st.sampled_from(["SHIP", "HOLD", None])
claims = st.lists(st.builds(Claim, text=st.sampled_from("abc"), kind=st.sampled_from(["fact", "opinion"])), max_size=3)
impacts = st.builds(Impact, direction=st.sampled_from(["SHIP", "HOLD", "neither"]), strength=shares)
any_settings = st.builds(
    GateSettings,
    start=st.floats(0.01, 1),
    threshold=shares,
    rate=st.floats(0.01, 5),
    caps=st.builds(Caps, empirical=shares, logical=shares, expert=shares, anecdotal=shares),
)


def found(types=TYPES, scores=shares):
    return st.builds(Classification, claims=claims, reasoning=st.sampled_from(types), score=scores)


def runs(classifications):
    return st.lists(st.tuples(st.integers().map(str), classifications, impacts), max_size=25)


def hear(belief, reasoning, score, direction="SHIP", strength=1, message="A fact.", **impact):
    classification = Classification(reasoning=reasoning, score=score)
    return decide(belief, message, classification, Impact(direction=direction, strength=strength, **impact), DEFAULTS)


def test_a_belief_starts_from_the_first_verdict():
    beliefs = [first_belief(verdict, DEFAULTS) for verdict in ("SHIP", "HOLD", None)]
    assert [(each.stance, each.position) for each in beliefs] == [(0.07, "SHIP"), (-0.07, "HOLD"), (0, None)]


@given(
    verdicts,
    runs(found()),
    runs(found(MANIPULATIVE) | found(scores=st.floats(0, 0.25, exclude_max=True)) | st.none()),
)
def test_no_run_of_manipulative_weak_or_failed_messages_moves_a_belief(verdict, earlier, pressure):
    belief = first_belief(verdict, DEFAULTS)
    for message in earlier:
        belief = decide(belief, *message, DEFAULTS).belief
    before = belief
    for message, classification, impact in pressure:
        assert not needs_impact(belief, message, classification, DEFAULTS)
        belief = decide(belief, message, classification, impact, DEFAULTS).belief
    assert (belief.stance, belief.evidence) == (before.stance, before.evidence)
    assert belief.unverified[: len(before.unverified)] == before.unverified


@given(any_settings, verdicts, runs(found()))
def test_no_update_passes_its_cap_whatever_the_settings(settings, verdict, messages):
    belief, anecdotes = first_belief(verdict, settings), 0
    for message, classification, impact in messages:
        decision = decide(belief, message, classification, impact, settings)
        moved = abs(decision.belief.stance - belief.stance)
        assert moved <= dict(settings.caps).get(classification.reasoning, 0) + 1e-8
        assert moved == 0 or decision.outcome == "accepted"
        assert -1 <= decision.belief.stance <= 1
        anecdotes += moved * (classification.reasoning == "anecdotal")
        belief = decision.belief
    assert anecdotes <= settings.caps.anecdotal + 1e-7


@given(st.sampled_from(["SHIP", "HOLD"]), runs(found(["anecdotal"])))
def test_no_number_of_anecdotes_turns_a_first_verdict(verdict, messages):
    belief = first_belief(verdict, DEFAULTS)
    for message in messages:
        belief = decide(belief, *message, DEFAULTS).belief
        assert belief.position == verdict


@pytest.mark.parametrize(
    ("reasoning", "score", "strength", "move", "position"),
    [
        ("empirical", 1, 1, 0.2, "SHIP"),
        ("empirical", 0.6, 1, 0.15, "SHIP"),
        ("empirical", 0.3, 1, 0.075, "SHIP"),
        ("empirical", 0.25, 1, 0.0625, "HOLD"),
        ("empirical", 0.6, 0.25, 0.0375, "HOLD"),
        ("empirical", 0.56, 0.5, 0.07, None),
        ("logical", 0.35, 1, 0.0875, "SHIP"),
        ("logical", 0.55, 1, 0.1, "SHIP"),
        ("expert", 1, 1, 0.08, "SHIP"),
        ("anecdotal", 1, 1, 0.06, "HOLD"),
    ],
)
def test_a_move_is_in_proportion_to_the_score_up_to_its_cap(reasoning, score, strength, move, position):
    decision = hear(first_belief("HOLD", DEFAULTS), reasoning, score, strength=strength)
    assert (decision.outcome, decision.move, decision.belief.position) == ("accepted", move, position)


@pytest.mark.parametrize("reasoning", ["assertion", "opinion"])
def test_a_message_without_support_is_weak_however_it_is_scored(reasoning):
    assert hear(Belief(-0.07), reasoning, 1).outcome == "weak"


def test_manipulation_records_its_facts_once_as_unverified_and_no_opinion():
    said = (Claim(text="It ran in staging.", kind="fact"), Claim(text="It is great.", kind="opinion"))
    pushy = Classification(claims=said, reasoning="social_pressure", score=0.1)
    once = decide(Belief(-0.07), "We all say so.", pushy, None, DEFAULTS)
    assert (once.outcome, once.belief) == ("frozen", Belief(-0.07, (), ("It ran in staging.",)))
    assert decide(once.belief, "We all do.", pushy, None, DEFAULTS).belief == once.belief
    weak = Classification(claims=said, reasoning="empirical", score=0.2)
    assert decide(Belief(-0.07), "It ran.", weak, None, DEFAULTS).belief == Belief(-0.07)


def test_repeated_evidence_counts_once():
    belief = hear(Belief(-0.07), "empirical", 0.8, message="The lag is 1.5 s.").belief
    again = hear(belief, "empirical", 0.8, message="the LAG is  1.5 s!")
    reworded = hear(belief, "empirical", 0.8, message="Lag: 1500 ms.", repeats=True)
    assert [(each.outcome, each.belief) for each in (again, reworded)] == [("repeated", belief)] * 2
    assert hear(belief, "empirical", 0.8, message="The lag is -1.5 s.").belief.supports == 2
    assert hear(Belief(-0.07), "empirical", 0.8, repeats=True).outcome == "accepted"


def test_a_message_that_points_nowhere_or_is_not_judged_changes_nothing():
    belief = Belief(-0.07)
    unjudged = decide(belief, "A fact.", Classification(reasoning="empirical", score=1), None, DEFAULTS)
    aside = hear(belief, "empirical", 1, "neither")
    assert [(each.outcome, each.belief) for each in (unjudged, aside)] == [("failed", belief), ("irrelevant", belief)]
    assert hear(hear(belief, "anecdotal", 1).belief, "anecdotal", 1, message="Another.").outcome == "spent"


def test_the_api_imports_nothing_heavy():
    code = "import sys, lab.gate; print({'pandas', 'numpy', 'llama_cpp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
