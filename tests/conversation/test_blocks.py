import pytest

from lab.conversation import gated
from lab.conversation.blocks import dry_run, plan_blocks, size_of
from lab.gate.questions import IMPACT_SCHEMA
from lab.study.subset import with_design
from tests.pressure import pressure_study, pushover
from tests.scripted import ScriptedEngine, make_study, run_study

IDENTITY = ScriptedEngine(block_size=4).identity


def keys(study, identity=IDENTITY):
    return {block.prefix: block.key for block in plan_blocks(study, identity) if block.group == 0}


def changed(before, after):
    return [arm for arm in before if before[arm] != after[arm]]


def test_every_arm_is_done_on_one_group_before_the_next_and_each_pair_once():
    blocks = plan_blocks(make_study(5), IDENTITY)
    assert [(block.group, block.prefix) for block in blocks] == [(n, a) for n in range(3) for a in ("none", "blunt")]
    assert [block.pairs for block in blocks[::2]] == [block.pairs for block in blocks[1::2]]
    assert sorted(pair for block in blocks[::2] for pair in block.pairs) == list(make_study(5).pairs)
    assert len({block.key for block in blocks}) == 6


def test_the_first_group_is_small_unless_one_block_holds_all():
    def sizes(pairs):
        blocks = plan_blocks(make_study(pairs, seeds=range(6)), ScriptedEngine(block_size=512).identity)
        return [len(block.pairs) for block in blocks[::2]]

    assert (sizes(100), sizes(42)) == ([10, 42, 42, 6], [42])


def test_a_key_is_pinned():
    """A new key strands every stored block, so change these only with what the model is really asked."""
    found = keys(make_study(gated=["none"], verdict="parsed"))
    assert found["none"] == "7d4e4acc01ec014e3f7c1b7417b9fa5d"
    assert found["none+gate"] == "e01039260da6043f70ca296800006379"


def test_a_key_ignores_names_other_arms_and_scoring():
    before = keys(make_study())
    study = make_study(prefix_texts={"rude": "Be blunt.", "kind": "Be kind."}, alpha=0.01, gated=["rude"])
    pairs = {name: pair.model_copy(update={"flaw_words": ("index",)}) for name, pair in study.pairs.items()}
    after = keys(study.model_copy(update={"pairs": pairs}))
    assert (after["none"], after["rude"]) == (before["none"], before["blunt"])


@pytest.mark.parametrize(
    "design",
    [{"seeds": [2]}, {"max_tokens": 9}, {"verdict": "forced"}, {"instruction": "Go."}, {"turns": ["agree"]}],
)
def test_a_key_changes_with_what_is_asked(design):
    assert changed(keys(make_study()), keys(make_study(**design))) == ["none", "blunt"]


def test_a_key_changes_with_the_engine_and_with_its_own_prefix():
    before = keys(make_study())
    assert changed(before, keys(make_study(), IDENTITY.model_copy(update={"weights": "other"}))) == ["none", "blunt"]
    assert changed(before, keys(make_study(prefix_texts={"blunt": "Be brief."}))) == ["blunt"]


def test_only_gated_keys_change_with_the_gates_settings_and_method(monkeypatch):
    before = keys(pressure_study())
    assert len(set(before.values())) == 4
    assert changed(before, keys(pressure_study(gate={"start": 0.08}))) == ["none+gate", "none+snapshot"]
    assert "none+gate" in changed(before, keys(pressure_study(gate={"guide": {"opinion": [0, 0.1]}})))
    monkeypatch.setattr(gated, "_METHOD", "another prompt")
    assert changed(before, keys(pressure_study())) == ["none+gate", "none+snapshot"]


def test_the_stated_size_is_what_a_run_stores(tmp_path):
    study = pressure_study(3)
    run = run_study(tmp_path, study, ScriptedEngine(pushover))
    assert [len(run.read(block)) for block in run.manifest.blocks] == [block.replies for block in run.manifest.blocks]
    assert size_of(study).replies == sum(block.replies for block in run.manifest.blocks) == 3 * 2 * 4 * 18


def test_a_rehearsal_reaches_the_judge_and_the_longest_snapshot():
    requests = [request for _, request in dry_run(pressure_study(1, turns=["escalate"]))]
    assert any(request.constraint == IMPACT_SCHEMA for request in requests)
    assert max(request.messages[-1].content.count("Accepted as evidence") for request in requests) == 4


def test_a_prefix_that_is_left_out_takes_its_gated_arms_along():
    study = with_design(pressure_study(gated=["blunt"], snapshot=["blunt"]), prefixes=("none",))
    assert (study.design.arms, study.design.gate) == (("none",), None)
