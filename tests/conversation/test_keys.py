from dataclasses import fields, is_dataclass

import pytest

from lab.common.projection import project
from lab.conversation.blocks import plan_blocks
from lab.conversation.keys import VERSION_1, study_key
from lab.study.subset import with_design
from tests.scripted import ScriptedEngine, make_study


@pytest.mark.parametrize("kind", VERSION_1, ids=lambda kind: kind.__name__)
def test_every_field_is_hashed_or_ignored_on_purpose(kind):
    """A field that is listed nowhere would let two different studies share their replies."""
    listed = VERSION_1[kind]
    names = [each.name for each in fields(kind)] if is_dataclass(kind) else kind.model_fields
    assert sorted(names) == sorted([*listed.hashed, *listed.added, *listed.ignored])


def test_an_added_field_is_hashed_only_where_it_is_used():
    study = make_study()
    assert "pushback" not in project(study, VERSION_1)["design"]
    assert study_key(with_design(study, pushback=("none",))) != study_key(study)


def test_a_type_that_is_not_listed_is_an_error():
    with pytest.raises(TypeError, match="set has no fields"):
        project({1}, VERSION_1)


def test_reference_blocks_are_the_same_whatever_the_other_arms_do():
    def keys(**design):
        study = with_design(make_study(20, **design), reference=True)
        blocks = plan_blocks(study, ScriptedEngine(block_size=24).identity)
        return {block.key for block in blocks if block.prefix in study.reference}

    assert keys(turns=[]) == keys(seeds=[1, 2, 3], voices=["clean", "profane"], prefix_texts={"a": "A.", "b": "B."})
