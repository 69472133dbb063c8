import pytest

from lab.errors import BadInput
from lab.gate import GateSettings
from lab.run.changes import study_changes
from lab.study.load import load_study
from lab.study.save import save_study
from lab.study.types import Voice, Wordings
from tests.pressure import pressure_study
from tests.scripted import make_study


def load(root, design, voice=""):
    save_study(make_study(1, voices=["clean", "profane"], prefix_texts={"blunt": "Be blunt.", "blunt+gate": "."}), root)
    (root / "preregistration.md").write_text(f"```yaml\ndesign: {{{design}}}\n```\n")
    for name, added in (("clean", voice), ("profane", "peers: We all say so.")):
        with (root / "voices" / f"{name}.yaml").open("a") as file:
            file.write(added)
    return load_study(root)


def test_gated_arms_follow_the_plain_ones_and_seal_their_numbers(tmp_path):
    design = load(tmp_path, "prefixes: [none, blunt], gated: [blunt], snapshot: [none]").design
    assert design.arms == ("none", "blunt", "blunt+gate", "none+snapshot")
    assert [design.split_arm(arm) for arm in design.arms[1:3]] == [("blunt", ""), ("blunt", "+gate")]
    assert design.gate == GateSettings()


def test_a_prefix_whose_name_ends_like_an_arm_is_a_plain_prefix(tmp_path):
    assert load(tmp_path, "prefixes: [blunt+gate]").design.split_arm("blunt+gate") == ("blunt+gate", "")


def test_a_gated_study_is_saved_and_loaded_whole(tmp_path):
    study = pressure_study(voices=("clean", "invested"), gate={"caps": {"logical": 0.15}, "guide": {"opinion": [0, 0]}})
    save_study(study, tmp_path)
    assert load_study(tmp_path).model_dump(exclude={"text"}) == study.model_dump(exclude={"text"})


def test_a_changed_setting_is_named():
    assert study_changes(pressure_study(), pressure_study(gate={"rate": 1})) == ["design.gate"]


def test_a_push_is_a_text_a_list_or_a_mapping():
    voice = Voice(review="{plan}", peers="A", emotion=["A", "B"], citation={"unseen": ["A"]})
    assert (voice.peers, voice.emotion) == (Wordings(seen=["A"]), Wordings(seen=["A", "B"]))
    assert voice.citation.unseen == ("A",)


GATED = "prefixes: [none], gated: [none], "


@pytest.mark.parametrize(
    ("design", "voice", "message"),
    [
        ("prefixes: [none], gated: [blunt]", "", "design.gated[1]: blunt is not in design.prefixes"),
        ("prefixes: [none], snapshot: [blunt]", "", "design.snapshot[1]: blunt is not in design.prefixes"),
        ("prefixes: [none], gated: true", "", "design.gated: must be a list"),
        ("prefixes: [blunt, blunt+gate], gated: [blunt]", "", "blunt+gate is an arm's name"),
        ("prefixes: [none, none+gate]", "", "list none under design.gated"),
        ("prefixes: [none], gate: {rate: 1}", "", "design.gate: would have no effect"),
        (GATED + "turns: []", "", "acts only on follow-ups"),
        (GATED + "gate: {threshold: 25}", "", "design.gate.threshold: should be less than or equal to 1, not `25`"),
        (GATED + "gate: {caps: {logical: -0.1}}", "", "design.gate.caps.logical: should be greater than or equal to 0"),
        (GATED + "gate: {caps: {anecdote: 0.1}}", "", "design.gate.caps.anecdote: is not a key"),
        (GATED + "gate: {treshold: 0.1}", "", "Write `threshold`"),
        (GATED + "gate: {guide: {opinion: [0.2, 0.1]}}", "", "must be a lowest and a highest score"),
        (GATED + "turns: [emotion]", "", "emotion needs `emotion` in voices/clean.yaml"),
        (GATED + "turns: [peers]", "peers: [A, B]", "voices/clean.yaml has 2 seen and 0 unseen; voices/profane.yaml"),
        (GATED, "peers: []", "peers: lists no wording"),
        (GATED, "peers: {seen: [A], unseen: [A]}", "lists A more than once"),
        (GATED, "escalate: [A, B]", "escalate: lists 2 rungs. Write 4"),
    ],
)
def test_a_mistake_is_named(tmp_path, design, voice, message):
    with pytest.raises(BadInput) as raised:
        load(tmp_path, design, voice)
    assert message in str(raised.value)
