from pathlib import Path

import pytest

from lab.conversation.blocks import size_of
from lab.run.timing import meter
from lab.store.find import find_run
from lab.store.run import list_runs
from lab.tryout import sizing
from tests.scripted import make_study, system_of
from tests.tryout.prompted import PROMPT, pace_of, study_in, write

DESIGN = {"seeds": [1, 2, 3], "voices": ["clean", "profane"], "turns": []}


@pytest.fixture
def slow(model, monkeypatch):
    """A model that takes a simulated ten seconds for each reply."""
    monkeypatch.setattr(meter, "monotonic", lambda: 10.0 * len(model.requests))
    return model


@pytest.mark.parametrize(
    ("share", "kept"),
    [(1.01, (3, 2, 40)), (0.9, (2, 2, 40)), (0.5, (1, 2, 40)), (0.3, (1, 1, 40)), (0.085, (1, 1, 20))],
)
def test_seeds_go_first_then_voices_and_pairs_last(share, kept):
    study = make_study(40, **DESIGN)
    found = sizing.fit(study, lambda _: [], share * sizing.hours_needed([study], 2), pace_of(2))
    assert (found.seeds, found.voices, found.pairs) == kept
    assert size_of(sizing.sized(study, found)).replies / 2 <= found.hours * 3600


@pytest.mark.parametrize("ablate", [[], ["--ablate"]])
@pytest.mark.slow
def test_the_whole_try_fits_in_the_hours(lab, slow, ablate):
    root = study_in(Path("s"), 30, **DESIGN)
    result = lab("try", write(Path("p.md"), PROMPT), "--study", root, "--hours", 2.5, *ablate)
    assert "Sized for --hours 2.5 before sealing: 1 of 3 seeds" in result.output
    assert 3600 < 10 * len(slow.requests) <= 2.5 * 3600


@pytest.mark.slow
def test_the_measurement_is_of_one_arm_and_is_neither_reused_nor_repeated(lab, slow):
    root, path = study_in(Path("s"), 30, **DESIGN), write(Path("p.md"), PROMPT)
    script, words = slow.script, ("try", path, "--study", root, "--hours", 2)

    def dying(request):
        if len(slow.requests) == 200:
            raise KeyboardInterrupt
        return script(request)

    slow.script = dying
    assert lab(*words).exit_code == 130
    measured = slow.requests[: list(map(system_of, slow.requests)).index("")]
    assert set(map(system_of, measured)) == {PROMPT.rstrip()}
    assert "Measuring" not in lab(*words).output
    assert not {each.seed for each in measured} & {each.seed for each in slow.requests[len(measured) :]}
    [run] = list_runs(root)
    assert run.finished

    slow.requests.clear()
    write(path, PROMPT + "Thanks.")
    lab(*words)
    assert set(map(system_of, slow.requests)) == {PROMPT + "Thanks."}
    assert find_run(root, None).manifest.tryout.sizing == run.manifest.tryout.sizing


def test_too_little_time_is_said_up_front(lab, slow):
    words = ("try", write(Path("p.md"), PROMPT), "--study", study_in(Path("s"), 30, **DESIGN), "--hours")
    refused = lab(*words, 0.01)
    assert (refused.exit_code, "cannot buy a useful answer" in refused.output, list_runs(Path("s"))) == (2, True, [])
    said = lab(*words, 1.7).output
    assert said.index("This time buys too little for a useful answer") < said.index("Run p-")
