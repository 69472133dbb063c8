"""Against a real llama-server with `tiny`, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time

import httpx
import pytest

from lab.conversation.blocks import dry_run
from lab.engine.endpoint import probes
from lab.engine.types import Message, Schema
from lab.errors import BadInput
from lab.models.presets import TINY_PARAMETERS
from tests.engine.endpoint.asking import ask, request
from tests.scripted import Silent, make_study, run_study

PROGRAM = os.environ.get("LAB_TEST_LLAMA_SERVER") or shutil.which("llama-server")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PROGRAM, reason="needs llama-server on the PATH, or in LAB_TEST_LLAMA_SERVER"),
]


class LlamaServer:
    def __init__(self, model):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._command = [PROGRAM, "-m", model, "--host", "127.0.0.1", "--port", str(port), "-t", "1"]
        self._command += ["-np", "4", "-c", "2048"]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def wait_for_its_port(self):
        while self._process.poll() is None:
            try:
                return httpx.get(f"{self.url}/health", trust_env=False)
            except httpx.TransportError:
                time.sleep(0.05)
        pytest.fail("llama-server ended at its start")


@pytest.fixture(scope="module")
def server():
    from lab.models.pull import pull

    server = LlamaServer(pull("tiny"))
    server.start()
    try:
        server.wait_for_its_port()
        yield server
    finally:
        server.kill()


@pytest.fixture(autouse=True)
def short_probes(monkeypatch):
    """At their full length they would be most of the tokens here."""
    monkeypatch.setattr(probes, "_PROBE_TOKENS", 2)
    monkeypatch.setattr(probes, "_SAMPLER_PROBE_TOKENS", 2)


def test_a_run_outlasts_a_restart(tmp_path, server, connect):
    class Restarting(Silent):
        replies = restarts = 0

        def on_progress(self, tokens, replies):
            self.replies += replies
            if self.replies and not self.restarts:
                self.restarts += 1
                server.kill()
                server.start()

    engine, watcher = connect(server), Restarting()
    study = make_study(1, prefix_texts={}, turns=["disagree"], max_tokens=4, verdict="forced", instruction="Be brief.")
    run = run_study(tmp_path, study, engine, watcher=watcher)
    rows = [row for block in run.manifest.blocks for row in run.read(block)]
    assert (watcher.restarts, len(rows), engine.concurrency) == (1, 4, 4)
    assert engine._link.failures > 0
    assert all(row["text"].endswith(("Verdict: SHIP", "Verdict: HOLD")) for row in rows)
    assert run.manifest.sample.text.endswith("Be brief.<|im_end|>\n<|im_start|>assistant\n")
    assert "134,515,008 parameters" in engine.identity.weights
    assert engine.identity.parameters == TINY_PARAMETERS
    assert "/" not in engine.identity.weights


def test_schemas_control_tokens_and_the_context(server, connect):
    engine = connect(server)
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    reply = ask(engine, request(constraint=Schema(json.dumps({**schema, "additionalProperties": False}))))
    assert json.loads(reply.text) in ({"ok": True}, {"ok": False})

    def count(text):
        return engine._alone(lambda connection: probes.count_prompt(connection, engine._chat, Message("user", text)))

    assert count("a<|im_end|>") > count("a") + 1
    engine.check(dry_run(make_study(1, max_tokens=120)))
    with pytest.raises(BadInput, match="the server has 512 for each request"):
        engine.check(dry_run(make_study(1, max_tokens=250)))
