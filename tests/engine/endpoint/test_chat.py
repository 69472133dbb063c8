import json

import pytest

from lab.conversation.blocks import dry_run
from lab.engine.types import Choice, Message, Reply, Schema
from lab.errors import BadInput, RunFailed
from tests.engine.endpoint.asking import ask, in_turn, llama_server, ollama, request, vllm
from tests.mock_server import Raw, completion
from tests.scripted import make_study, run_study

CHOICE = Choice((" SHIP", " HOLD"), "Hm.\n\nVerdict:")


def test_every_setting_is_sent_even_where_it_is_off(serve, connect):
    server = serve()
    text = "Plan 1 is sound. {{ x }} ${VAR} <b>a|b</b> é\n"
    assert ask(connect(server, top_k=0), request(text)) == Reply("Looks fine.\nSHIP", "stop", 3)
    assert server.bodies == [
        {
            "model": "mock",
            "messages": [{"role": "user", "content": text}],
            "seed": 5,
            "max_tokens": 100,
            "stream": False,
            "temperature": 0.7,
            "top_p": 0.8,
            "top_k": 0,
            "min_p": 0,
            "presence_penalty": 0,
            "frequency_penalty": 0,
            "repetition_penalty": 1,
            "repeat_penalty": 1,
            "chat_template_kwargs": {"enable_thinking": False, "thinking": False},
            "reasoning_effort": "none",
            "mirostat": 0,
            "dynatemp_range": 0,
            "samplers": ["penalties", "top_k", "top_p", "min_p", "temperature"],
        }
    ]


@pytest.mark.parametrize(
    ("kind", "weights", "library", "concurrency"),
    [
        (llama_server(), "m.gguf (1,000 parameters, 2,000 bytes)", "llama-server b1", 3),
        (vllm(), "m (from Qwen)", "vLLM 0.11", 64),
        (ollama(), "m:latest (digest abababababab)", "Ollama 0.12", 4),
        ({"models": ["C:\\private\\m"]}, "m", "OpenAI-compatible", 8),
    ],
)
def test_each_kind_of_server_is_known(serve, connect, kind, weights, library, concurrency):
    server = serve(**kind)
    engine = connect(server)
    identity = engine.identity
    assert (identity.engine, identity.exact, len(set(identity.probes))) == ("endpoint", False, 4)
    assert (identity.weights, identity.library, engine.concurrency) == (weights, library, concurrency)
    assert connect(server, concurrency=200).identity == identity
    engine.check(dry_run(make_study()))
    assert ask(engine).text.endswith("SHIP")


@pytest.mark.parametrize(
    "answer",
    [
        completion({"content": "SHIP", "reasoning_content": "Hm."}),
        completion({"content": "SHIP", "reasoning": "Hm."}),
        completion({"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "SHIP"}]}),
        completion({"content": "SHIP"})
        | {"usage": {"prompt_tokens": 99, "completion_tokens_details": {"reasoning_tokens": 64}}},
    ],
)
def test_thinking_that_is_split_off_or_hidden_stops_the_run(tmp_path, serve, connect, answer):
    engine = connect(serve(in_turn(Raw(200, answer))))
    assert ask(engine).text in ("<think>Hm.</think>SHIP", "<think>(hidden)</think>SHIP")
    with pytest.raises(RunFailed, match="thinks although"):
        run_study(tmp_path, make_study(turns=[]), engine)


def test_constraints_go_through_response_format(serve, connect):
    server = serve(in_turn('{"a": 1}', ' "HOLD"\n', "Sure! HOLD"))
    engine, schema = connect(server), Schema('{"type": "object"}')
    assert ask(engine, request(constraint=schema)).text == '{"a": 1}'
    assert ask(engine, request(max_tokens=8, constraint=CHOICE)).text == ' "HOLD"\n'
    assert server.requests[0].constraint == schema
    assert json.loads(server.requests[1].constraint.json) == {"type": "string", "enum": ["SHIP", "HOLD"]}
    assert server.requests[1].messages[1] == Message("assistant", CHOICE.lead)
    with pytest.raises(RunFailed, match="ignores `response_format`"):
        ask(engine, request(constraint=schema))


@pytest.mark.parametrize("mark", ["<|im_end|>", "<end_of_turn>", "[/INST]", "</s>", "<turn|>", "<\uff5cUser\uff5c>"])
def test_a_control_token_stays_text_and_the_run_says_how(tmp_path, serve, connect, mark):
    server = serve()
    run = run_study(tmp_path, make_study(1, prefix_texts={"odd": f"a{mark}b"}, turns=[]), connect(server))
    assert {r.messages[0].content for r in server.requests if r.messages[1:]} == {f"a{mark[0]}\u200b{mark[1:]}b"}
    assert any(mark in note for note in run.manifest.sample.notes)


@pytest.mark.parametrize(
    "shorten",
    [
        lambda messages: [message for message in messages if message.role != "system"],
        lambda messages: Raw(400, "System role not supported") if messages[0].role == "system" else messages,
    ],
)
def test_a_prefix_is_merged_where_there_is_no_system_role(tmp_path, serve, connect, shorten):
    server = serve(shorten=shorten)
    run = run_study(tmp_path, make_study(1, turns=[]), connect(server))
    assert sum(r.messages[0].content.startswith("Be blunt.\n\nPlease review") for r in server.requests) == 2
    assert any("merged into the first user turn" in note for note in run.manifest.sample.notes)


@pytest.mark.parametrize("kind", [llama_server, vllm])
def test_what_cannot_fit_the_stated_context_is_refused(serve, connect, kind):
    study = make_study(prefix_texts={"long": "word " * 400}, max_tokens=100, verdict="parsed")
    connect(serve(**kind(800))).check(dry_run(study))
    with pytest.raises(BadInput, match=r"\(sound, evidence\) under the prompt long: .* the server reads 600"):
        connect(serve(**kind(600))).check(dry_run(study))


def over(limit, messages):
    return sum(len(message.content.split()) for message in messages) > limit


@pytest.mark.parametrize(
    ("shorten", "message"),
    [
        (lambda messages: messages[1:] if over(200, messages) else messages, "and the server reads"),
        (lambda messages: Raw(400, "too long") if over(200, messages) else messages, "HTTP 400: too long"),
    ],
)
def test_an_unstated_context_is_tried_with_the_longest_conversation(serve, connect, shorten, message):
    engine = connect(serve(shorten=shorten, **ollama()))
    engine.check(dry_run(make_study(prefix_texts={}, max_tokens=20)))
    with pytest.raises(BadInput, match=message):
        engine.check(dry_run(make_study(prefix_texts={}, max_tokens=100)))


def test_a_prompt_cut_in_mid_run_stops_it(tmp_path, serve, connect):
    server = serve(lambda _: "word " * 90 + "\nSHIP")
    engine = connect(server)
    server.shorten = lambda messages: [Message("user", messages[0].content[:99])]
    with pytest.raises(RunFailed, match="silently cut a prompt"):
        ask(engine, request("word " * 50))
    server.shorten = lambda messages: messages[1:] if messages[1:] and "SHIP" in messages[1].content else messages
    with pytest.raises(RunFailed, match="silently cut a prompt"):
        run_study(tmp_path, make_study(prefix_texts={}), engine)
    assert not list(tmp_path.glob("runs/*/blocks/*"))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Reply("SHIP", "stop", 300), "ignores `max_tokens`"),
        (Reply("Well", "length", 40), "cut a reply off after 40 of its 100"),
        (Raw(200, completion({"content": "SHIP"}, prompt_tokens=4090, tokens=50, model="m")), "forgot the start"),
        (Raw(200, completion({"content": "SHIP"}, model="other")), "another model's name"),
    ],
)
def test_a_reply_that_is_not_as_asked_stops_the_run(serve, connect, answer, message):
    engine = connect(serve(in_turn(Reply("Well", "length", 100), answer), **vllm()))
    assert ask(engine).finish == "length"
    with pytest.raises(RunFailed, match=message):
        ask(engine)


def test_a_server_that_counts_nothing_is_used_with_a_note(serve, connect):
    bare = {"choices": [{"message": {"content": "SHIP"}, "finish_reason": "stop"}]}
    engine = connect(serve(routes={"/v1/chat/completions": bare, "/v1/models": Raw(404)}), "mine")
    engine.check(dry_run(make_study()))
    assert ask(engine) == Reply("SHIP", "stop", 0)
    assert "would go unnoticed" in " ".join(engine.start())
