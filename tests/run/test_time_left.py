import numpy as np
import pytest

from bench.simulated_devices import DEVICES
from bench.time_left import nights, simulated
from lab.common.durations import duration
from lab.run.timing import meter
from lab.run.timing.costs import CostFit, assumed_costs
from lab.run.timing.work import Lengths, Shapes
from lab.store.listing import listing
from lab.study.save import save_study
from lab.terminal.unfinished import what_happened
from tests.scripted import good_reviewer, make_study
from tests.tryout.prompted import PROMPT, prompted, study_in, write


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("night", ["a try", "a gated study"])
def test_it_is_within_a_fifth_once_a_tenth_is_done_in_simulation(device, night):
    assert max(abs(error) for _, error in simulated(device, dict(nights())[night], seed=0)) < 0.2


def test_a_server_that_was_down_for_an_hour_is_not_taken_for_a_slow_one():
    fit, reply = CostFit(assumed_costs(None)), np.array([300, 200, 0, 1e5])
    for seconds in (*[2] * 500, 3600, *[2] * 100):
        fit.add(seconds, reply)
    assert fit.fitted() @ reply == pytest.approx(2, rel=0.15)


@pytest.fixture
def a_minute_a_reply(scripted, monkeypatch):
    monkeypatch.setattr(meter, "monotonic", lambda: 60.0 * len(scripted.requests))
    monkeypatch.setattr("lab.run.night._ESTIMATE_SECONDS", 0)
    return scripted


def test_lab_runs_gives_it_meanwhile(lab, a_minute_a_reply, tmp_path, monkeypatch):
    def looking(request):
        if len(a_minute_a_reply.requests) == 121:
            said.extend(what_happened(listing(tmp_path)[0].unfinished))
        return good_reviewer(request)

    monkeypatch.setattr("lab.run.night._STATUS_SECONDS", 0)
    save_study(make_study(12), tmp_path)
    said, a_minute_a_reply.script = [], looking
    lab("run", "--study", tmp_path)
    assert said[0].startswith("About 2.0 hours left, until 20")


@pytest.mark.slow
def test_the_steps_of_an_ablation_count(lab, a_minute_a_reply, tmp_path, monkeypatch):
    told, a_minute_a_reply.script = {}, prompted()
    requests = a_minute_a_reply.requests
    monkeypatch.setattr("lab.terminal.progress.Progress.time_left", lambda _, left: told.update({len(requests): left}))
    lab("try", write(tmp_path / "p.md", PROMPT), "--study", study_in(tmp_path / "s", 20), "--ablate")
    assert told[600] == pytest.approx(60 * (len(requests) - 600), rel=0.2)


def test_a_report_on_the_way_is_not_taken_for_the_engines_work(lab, scripted, tmp_path, monkeypatch):
    told, reports = {}, []
    monkeypatch.setattr(meter, "monotonic", lambda: len(scripted.requests) + 100.0 * len(reports))
    monkeypatch.setattr("lab.run.night._FIRST_REPORT_SECONDS", 0)
    monkeypatch.setattr("lab.run.night._REPORT_SHARE", 1e-12)
    monkeypatch.setattr("lab.run.night._ESTIMATE_SECONDS", 0)
    monkeypatch.setattr("lab.Results.write_report", lambda *_, **__: reports.append(None))
    monkeypatch.setattr(
        "lab.terminal.progress.Progress.time_left", lambda _, s: told.update({len(scripted.requests): s})
    )
    save_study(make_study(40), tmp_path)
    lab("run", "--study", tmp_path)
    assert (len(reports), told[200]) == (2, pytest.approx(600, rel=0.05))


@pytest.mark.parametrize(("seconds", "said"), [(0, "1 second"), (100, "2 minutes"), (9_000, "2.5 hours")])
def test_durations(seconds, said):
    assert duration(seconds) == said


def test_the_start_that_twins_share_is_counted_once():
    study = make_study(1, turns=[], seeds=[1])
    [(name, pair)] = study.pairs.items()
    longer = pair.model_copy(update={twin: "word " * 800 + pair.plan(twin) for twin in ("flawed", "sound")})
    reads = [
        Shapes(each).of("blunt", [name]).work(Lengths(10, 10, 10), None)[0]
        for each in (study, study.model_copy(update={"pairs": {name: longer}}))
    ]
    assert reads[1] - reads[0] == pytest.approx(1000, abs=3)
