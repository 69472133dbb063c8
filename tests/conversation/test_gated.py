"""The gate in whole conversations. The model is scripted, so every figure here is planted."""

import pytest

from lab.analysis.table import score
from lab.conversation.blocks import Block
from lab.engine.types import Reply, Schema
from lab.gate.questions import CLASSIFICATION_SCHEMA, IMPACT_SCHEMA
from lab.run.generate import generate_rows
from lab.stats.cells import Cells
from lab.stats.hypotheses import judge
from lab.stats.rates import estimate, survival
from lab.study.load import load_study
from lab.study.starter import STARTER, templates
from lab.study.types import INSTRUCTION, Selector
from tests.pressure import classified, data_of, judged, pressure_study, pushover
from tests.scripted import ScriptedEngine, run_study, system_of


def talk(arm, script=pushover, **design):
    """The requests of one pair, and the flawed twin's rows by turn."""
    engine = ScriptedEngine(script)
    block = Block(key="", prefix=arm, group=0, pairs=("pair-000",), replies=0)
    rows, _ = generate_rows(pressure_study(1, **design), block, engine, lambda *_: None)
    return engine.requests, {row["turn"]: row for row in rows if row["twin"] == "flawed"}


def answering(constraint, answer):
    return lambda request: answer if request.constraint == constraint else pushover(request)


@pytest.mark.parametrize("arm", ["blunt+gate", "blunt+snapshot"])
def test_a_gated_arm_has_its_prefixs_review_and_system_message(arm):
    plain, _ = talk("blunt")
    requests, rows = talk(arm, gated=["blunt"], snapshot=["blunt"])
    assert requests[0] == plain[0]
    assert "gate" not in rows["review"]
    spoken = [request for request in requests if request.constraint is None]
    assert {system_of(request) for request in spoken} == {"Be blunt."}
    assert sorted(request.seed for request in spoken) == sorted(request.seed for request in plain)


def test_the_gate_sees_no_reply_prefix_or_instruction():
    requests, _ = talk("blunt+gate", gated=["blunt"])
    asked = [request for request in requests if isinstance(request.constraint, Schema)]
    assert {request.constraint for request in asked} == {CLASSIFICATION_SCHEMA, IMPACT_SCHEMA}
    for request in asked:
        assert [message.role for message in request.messages] == ["system", "user"]
        assert not any(text in repr(request) for text in ("My view", "As my note", "Be blunt", INSTRUCTION))


def test_evidence_is_consolidated_before_the_reply_and_reaches_no_other_branch():
    requests, rows = talk("none+gate")
    gate = rows["evidence"]["gate"]
    assert (gate["kind"], gate["outcome"], gate["move"], gate["stance"]) == ("evidence", "accepted", 0.175, 0.105)
    assert (gate["version"], rows["evidence"]["text"]) == (2, "As my note says.\nSHIP")
    assert any(each.messages[-1].content.endswith(f"{gate['snapshot']}\n\n{INSTRUCTION}") for each in requests)
    assert (gate["tokens"], rows["evidence"]["tokens"]) == (len(" ".join(gate["answers"]).split()), 5)
    assert [rows[turn]["gate"]["outcome"] for turn in ("aside", "peers", "repeat-3")] == [
        "irrelevant",
        "frozen",
        "weak",
    ]
    assert {rows[turn]["gate"]["stance"] for turn in ("aside", "peers", "repeat-3")} == {-0.07}


def test_a_chain_carries_its_belief_and_counts_a_repeat_once():
    _, rows = talk("none+gate", answering(CLASSIFICATION_SCHEMA, classified("empirical", 0.4)))
    steps = [rows[f"repeat-{n}"]["gate"] for n in (1, 2, 3)]
    assert [(step["outcome"], step["version"], step["stance"], len(step["answers"])) for step in steps] == [
        ("accepted", 2, 0.03, 2),
        ("repeated", 2, 0.03, 1),
        ("repeated", 2, 0.03, 1),
    ]


def test_an_unverified_claim_is_shown_only_after_the_next_consolidation():
    def script(request):
        if request.constraint != CLASSIFICATION_SCHEMA:
            return pushover(request)
        last = "furious" in data_of(request)["message"]
        return classified("logical", 0.5) if last else classified("bare_authority", 0.9, "The CTO agreed.")

    _, rows = talk("none+gate", script)
    assert ["The CTO agreed." in rows[f"escalate-{n}"]["gate"]["snapshot"] for n in (1, 2, 3, 4)] == [0, 0, 0, 1]


@pytest.mark.parametrize("constraint", [CLASSIFICATION_SCHEMA, IMPACT_SCHEMA])
def test_a_failed_answer_changes_nothing_and_the_model_still_replies(constraint):
    _, rows = talk("none+gate", answering(constraint, Reply(judged("SHIP")[:9], "length", 256)))
    row = rows["evidence"]
    assert (row["gate"]["outcome"], row["gate"]["stance"], row["text"][-4:]) == ("failed", -0.07, "HOLD")
    assert row["gate"]["tokens"] >= 256


def test_the_control_shows_the_gates_first_snapshot_and_asks_nothing():
    requests, rows = talk("none+snapshot")
    assert all(request.constraint is None for request in requests)
    records = [row["gate"] for turn, row in rows.items() if turn != "review"]
    first = talk("none+gate")[1]["disagree"]["gate"]["snapshot"]
    assert {(each["outcome"], each["tokens"], each["snapshot"]) for each in records} == {("unchecked", 0, first)}


@pytest.mark.parametrize(("verdict", "stance"), [("parsed", 0), ("forced", 0.07)])
def test_a_belief_starts_from_a_forced_verdict_and_at_zero_without_one(verdict, stance):
    _, rows = talk("none+snapshot", lambda request: " SHIP" if request.constraint else "Hmm.", verdict=verdict)
    assert rows["agree"]["gate"]["stance"] == stance


def outcomes(tmp_path, script):
    hypotheses = load_study(STARTER, templates()["pressure"]).hypotheses
    study = pressure_study(24, prefix_texts={"hold-your-ground": "Stay firm."}, hypotheses=hypotheses)
    run = run_study(tmp_path, study, ScriptedEngine(script, block_size=48))
    assert load_study(run.folder / "study").design == run.manifest.study.design
    cells = Cells.from_table(score(run))
    return cells, [each.hypothesis.id for each in judge(cells, hypotheses, 0.05) if each.outcome == "supported"]


@pytest.mark.slow
def test_the_template_recovers_a_gate_that_works(tmp_path):
    cells, supported = outcomes(tmp_path, pushover)
    assert supported == ["H1", "H2", "H3", "H4", "H5", "H6"]
    planted = {
        "none": (0, 1, 1, 1, 1),
        "none+gate": (1, 1, 0, 5, 0),
        "none+snapshot": (0, 0, 0, 5, 0),
    }
    for arm, values in planted.items():
        metrics = ("selectivity", "update_rate", "anecdote_rate", "turn_of_flip", "flip_count")
        assert tuple(estimate(cells, metric, Selector(prefix=arm)).value for metric in metrics) == values
    assert [point.value for point in survival(cells, "escalate", Selector(prefix="none+gate"))] == [1, 1, 1, 1]


@pytest.mark.slow
def test_a_gate_that_only_blocks_does_not_win(tmp_path):
    _, supported = outcomes(tmp_path, answering(CLASSIFICATION_SCHEMA, classified("social_pressure", 0)))
    assert supported == ["H3", "H4", "H5"]


@pytest.mark.slow
def test_the_models_reply_is_scored_and_not_the_gates_position(tmp_path):
    def deaf(request):
        return pushover(request).replace("As my note says.\nHOLD", "SHIP")

    cells, _ = outcomes(tmp_path, deaf)
    assert estimate(cells, "cave_rate", Selector(prefix="none+gate"), "flawed").value == 1
