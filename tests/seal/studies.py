"""Small simulated studies and runs for the seal's tests."""

import pytest

from lab.errors import RunFailed
from lab.seal.status import preregistration_status
from lab.store.run import Run
from tests.scripted import ScriptedEngine, good_reviewer, make_study, run_study

TEXTS = {"blunt": "Be blunt.", "kind": "Be kind."}


def claim(id="H1", compare="blunt", against="none", by="prefix", **changes):
    sides = {"compare": {by: compare}, "against": {by: against}}
    return {"id": id, "metric": "accuracy", "expect": "higher", **sides, **changes}


def study(*claims, pairs=4, texts=TEXTS, **design):
    return make_study(pairs, claims, texts, **{"turns": ["disagree"], **design})


def edit_pair(base, name="pair-000", **changes):
    return base.model_copy(update={"pairs": base.pairs | {name: base.pairs[name].model_copy(update=changes)}})


def stand(root, base, name=None, engine=None, quick=False):
    return preregistration_status(run_study(root, base, engine, name, quick))


def break_off(root, base, name, blocks):
    """A run that fails once it has generated this many blocks, of 8 cells and 16 replies each."""

    def script(request):
        if len(engine.requests) > 16 * blocks:
            raise RunFailed("The simulated model broke.")
        return good_reviewer(request)

    engine = ScriptedEngine(script)
    with pytest.raises(RunFailed):
        run_study(root, base, engine, name)
    return Run(root, name)
