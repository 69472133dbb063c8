"""What is known and refused before any weights are fetched, on simulated machines."""

import pytest

from bench.random_model import CHATML
from lab.common.files import cache_folder
from lab.engine.outlook import look_ahead
from lab.errors import BadInput, RunFailed
from lab.models import hub as real_hub
from lab.models.pull import pull
from tests.random_models import header_of, small_model
from tests.workstations import card, mac

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return header_of(tmp_path_factory.mktemp("headers"), "30b")


@pytest.fixture(params=["preset", "hub name", "path"])
def model(request, hub, large):
    """The 30b preset's shape, by each kind of name. The hub fails a test that asks it for the weights."""
    hub.repos["o/large"] = {"large-Q4_K_M.gguf": large}
    return {"preset": "30b", "hub name": "o/large", "path": str(large)}[request.param]


@pytest.mark.parametrize(("cards", "fit"), [([(24, 1.5)], "gpu"), ([(12, 1)], "partly"), ([], "cpu")])
def test_size_and_fit_are_known_with_nothing_written(model, hub, machine, large, cards, fit):
    machine(None, gpus=[card(*each) for each in cards], ram=32)
    outlook = look_ahead(model, None)
    assert (outlook.fit, "18.6 GB" in outlook.lines[0]) == (fit, True)
    assert outlook.to_fetch == (0 if model == str(large) else outlook.size)
    assert hub.bytes_sent < 10e6 and (model == "o/large" or not hub.requests)
    assert not real_hub.folder().exists() and not any(cache_folder().iterdir())


def test_a_model_too_large_is_refused_with_the_preset_that_fits(model, machine):
    machine(None, gpus=[mac(16)], ram=16)
    with pytest.raises(RunFailed, match=r"(?s)needs about 1[78]\.\d GiB.*10\.4 GiB.*--model 4b"):
        look_ahead(model, None)


def test_a_refusal_names_what_holds_the_card(hub, machine):
    machine(None, gpus=[card(24, used=23.5)])
    with pytest.raises(RunFailed, match=r"(?s)Other programs hold 23\.5 GiB.*No preset fits"):
        look_ahead("30b", None)


def test_pull_refuses_before_it_asks_the_hub(lab, hub, machine):
    machine(None, ram=16)
    result = lab("pull", "30b")
    assert (result.exit_code, hub.requests) == (1, [])
    assert "--model 4b" in result.stderr


@pytest.mark.parametrize(
    ("name", "free", "words"),
    [("30b", 10e9, r"needs 18\.8 GB.*has 10\.0 GB free.*--model 4b"), ("small", 4e9, "on the disk.*--model 4b")],
)
def test_a_download_and_its_conversion_must_fit_the_disk(hub, machine, name, free, words):
    machine(None)
    hub.disk_free = free
    with pytest.raises(RunFailed, match=f"(?s){words}"):
        look_ahead(name, None)


def test_the_key_outlasts_the_download_and_follows_the_device(hub, machine, tmp_path):
    machine(None, gpus=[card(24)])
    hub.repos["o/m"] = {"m.gguf": small_model(tmp_path).read_bytes()}
    before = look_ahead("o/m", None)
    pull("o/m")
    after = look_ahead("o/m", None)
    assert (after.key, after.size, after.to_fetch) == (before.key, before.to_fetch, 0)
    assert look_ahead("o/m", 12).key != before.key


def test_a_model_that_the_engine_would_refuse_is_not_fetched(hub, machine, tmp_path):
    machine(None)
    thinker = header_of(tmp_path, "4b", CHATML.replace("assistant\n", "assistant\n<think>"))
    hub.repos["o/m"] = {"thinker.gguf": thinker, "page.gguf": b"<html>"}
    with pytest.raises(BadInput, match="cannot stop thinking"):
        look_ahead("o/m:thinker.gguf", None)
    with pytest.raises(BadInput, match=r"o/m: page\.gguf is not a GGUF"):
        look_ahead("o/m:page.gguf", None)


def test_a_speed_is_given_only_where_something_supports_it(hub, machine, large, monkeypatch):
    monkeypatch.setattr("lab.engine.local.survey.multiply_adds_a_second", lambda: 1e10)
    machine(None)
    assert look_ahead(str(large), None).speed.prompt == pytest.approx(look_ahead("30b", None).speed.prompt, rel=0.1)
    machine(None, gpus=[card(24)])
    assert look_ahead("30b", None).speed.at_best
    assert look_ahead("30b", 12).speed is look_ahead("4b", None).speed is None


def test_this_cpu_can_be_timed(hub, machine):
    machine(None)
    speed = look_ahead("tiny", None).speed
    assert speed.prompt > speed.generated > 0
