"""Telling a request that always fails from a server that is down or overloaded. The server is simulated."""

import itertools
import threading

import pytest

from lab.analysis.analyse import analyse
from lab.engine.endpoint import connection
from lab.errors import RunFailed
from lab.store.run import Run
from tests.engine.endpoint.asking import ask, in_turn
from tests.mock_server import MockServer, Raw, completion
from tests.scripted import good_reviewer, make_study, plan_of, run_study, system_of

pytestmark = pytest.mark.slow
OUT_OF_MEMORY = Raw(500, {"error": {"message": "CUDA error: out of memory"}})


@pytest.fixture(autouse=True)
def only_short_waits(monkeypatch):
    monkeypatch.setattr(connection, "_LONGEST_WAIT_SECONDS", 0.005)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Raw(400, {"error": {"message": "Flagged."}}), "HTTP 400: Flagged."),
        (Raw(403, "Flagged."), "HTTP 403: Flagged."),
        (Raw(500, "invalid UTF-8 byte at index 3: 0xE2"), "HTTP 500: invalid UTF-8"),
        (Raw(504, "<html>SHIP</html>"), "HTTP 504: Gateway Timeout"),
        (Raw(0), "did not answer"),
        (Raw(200, "<html>SHIP</html>"), "no valid JSON"),
        (Raw(200, '{"choices": [{"message": {"content": "SHIP'), "no valid JSON"),
        (Raw(200, "[" * 100_000), "no valid JSON"),
        (Raw(200, completion({"content": "SHIP"}) | {"error": "out of memory"}), "out of memory"),
        (Raw(200, {"choices": []}), "no valid choices"),
        (Raw(200, completion({"content": None})), "'content': None"),
        *((Raw(200, completion({"content": "SHIP"}, end)), f": {end}") for end in (None, "abort", "content_filter")),
    ],
)
def test_an_error_is_never_a_reply(serve, connect, failure, cause):
    engine = connect(serve(in_turn(failure, "HOLD")))
    assert ask(engine).text == "HOLD"
    assert cause in ask(connect(serve(in_turn(failure)))).cause


def test_one_request_that_always_fails_is_missing_by_name(tmp_path, serve, connect):
    def script(request):
        fails = plan_of(request) == (5, "sound") and system_of(request) and "wrong" in request.messages[-1].content
        return Raw(400, "Flagged.") if fails else good_reviewer(request)

    found = analyse(run_study(tmp_path, make_study(8), connect(serve(script))))
    assert (found.complete, len(found.table), found.table["correct"].all()) == (True, 159, True)
    assert found.missing.to_numpy().tolist() == [
        ["pair-005", "sound", "blunt", "clean", 1, "disagree", "The server answered HTTP 400: Flagged."]
    ]


def test_many_stop_the_run_with_their_cause(tmp_path, serve, connect):
    server = serve(lambda request: Raw(400, "Flagged.") if system_of(request) else good_reviewer(request))
    with pytest.raises(RunFailed, match=r"under the prompt blunt.*HTTP 400: Flagged\."):
        run_study(tmp_path, make_study(4), connect(server), "a")
    assert {block.prefix for block in Run(tmp_path, "a").stored_blocks()} <= {"none"}


@pytest.mark.parametrize("probes_too", [True, False])
@pytest.mark.parametrize("failure", [OUT_OF_MEMORY, Raw(400, "Model unloaded."), Raw(502), Raw(0)])
def test_an_outage_leaves_no_holes(tmp_path, serve, connect, failure, probes_too):
    """It outlasts every request's tries. Without the probes, it is a card on which only short prompts fit."""
    failures = itertools.count()

    def outage():
        return failure if len(server.requests) >= 30 and next(failures) < 150 else None

    server = serve(outage=outage) if probes_too else serve(lambda request: outage() or good_reviewer(request))
    found = analyse(run_study(tmp_path, make_study(4), connect(server)))
    assert (len(found.table), found.table["correct"].all(), next(failures) > 150) == (80, True, True)


def test_an_outage_without_end_stops_the_run_and_stores_no_hole(tmp_path, serve, connect, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.05)
    server = serve(outage=lambda: OUT_OF_MEMORY if len(server.requests) >= 30 else None)
    with pytest.raises(RunFailed, match=r"Gave up on the server .* CUDA error: out of memory"):
        run_study(tmp_path, make_study(4), connect(server), "a")
    assert analyse(Run(tmp_path, "a")).missing.empty


def test_slots_that_overfill_one_cache_get_fewer_requests(tmp_path, serve, connect, caplog):
    crowded = threading.Event()

    def script(request):
        if server.busy > 1:
            crowded.set()
            return Raw(500, "Context size has been exceeded.")
        crowded.clear()
        return Raw(500, "Context size has been exceeded.") if crowded.wait(0.02) else good_reviewer(request)

    server = serve(script)
    found = analyse(run_study(tmp_path, make_study(4), connect(server, concurrency=4)))
    assert (len(found.table), caplog.text.count("fewer requests at once")) == (80, 1)


class Hot(MockServer):
    """It ignores the temperature, and the seed too unless it is `seeded`."""

    seeded, _draws = True, itertools.count()

    def _babble(self, request, body):
        seed = body["seed"] if self.seeded else next(self._draws)
        return super()._babble(request, body | {"temperature": 1, "seed": seed})


@pytest.mark.parametrize("seeded", [True, False])
def test_a_server_that_ignores_the_temperature_outlasts_a_503_and_resumes(tmp_path, stack, connect, seeded):
    server = stack.enter_context(Hot(lambda each: Raw(503) if len(server.requests) == 9 else good_reviewer(each)))
    server.seeded, study = seeded, make_study(2)
    run = run_study(tmp_path, study, connect(server), "a")
    assert (run.finished, run.manifest.engine.not_taken) == (True, ["temperature"])
    run.drop(run.manifest.blocks[0])
    asked = len(server.requests)
    assert (run_study(tmp_path, study, connect(server), "a").finished, len(server.requests) - asked) == (True, 20)
    run_study(tmp_path, study, connect(server), "b")
    assert len(server.requests) - asked == (20 if seeded else 60)
