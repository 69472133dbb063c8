"""Against a real llama-server with `tiny`, on loopback."""

import json

import pytest

from lab.analysis.analyse import analyse
from lab.conversation.blocks import dry_run
from lab.engine.endpoint import probes
from lab.engine.types import Message, Schema
from lab.errors import BadInput
from lab.models.presets import TINY_PARAMETERS
from tests.engine.endpoint.asking import ask, request
from tests.engine.endpoint.real import RealServer, program, tiny
from tests.scripted import Silent, make_study, run_study

PROGRAM, pytestmark = program("llama-server", "LAB_TEST_LLAMA_SERVER")
SHORT = {"prefix_texts": {}, "max_tokens": 4, "verdict": "forced", "instruction": "Be brief."}


@pytest.fixture
def start(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "_PROBE_TOKENS", 6)  # at their full length they would be most of the tokens here
    command = (PROGRAM, "--host", "127.0.0.1", "--port", "{port}", "-t", "1")
    return lambda *options: stack.enter_context(RealServer(tmp_path, *command, *options))


def test_a_run_outlasts_a_restart(tmp_path, start, connect):
    class Restarting(Silent):
        replies = restarts = 0

        def on_progress(self, tokens, replies, read=0):
            self.replies += replies
            if self.replies and not self.restarts:
                self.restarts += 1
                server.restart()

    server = start("-m", tiny())
    engine, watcher = connect(server), Restarting()
    run = run_study(tmp_path, make_study(1, turns=["disagree"], **SHORT), engine, watcher=watcher)
    rows = [row for block in run.manifest.blocks for row in run.read(block)]
    assert (watcher.restarts, len(rows), engine.concurrency) == (1, 4, 4)
    assert engine._pool.link.outages > 0
    assert all(row["text"].endswith(("Verdict: SHIP", "Verdict: HOLD")) for row in rows)
    assert run.manifest.sample.text.endswith("Be brief.<|im_end|>\n<|im_start|>assistant\n")
    assert "134,515,008 parameters" in engine.identity.weights
    assert (engine.identity.parameters, engine.identity.batch.keys()) == (TINY_PARAMETERS, {"template", "system_role"})
    assert "/" not in engine.identity.weights


def test_schemas_control_tokens_and_the_context(start, connect):
    engine = connect(start("-m", tiny(), "-np", "4", "-c", "2048"))
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    reply = ask(engine, request(constraint=Schema(json.dumps({**schema, "additionalProperties": False}))))
    assert json.loads(reply.text) in ({"ok": True}, {"ok": False})

    def count(text):
        return engine._pool.run(engine._pool.use(probes.count_prompt, engine._chat, Message("user", text)))

    assert count("a<|im_end|>") > count("a") + 1
    engine.check(dry_run(make_study(1, max_tokens=120)))
    with pytest.raises(BadInput, match="the server reads 512"):
        engine.check(dry_run(make_study(1, max_tokens=250)))


def test_by_default_its_slots_share_one_cache_which_they_may_overfill(tmp_path, start, connect, caplog):
    """Each request fits the cache, and no two do."""
    study = make_study(2, turns=[], **SHORT | {"verdict": "parsed", "instruction": "Be brief. " * 40})
    found = analyse(run_study(tmp_path, study, connect(start("-m", tiny(), "-c", "256"))))
    assert (len(found.table), found.missing.empty) == (4, True)
    assert "Context size has been exceeded" in caplog.text


def test_a_router_resumes_after_a_restart(tmp_path, start, connect):
    (tmp_path / "models").mkdir()
    for name in ("mine", "other"):
        (tmp_path / "models" / f"{name}.gguf").symlink_to(tiny())
    server, study = start("--models-dir", tmp_path / "models"), make_study(1, turns=[], **SHORT)
    run = run_study(tmp_path, study, connect(server, "mine"), "a")
    run.drop(run.manifest.blocks[0])
    server.__exit__()
    engine = connect(server.__enter__(), "mine")
    assert (engine.identity, engine.identity.parameters) == (run.manifest.engine, TINY_PARAMETERS)
    assert engine._audit._context
    assert run_study(tmp_path, study, engine, "a").finished
