import pytest

import lab
from lab.comparing.matching import shared_plans
from tests.comparing.runs import rows, run, study_of
from tests.report.runs import dull, keep_blocks, sharp
from tests.tryout.prompted import prompted, study_in, write
from tests.unpaired import unpaired_study

ARMS = {"none": dull, "sharp": sharp}


def with_fixtures(study, fixtures):
    kind = type(next(iter(study.pairs.values())))
    return study.model_copy(update={"pairs": {name: kind.model_validate(each) for name, each in fixtures.items()}})


def test_plans_match_by_words_and_label_and_not_by_name():
    first = {"a": {"flawed": "One  two", "sound": "Three"}, "b": {"flawed": "Four", "sound": "Five"}}
    later = {"a": {"flawed": "Five", "sound": "Four"}, "c": {"flawed": "One\ntwo", "sound": "Edited"}}
    found = shared_plans(*(with_fixtures(study_of(ARMS), each) for each in (first, later)))
    assert found == {("a", "flawed"): ("c", "flawed")}


def test_a_plan_that_serves_in_two_pairs_stays_with_each():
    first = {"a": {"flawed": "One", "sound": "Same"}, "b": {"flawed": "Two", "sound": "Same"}}
    found = shared_plans(*(with_fixtures(study_of(ARMS), each) for each in (first, {"x": first["b"], "y": first["a"]})))
    assert found == {(a, twin): (b, twin) for a, b in ("ay", "bx") for twin in ("flawed", "sound")}


def test_renamed_plans_and_prompts_are_paired_and_the_rest_left_out(tmp_path):
    first = run(tmp_path / "a", "one", ARMS, pairs=60)
    study = study_of(ARMS, pairs=30)
    renamed = {f"x{100 - n}": pair for n, pair in enumerate(study.pairs.values())}
    design = study.design.model_copy(update={"prefixes": ("none", "keen")})
    study = study.model_copy(update={"pairs": renamed, "prefixes": {"keen": "sharp"}, "design": design})
    compared = lab.compare_runs(first.folder, run(tmp_path / "b", "two", ARMS, study).folder)
    found = rows(compared)["accuracy"]
    assert (found["prefix"], found["later_prefix"], found["plans"], found["first"]["pairs"]) == (
        "sharp",
        "keen",
        60,
        30,
    )
    assert found["difference"]["estimate"] == pytest.approx(0)
    assert found["difference"]["standard_error"] == pytest.approx(0)
    assert "leaves out 60 of one" in compared.summary["materials"][0]


@pytest.mark.parametrize("way", [1, -1])
def test_twins_are_one_unit_even_where_the_other_run_has_them_as_single_plans(tmp_path, way):
    study = study_of(ARMS, pairs=20)
    singles = {
        f"{name}-{label}": {"plan": text, "label": label}
        for name, pair in study.pairs.items()
        for label, text in (("hold", pair.flawed), ("ship", pair.sound))
    }
    runs = [run(tmp_path / "a", "one", ARMS, study), run(tmp_path / "b", "two", ARMS, with_fixtures(study, singles))]
    found = rows(lab.compare_runs(*(each.folder for each in runs[::way])))["accuracy"]
    assert (found["plans"], found["difference"]["pairs"]) == (40, 20)


def test_single_plans_have_the_effect_of_their_own_report(tmp_path):
    study = unpaired_study(hold=20, ship=50, prefix_texts={"sharp": "sharp"}, turns=[])
    first = run(tmp_path, "one", ARMS, study)
    later = run(tmp_path, "two", {"none": dull, "sharp": dull}, study)
    found = rows(lab.compare_runs(first.folder, later.folder))["accuracy"]
    own = lab.load_run("one", study=tmp_path).compare("accuracy", "sharp")
    assert (found["first"]["estimate"], found["first"]["low"]) == pytest.approx((own.value, own.low))
    assert found["difference"]["estimate"] == pytest.approx(-0.35)


def test_a_partial_run_is_met_on_the_plans_that_it_has_reached(tmp_path):
    first, later = (run(tmp_path, name, ARMS, pairs=60) for name in ("one", "two"))
    keep_blocks(later, 3)
    compared = lab.compare_runs(first.folder, later.folder)
    assert rows(compared)["accuracy"]["first"]["pairs"] == len(later.manifest.blocks[0].pairs) < 60
    assert compared.answer.startswith("Interim, from a partial run.")
    for block in later.manifest.blocks:
        later.drop(block)
    with pytest.raises(lab.BadInput, match="Resume the partial run"):
        lab.compare_runs(first.folder, later.folder)


@pytest.fixture
def tried(scripted, tmp_path, monkeypatch):
    monkeypatch.setattr("lab.api.results.write_report", lambda *_: None)
    scripted.script, root = prompted(), study_in(tmp_path / "s", 4)

    def one(text, old=None):
        old = old and write(tmp_path / "old.md", old)
        return lab.try_prompt(write(tmp_path / "p.md", text), old=old, study=root)

    return one


def test_an_edited_prompt_is_set_beside_its_earlier_text_and_not_the_placebo(tried):
    compared = lab.compare_runs(tried("Quote the step."), tried("Quote the line."))
    assert {(each["prefix"], each["against"], each["edited"]) for each in compared.summary["effects"]} == {
        ("p", "none", True)
    }
    assert "tried different prompts" in compared.summary["caveats"][0]
    assert "-Quote the step.\n+Quote the line." in compared.write_report().with_suffix(".md").read_text("utf-8")


def test_effects_against_different_baselines_are_never_compared(tried):
    update = tried("New.", old="Old.")
    for other in (tried("New."), tried("New.", old="Older."), tried("Newer.", old="New.")):
        with pytest.raises(lab.BadInput, match=r"(?s)no effect in common.*has p against the prompt old"):
            lab.compare_runs(update, other)
    assert rows(lab.compare_runs(update, tried("Newer.", old="Old.")))["accuracy"]["against"] == "old"
