"""What is said before the download, and `--dry-run`."""

import math
import os
from pathlib import Path

import pytest

import lab as api
from lab.engine.outlook import Outlook, Speed
from lab.errors import RunFailed
from lab.run import engines
from lab.run.timing import meter
from lab.study.save import save_study
from tests.mock_server import MockServer
from tests.scripted import make_study
from tests.tryout.prompted import PROMPT, prompted, study_in, write


@pytest.fixture
def machine(scripted, monkeypatch):
    """Its prior is `speed`, and each reply takes a simulated second."""
    scripted.speed = Speed(math.inf, 100, "a guess")
    facts = (10**9, 10**9, 10**11, scripted.identity.device, "gpu", ("It is 1 GB, and fits.",), "key")
    monkeypatch.setattr(engines, "outlook_for", lambda *_: Outlook(*facts, find_speed=lambda: scripted.speed))
    monkeypatch.setattr(meter, "monotonic", lambda: float(len(scripted.requests)))
    return scripted


def everything():
    folders = Path(), Path(os.environ["LAB_TRIES"]).parent, Path(os.environ["LAB_CACHE"])
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "words",
    [["run"], ["try", "p.md", "--quick"], ["try", "p.md", "--study", ".", "--ablate", "--hours", 1, "--out", "out"]],
)
def test_a_dry_run_opens_no_model_and_writes_nothing(lab, machine, monkeypatch, words):
    save_study(make_study(12), Path())
    write(Path("p.md"), PROMPT)
    monkeypatch.setattr(engines, "open_engine", None)
    before, result = everything(), lab(*words, "--dry-run", "--strict")
    assert (result.exit_code, everything()) == (0, before)
    assert "It is 1 GB, and fits." in result.output
    assert "after the download. That is a rough figure, from a guess, and reviews of 300 tokens." in result.output
    assert (lab(*words, "--dry-run", "--nonsense").exit_code, everything()) == (2, before)


@pytest.mark.parametrize("words", [["run"], ["try", "p.md", "--study", "."]])
def test_it_is_all_said_before_the_model_is_fetched(lab, machine, monkeypatch, words):
    def fetch(*_):
        raise RunFailed("Fetching.")

    save_study(make_study(), Path())
    write(Path("p.md"), PROMPT)
    monkeypatch.setattr(engines, "open_engine", fetch)
    said = lab(*words).output
    assert said.index("It is 1 GB") < said.index("will take about") < said.index("Fetching.")


def test_a_measured_speed_replaces_the_prior_and_stored_replies_cost_nothing(machine):
    save_study(make_study(12), Path())
    rough = api.forecast_study()
    assert (rough.replies, rough.seconds, rough.measured) == (240, pytest.approx(240 * 300 / 100), False)
    api.run_study()
    assert (api.forecast_study().replies, api.forecast_study().seconds) == (0, 0)
    assert api.forecast_study(fresh=True).seconds == pytest.approx(240, rel=0.05)
    save_study(make_study(12, prefix_texts={"kind": "Be kind."}), Path())
    edited = api.forecast_study()
    assert (edited.replies, edited.stored, edited.seconds) == (120, 120, pytest.approx(120, rel=0.05))
    assert (edited.measured, "measured on this device" in str(edited)) == (True, True)


@pytest.mark.slow
def test_an_edited_try_is_foretold_to_the_reply(machine):
    machine.script, root = prompted(), study_in(Path("s"), 10)
    api.try_prompt(path := write(Path("p.md"), PROMPT), study=root)
    write(path, f"{PROMPT}Thanks.")
    machine.requests.clear()
    foretold = api.forecast_try(path, study=root)
    api.try_prompt(path, study=root)
    assert foretold.replies == len(machine.requests) == 40


def test_a_speed_from_a_faster_card_gives_a_least_time_and_none_gives_no_time(machine):
    save_study(make_study(12), Path())
    machine.speed = Speed(math.inf, 100, "a faster card", at_best=True)
    assert "will take at least 12 minutes" in str(api.forecast_study())
    machine.speed = None
    assert api.forecast_study().seconds is None


@pytest.mark.slow
def test_a_server_is_asked_for_no_reply():
    save_study(make_study(), Path())
    with MockServer() as server:
        found = api.forecast_study(endpoint=server.url)
        assert (found.size, found.seconds, found.replies, server.bodies) == (None, None, 80, [])
