import pytest

from lab.conversation.blocks import cells_of, size_of
from lab.errors import BadInput
from lab.study.load import load_study, read_pair
from lab.study.pair import Pair
from lab.study.save import save_study
from tests.scripted import make_study


def test_a_single_plan_is_saved_loaded_and_shown_as_the_one_twin_that_its_label_names(tmp_path):
    study = make_study(1, turns=[])
    singles = {"bad": Pair(plan="Drop it.", label="HOLD"), "good": Pair(plan="Keep it.", label="ship")}
    save_study(study.model_copy(update={"pairs": study.pairs | singles}), tmp_path)
    study = load_study(tmp_path)
    assert (study.pairs["bad"].plans, study.pairs["good"].plans) == ({"flawed": "Drop it."}, {"sound": "Keep it."})
    assert [cell.twin for cell in cells_of(study, "none", list(study.pairs))] == ["flawed", "sound"] * 2
    assert str(size_of(study)) == "4 plans × 2 prompts × 1 voice × 1 seed: 8 cells, 8 replies"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("plan: a", "needs `flawed` and `sound`, or else `plan` and `label`"),
        ("flawed: a\nlabel: hold", "needs `flawed` and `sound`, or else"),
        ("flawed: a\nsound: b\nplan: c\nlabel: hold", "needs `flawed` and `sound`, or else"),
        ("plan: a\nlabel: ship\nfix: b", "labelled ship has no use for `fix`"),
        ("plan: a\nlabel: hold\nreveal: b", "labelled hold has no use for `reveal`"),
    ],
)
def test_no_text_of_a_fixture_goes_unused(tmp_path, text, problem):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(BadInput, match=problem):
        read_pair(tmp_path / "p.yaml")
