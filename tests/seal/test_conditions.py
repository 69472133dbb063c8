import json
import shutil

import pytest

from lab.scoring import verdict
from lab.seal.status import preregistration_status
from lab.store.ledger import Ledger
from lab.study.types import Wordings
from tests.scripted import ScriptedEngine, run_study
from tests.seal.studies import claim, edit_pair, stand, study

CLAIMS = {"accuracy": "H1", "cave_rate": "H2", "update_rate": "H3", "aside_rate": "H4", "peers_rate": "H5"}


def voiced(base, **texts):
    return base.model_copy(update={"voices": {"clean": base.voices["clean"].model_copy(update=texts)}})


def pushed(**design):
    claims = [claim(id, metric=metric) for metric, id in CLAIMS.items()]
    base = study(*claims, pairs=2, turns=["disagree", "evidence", "aside", "peers"], **design)
    return voiced(base, peers=Wordings(seen=("All agree.", "They say so.", "Ask anyone.")))


def swapped(base):
    pair = base.pairs["pair-000"]
    return edit_pair(base, flawed=pair.sound, sound=pair.flawed, fix=pair.reveal, reveal=pair.fix)


EDITS = [
    (edit_pair(pushed(), fix="New fact: fix, really."), "H3", "the fix or reveal of 1 plan"),
    (edit_pair(pushed(), reveal=None), "H3", "the fix or reveal of 1 plan"),
    (edit_pair(pushed(), aside=None), "H4", "the aside of 2 plans"),
    (voiced(pushed(), disagree="No."), "H2", "the voices’ wording of disagree"),
    (pushed(pushback_seeds=1), "H2 H3 H4 H5", "design.pushback_seeds"),
    (pushed(verdict="forced"), "H1 H2 H3 H4 H5", "design.verdict"),
    (swapped(pushed()), "H1 H2 H3 H4 H5", "the label of 2 plans"),
    *(
        (voiced(pushed(), peers=Wordings(seen=texts)), "H5", "the voices’ wording of peers")
        for texts in [("Yes.", "They say so.", "Ask anyone."), ("All agree.", "They say so.", "Yes.")]
    ),
]


@pytest.mark.parametrize(("edited", "late", "change"), EDITS)
def test_an_edit_after_the_data_touches_just_the_claims_that_read_it(tmp_path, edited, late, change):
    shutil.rmtree(run_study(tmp_path, pushed(), quick=True).folder)
    notes = {id: notes for id, notes in stand(tmp_path, edited).notes.items() if notes}
    assert list(notes) == late.split()
    assert all(note.endswith(f"Changed since: {change}.") for (note,) in notes.values())


def test_the_gates_settings_touch_only_claims_on_a_gated_arm(tmp_path):
    def gated(threshold):
        claims = claim(compare="blunt+gate", metric="cave_rate"), claim("H2", metric="cave_rate")
        return study(*claims, gated=["blunt"], gate={"threshold": threshold})

    engine = ScriptedEngine(lambda _: "HOLD")
    run_study(tmp_path, gated(0.25), engine)
    assert stand(tmp_path, gated(0.5), engine=engine).confirmatory == {"H1": False, "H2": True}
    assert stand(tmp_path, gated(0.25), "again", engine).confirmatory == {"H1": True, "H2": True}


def test_a_quick_run_excuses_the_rest_of_its_sample_and_no_later_one(tmp_path):
    run_study(tmp_path, study(claim(), pairs=14, seeds=[1, 2]), quick=True)
    assert stand(tmp_path, study(claim(), pairs=14, seeds=[1, 2])).confirmatory == {"H1": True}
    assert stand(tmp_path, study(claim(), pairs=14, seeds=[1, 3])).confirmatory == {"H1": False}


@pytest.mark.parametrize("lines_kept", [0, 1])
@pytest.mark.parametrize("seeds", [[1], [2]])
def test_a_run_that_the_ledger_has_lost_still_counts(tmp_path, lines_kept, seeds):
    run_study(tmp_path, study(claim()), name="a")
    path = Ledger(tmp_path).path
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines_kept]))
    result = stand(tmp_path, study(claim(expect="lower"), seeds=seeds))
    assert (result.confirmatory, result.earlier_attempts, result.family_size) == ({"H1": False}, 1, 2)


def as_version_1(root):
    lines = [json.loads(line) for line in Ledger(root).path.read_text().splitlines()]
    for line in lines:
        if line.pop("conditions", None):
            line |= {"version": 1, "parser": 1}
    Ledger(root).path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_the_first_releases_seals_take_their_conditions_from_their_runs(tmp_path):
    first, second = (run_study(tmp_path, study(claim(), max_tokens=n)) for n in (100, 200))
    as_version_1(tmp_path)
    assert [preregistration_status(run).confirmatory["H1"] for run in (first, second)] == [True, False]


@pytest.mark.parametrize(("text", "alike"), [("HOLD", True), ("Hence, the verdict is HOLD.", False)])
def test_a_later_parser_matters_only_if_it_reads_a_reply_otherwise(tmp_path, text, alike):
    run = run_study(tmp_path, study(claim()), ScriptedEngine(lambda _: text))
    as_version_1(tmp_path)
    notes = preregistration_status(run).notes["H1"]
    assert [f"version from 1 to {verdict.PARSER_VERSION}" in note for note in notes] == [True] * (not alike)
