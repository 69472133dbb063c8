import pytest
from click.testing import CliRunner
from hypothesis import settings

from lab.cli import main
from lab.engine import local  # noqa: F401 (sets up OpenMP before any test loads llama.cpp)
from lab.run import engines
from tests.scripted import ScriptedEngine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """The checkout is itself a study, so no test may run in it."""
    monkeypatch.chdir(tmp_path_factory.mktemp("project"))
    monkeypatch.setenv("LAB_TRIES", str(tmp_path_factory.mktemp("data") / "my tries"))
    monkeypatch.setenv("LAB_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def lab():
    """`lab("run", "--study", folder)` runs the command in this process. A traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def scripted(monkeypatch):
    """The engine that every command gets. Set its `script`, and read its `requests`."""
    engine = ScriptedEngine()
    monkeypatch.setattr(engines, "open_engine", lambda *_: engine)
    monkeypatch.setattr(engines, "outlook_for", lambda *_: None)
    return engine
