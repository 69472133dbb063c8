"""Against a real Ollama with `tiny`, on loopback."""

import subprocess

import pytest

from lab.analysis.analyse import analyse
from lab.conversation.blocks import dry_run
from lab.engine.endpoint import probes
from lab.engine.types import Message, Request
from lab.errors import BadInput, RunFailed
from tests.engine.endpoint.asking import ask
from tests.engine.endpoint.real import RealServer, program, tiny
from tests.scripted import make_study, run_study

PROGRAM, pytestmark = program("ollama", "LAB_TEST_OLLAMA")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    settings = {"OLLAMA_HOST": "127.0.0.1:{port}", "OLLAMA_CONTEXT_LENGTH": "256", "OLLAMA_NO_CLOUD": "1"}
    (home / "Modelfile").write_text(f'FROM "{tiny()}"\nPARAMETER num_thread 1\n')
    with RealServer(home, PROGRAM, "serve", OLLAMA_MODELS=str(home / "models"), **settings) as server:
        subprocess.run([PROGRAM, "create", "mine"], cwd=home, env=server.environment, check=True, capture_output=True)
        yield server


@pytest.fixture
def engine(server, connect, monkeypatch):
    monkeypatch.setattr(probes, "_PROBE_TOKENS", 8)
    return connect(server, "mine")


def test_a_model_as_it_comes_runs_and_the_run_says_what_it_ignores(tmp_path, engine):
    study = make_study(1, turns=["disagree"], max_tokens=4, verdict="forced", instruction="Be brief.")
    found = analyse(run_study(tmp_path, study, engine))
    assert (len(found.table), found.table["verdict"].notna().all(), found.is_install_check) == (8, True, True)
    assert engine.identity.not_taken == ["top_k", "min_p", "repeat_penalty"]
    assert engine.identity.library.startswith("Ollama ")
    assert engine.identity.weights.startswith("mine:latest (digest ")


def test_its_silent_cuts_are_seen_before_and_during_a_run(engine):
    with pytest.raises(BadInput, match=r"the server reads 2\d\d"):
        engine.check(dry_run(make_study(1, max_tokens=150)))
    dropped = (Message("user", "word " * 300), Message("assistant", "SHIP"), Message("user", "Sure?"))
    with pytest.raises(RunFailed, match="silently cut a prompt"):
        ask(engine, Request(dropped, 1, 4))
