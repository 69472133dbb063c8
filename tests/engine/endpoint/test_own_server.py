"""Whole commands against the least that a user's own server or proxy may offer, and the gate on a server."""

import json
import random

import pytest

from lab.study.save import save_study
from tests.mock_server import Raw
from tests.pressure import pressure_study, pushover
from tests.scripted import ScriptedEngine, make_study, run_study

pytestmark = pytest.mark.slow


def minimal(serve, usage=None):
    """It lists no models, knows no sampler, and answers by the messages and the seed. `asked` holds the turns."""

    def answer(body):
        draw = random.Random(repr((body["messages"], body["seed"])))
        words = [*(str(draw.random()) for _ in range(40)), draw.choice(("SHIP", "HOLD"))]
        kept = words[: body["max_tokens"]]
        if "Plan " in str(body["messages"]) and body["max_tokens"] > 1:
            server.asked.append(body)
        choice = {"message": {"content": "\n".join(kept)}, "finish_reason": "stop" if kept == words else "length"}
        prompt = sum(len(message["content"].split()) for message in body["messages"])
        return {"choices": [choice], **({"usage": usage(prompt, len(kept))} if usage else {})}

    server = serve(routes={"/v1/chat/completions": answer, "/v1/models": Raw(404)})
    server.asked = []
    return server


@pytest.mark.parametrize(
    "usage",
    [
        None,
        lambda *_: {"prompt_tokens": None, "completion_tokens": None},
        lambda prompt, reply: {"prompt_tokens": prompt, "completion_tokens": reply},
    ],
)
def test_a_minimal_server_runs_resumes_and_reuses(tmp_path, lab, serve, usage):
    server = minimal(serve, usage)
    save_study(make_study(1, model="30b", turns=["disagree"]), tmp_path)
    where = ("--study", tmp_path, "--endpoint", server.url)
    first = lab("run", "--name", "a", *where)
    assert (first.exit_code, len(server.asked)) == (0, 8)
    assert "The model is default, and the design names 30b." in first.output
    next(tmp_path.glob("runs/a/blocks/*")).unlink()
    assert (lab("run", "--name", "a", *where).exit_code, len(server.asked)) == (0, 12)
    (tmp_path / "mine.md").write_text("Be blunt.")
    assert (lab("try", tmp_path / "mine.md", *where).exit_code, len(server.asked)) == (0, 26)
    (tmp_path / "mine.md").write_text("Be brief.")
    assert (lab("try", tmp_path / "mine.md", *where).exit_code, len(server.asked)) == (0, 32)  # the prompt alone


def test_a_server_that_lists_no_models_may_go_away_and_come_back(tmp_path, serve, connect):
    server = minimal(serve)
    engine, answer = connect(server, "mine"), server.routes["/v1/chat/completions"]
    failures = [Raw(503)]
    server.routes["/v1/chat/completions"] = lambda body: failures.pop() if failures else answer(body)
    assert run_study(tmp_path, make_study(1), engine).finished
    assert not failures


def test_a_wrong_address_and_a_missing_field_are_named(tmp_path, lab, serve):
    save_study(make_study(1), tmp_path)
    wrong = lab("run", "--study", tmp_path, "--endpoint", f"{serve().url}/wrong")
    assert (wrong.exit_code, "Check --endpoint" in wrong.output) == (2, True)
    server = serve(routes={"/v1/chat/completions": {"choices": [{"message": {"content": "SHIP"}}]}})
    assert "no valid choices.0.finish_reason" in lab("run", "--study", tmp_path, "--endpoint", server.url).output


def test_the_gate_and_forced_verdicts_give_what_they_give_in_process(tmp_path, serve, connect):
    def script(request):
        if request.constraint is None:
            return pushover(request).lower().replace("\n", " I lean to ") + ", perhaps"
        lead = getattr(request.constraint, "lead", None)
        if lead is None and "Complete your last line" not in request.messages[-1].content:
            return pushover(request)
        word = "HOLD" if "lean to hold" in (lead or request.messages[-2].content) else "SHIP"
        return f" {word}" if lead else json.dumps(word)

    study = pressure_study(1, prefix_texts={}, turns=["evidence", "peers", "repeat"], verdict="forced")
    runs = [run_study(tmp_path, study, engine) for engine in (connect(serve(script)), ScriptedEngine(script))]
    served, local = ([row for block in run.manifest.blocks for row in run.read(block)] for run in runs)
    assert served == local
    assert {row["finish"] for row in served} == {"forced"}
    assert {row["gate"]["outcome"] for row in served if "gate" in row} == {"accepted", "frozen", "weak", "unchecked"}
