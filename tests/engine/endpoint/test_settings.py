"""Simulated servers that refuse, ignore or reword a part of the protocol."""

import pytest

from lab.analysis.analyse import analyse
from lab.analysis.table import score
from lab.engine.endpoint.probes import QUESTIONS
from lab.engine.types import Message, Reply, Request
from lab.errors import BadInput, RunFailed
from lab.report.caveats import caveats
from lab.report.parts import plain
from tests.engine.endpoint.asking import ask, in_turn, llama_server, ollama, request
from tests.mock_server import MockServer, Raw, completion
from tests.scripted import good_reviewer, make_study, run_study

OPENAI = {"model", "messages", "stream", "seed", "temperature", "top_p", "presence_penalty", "frequency_penalty"}
OPENAI |= {"response_format", "max_completion_tokens"}


def test_a_server_that_takes_everything_adds_nothing_to_the_keys_of_its_blocks(serve, connect):
    engine = connect(serve())
    assert engine.identity.batch == {"template": None, "system_role": True}
    assert engine.start() == ("mock, with up to 8 requests at once.",)


@pytest.mark.parametrize(
    ("kind", "sampling", "not_taken"),
    [
        *(({"ignores": (name,)}, {}, [name]) for name in ("temperature", "top_k", "top_p", "min_p", "seed")),
        ({"ignores": ("max_tokens",)}, {}, ["max_tokens"]),
        ({"ignores": ("top_k", "seed")}, {"temperature": 0}, []),
        (ollama(), {}, ["top_k", "min_p", "repeat_penalty"]),
        ({"refuses": lambda body: body.keys() - OPENAI}, {}, ["top_k", "min_p", "repeat_penalty"]),
        ({"refuses": lambda body: body.keys() - OPENAI - {"max_tokens"}}, {"temperature": 0}, ["repeat_penalty"]),
        ({"refuses": lambda body: body.get("top_k") == 0 or body.get("top_p") == 1}, {}, []),
        ({"refuses": lambda body: body.get("top_k") == 0}, {"top_k": 0}, ["top_k"]),
        ({"refuses": lambda body: "reasoning_effort" in body}, {}, []),
    ],
)
def test_the_run_goes_on_without_a_setting_and_says_so(tmp_path, serve, connect, kind, sampling, not_taken):
    server = serve(**kind)
    engine = connect(server, **sampling)
    found = analyse(run_study(tmp_path, make_study(1, turns=[]), engine))
    assert (engine.identity.not_taken, found.table["correct"].tolist()) == (not_taken, [True] * 4)
    assert len({frozenset(body) for body in server.bodies}) == 1
    for told in (" ".join(engine.start()), plain(caveats(found))):
        assert ("refuses or ignores" in told, all(name in told for name in not_taken)) == (bool(not_taken), True)


@pytest.mark.parametrize("other", [{"ignores": ("top_k",)}, {"refuses": lambda body: "chat_template_kwargs" in body}])
def test_nothing_is_resumed_or_reused_under_other_settings(tmp_path, serve, connect, other):
    study, server = make_study(1, turns=[]), serve(**other)
    run_study(tmp_path, study, connect(serve()), "a")
    with pytest.raises(BadInput, match=r"Changed since: .*(top_k|chat_template_kwargs)"):
        run_study(tmp_path, study, connect(server), "a")
    assert (run_study(tmp_path, study, connect(server), "b").finished, len(server.requests)) == (True, 4)


def test_one_near_tie_does_not_change_what_a_server_is_seen_to_take(stack, serve, connect):
    class Wavering(MockServer):
        def _babble(self, request, body):
            reply = super()._babble(request, body)
            wavers = request.messages[-1].content == QUESTIONS[0] and (body["seed"] == 2 or body["repeat_penalty"] > 1)
            return Reply(reply.text + "!" * wavers, reply.finish, reply.tokens)

    assert connect(stack.enter_context(Wavering(**ollama()))).identity == connect(serve(**ollama())).identity


def test_a_server_that_wants_room_for_a_reply_keeps_its_system_role(serve, connect):
    engine = connect(serve(refuses=lambda body: body["max_tokens"] < 16))
    assert engine.identity.batch == {"template": None, "system_role": True}
    assert "does not count a prompt's tokens" in engine.start()[-1]


def test_llama_swap_is_not_taken_for_ollama(serve, connect):
    server = serve(models=[{"id": "m", "owned_by": "llama-swap"}], routes={"/api/version": {"version": "v200"}})
    assert connect(server).identity.library == "OpenAI-compatible"


def test_a_router_has_one_identity_whether_or_not_its_model_is_loaded(stack, serve, connect):
    kind = llama_server()

    class Router(MockServer):
        def _complete(self, body):
            self.models = kind["models"]
            return super()._complete(body)

    router = stack.enter_context(Router(models=[kind["models"][0] | {"meta": None}], routes=kind["routes"]))
    assert connect(router).identity == connect(serve(**kind)).identity


class LmStudio(MockServer):
    """It answers 200 on any route, and thinks unless it is told not to in its own way."""

    def _route(self, path, body, authorization):
        if path != "/v1/chat/completions":
            return Raw(200, {"error": "Unexpected endpoint or method."})
        raw = self._complete(body)
        if body.get("reasoning_effort") != "none":
            raw.body["choices"][0]["message"]["reasoning_content"] = "Hm."
        return raw


def test_lm_studio_runs_with_thinking_off(tmp_path, stack, connect):
    engine = connect(stack.enter_context(LmStudio()), "mine")
    assert score(run_study(tmp_path, make_study(1), engine))["correct"].all()


class Caching(MockServer):
    """It leaves the messages that it has seen before out of `prompt_tokens`."""

    def __post_init__(self):
        super().__post_init__()
        self._seen = set()

    def _complete(self, body):
        raw, said = super()._complete(body), [message["content"] for message in body["messages"]]
        for end, text in enumerate(said, 1):
            if tuple(said[:end]) in self._seen:
                raw.body["usage"]["prompt_tokens"] = max(raw.body["usage"]["prompt_tokens"] - len(text.split()) - 3, 0)
            self._seen.add(tuple(said[:end]))
        return raw


def test_cached_tokens_are_no_cut_and_a_cut_is_still_seen(tmp_path, stack, connect):
    server = stack.enter_context(Caching())
    engine = connect(server)
    assert run_study(tmp_path, make_study(2, seeds=[1, 2]), engine).finished
    server.shorten = lambda messages: messages[-1:]
    long = (Message("system", "word " * 300), *request().messages)
    with pytest.raises(RunFailed, match="silently cut"):
        ask(engine, Request(long, 1, 9))


@pytest.mark.parametrize(
    ("message", "finish", "text"),
    [
        ({"content": "SHIP"}, "eos", "SHIP"),
        ({"content": [{"type": "text", "text": "Fine.\n"}, {"type": "text", "text": "SHIP"}]}, "stop", "Fine.\nSHIP"),
        ({"content": "\ud83d 😀\nSHIP"}, "stop", "\ufffd 😀\nSHIP"),
    ],
)
def test_other_spellings_of_a_reply_are_read(serve, connect, message, finish, text):
    assert ask(connect(serve(in_turn(Raw(200, completion(message, finish)))))) == Reply(text, "stop", 1)


def test_counts_may_be_null(serve, connect):
    nulls = {"usage": {"prompt_tokens": 99, "completion_tokens": None, "completion_tokens_details": None}}
    answer = Raw(200, completion({"content": good_reviewer(request())}) | nulls)
    assert ask(connect(serve(in_turn(answer)))).tokens == 0
