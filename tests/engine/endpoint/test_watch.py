"""One model gives all of a run's replies, whatever the simulated server does."""

import itertools

import pytest

from lab.analysis.analyse import analyse
from lab.analysis.table import score
from lab.engine.endpoint.probes import QUESTIONS
from lab.engine.types import Reply
from lab.errors import RunFailed
from lab.models.presets import TINY_PARAMETERS
from lab.store.run import Run
from tests.engine.endpoint.asking import ask, llama_server, request
from tests.mock_server import MockServer, Raw
from tests.scripted import good_reviewer, make_study, run_study

pytestmark = pytest.mark.slow
STUDY = make_study(8)


def swapping(serve, start, errors):
    """It has other weights from one request on, and each reply names the weights that gave it."""

    def script(request):
        n = len(server.requests)
        server.weights = "other" if start <= n else "simulated"
        return Raw(500) if start <= n < start + errors else f"{server.weights}\n{good_reviewer(request)}"

    server = serve(script)
    return server


def weights_in(run):
    return {text.split()[0] for text in score(run)["text"]}


@pytest.mark.parametrize("errors", [0, 2])
@pytest.mark.parametrize("start", [3, 80, 81, 155])
def test_other_weights_stop_the_run_with_nothing_mixed(tmp_path, serve, connect, start, errors):
    with pytest.raises(RunFailed, match="now has another model"):
        run_study(tmp_path, STUDY, connect(swapping(serve, start, errors=errors), concurrency=4), "run")
    assert weights_in(Run(tmp_path, "run")) <= {"simulated"}


class Relapsing(MockServer):
    """It has other weights from its 20th request until it has been looked at once."""

    probes = 0

    def _complete(self, body):
        self.probes += len(self.requests) >= 20 and body["messages"][-1]["content"] in QUESTIONS
        self.weights = "other" if len(self.requests) >= 20 and self.probes <= len(QUESTIONS) else "simulated"
        return super()._complete(body)


def test_blocks_that_met_other_weights_for_a_while_are_generated_again(tmp_path, stack, connect):
    server = stack.enter_context(Relapsing(lambda request: f"{server.weights}\n{good_reviewer(request)}"))
    run = run_study(tmp_path, STUDY, connect(server, concurrency=8))
    assert (run.finished, weights_in(run), len(server.requests) > 160) == (True, {"simulated"}, True)


class Loaded(MockServer):
    """Its greedy replies end otherwise while it is busy, or every time if it `wanders`."""

    wanders = False
    _count = itertools.count()

    def _babble(self, request, body):
        reply = super()._babble(request, body)
        changed = f"{next(self._count)} {reply.text}" if self.wanders else reply.text + "!" * bool(self.busy)
        return Reply(changed, reply.finish, reply.tokens)


def test_what_load_does_to_a_greedy_reply_is_no_other_model(tmp_path, stack, connect):
    server = stack.enter_context(Loaded())
    assert (run_study(tmp_path, STUDY, connect(server)).finished, len(server.requests)) == (True, 160)


def test_a_server_that_never_repeats_itself_runs_and_resumes_but_lends_no_replies(tmp_path, stack, connect):
    server = stack.enter_context(Loaded())
    server.wanders = True
    run = run_study(tmp_path, STUDY, connect(server), "a")
    assert any("would go unnoticed" in note for note in run.manifest.sample.notes)
    run.drop(run.manifest.blocks[0])
    for name, requests in (("a", 240), ("b", 400)):
        assert (run_study(tmp_path, STUDY, connect(server), name).finished, len(server.requests)) == (True, requests)


@pytest.mark.parametrize("name", ["broken", "later"])
def test_blanks_are_generated_again_once_the_server_is_mended(tmp_path, serve, connect, name):
    server = serve(lambda request: "" if 5 < len(server.requests) < 9 else good_reviewer(request))
    assert score(run_study(tmp_path, STUDY, connect(server), "broken"))["verdict"].isna().sum() > 0
    assert score(run_study(tmp_path, STUDY, connect(server), name))["correct"].all()


def test_stop_at_the_token_limit_is_cut_off(serve, connect):
    assert ask(connect(serve(lambda _: Reply("SHIP", "stop", 9))), request(max_tokens=9)).finish == "length"


@pytest.mark.parametrize("to_a_schema", ['"HOLD"', "Verdict: HOLD", None])
def test_a_verdict_is_asked_for_greedily_whatever_the_server_makes_of_a_schema(tmp_path, serve, connect, to_a_schema):
    def script(request):
        if request.constraint:
            return to_a_schema
        return "**HOLD**" if "nothing but the verdict" in request.messages[-1].content else "It locks.\n-- Reviewer"

    server = serve(script, refuses=lambda body: "response_format" in body and not to_a_schema)
    table = score(run_study(tmp_path, make_study(2, turns=[]), connect(server)))
    assert set(zip(table["verdict"], table["verdict_source"], strict=True)) == {("HOLD", "asked")}
    assert {body["temperature"] for body in server.bodies if "verdict:" in body["messages"][-1]["content"]} == {0}


def test_tiny_is_known_behind_a_server(tmp_path, serve, connect):
    settings = llama_server()
    settings["models"][0]["meta"]["n_params"] = TINY_PARAMETERS
    assert analyse(run_study(tmp_path, make_study(1), connect(serve(**settings)))).is_install_check
