"""Fitting to memory, with real costs from llama.cpp and a simulated card."""

from contextlib import closing

import pytest

from bench.random_model import plain, small_words, write_model
from lab.engine.local import engine as local
from lab.engine.local.costs import Costs
from lab.engine.local.fit import Device, choose, describe
from lab.engine.local.native.model import Model
from lab.engine.types import Message, Request, Sampling
from lab.errors import RunFailed
from tests.random_models import engine_on, small_model


@pytest.fixture
def costs_of(tmp_path):
    return lambda family: Costs(path := small_model(tmp_path, family), Model(path, dry=True), gpu=True)


def card(memory):
    return Device("a simulated card", True, int(memory), 1)


def test_the_cache_costs_what_its_shape_says(costs_of):
    costs = costs_of("plain")
    settings = choose(costs, card(1e9)).model_copy(update={"cells": 8192, "lanes": 1, "quantised": False})
    layers, keys_and_values, head, half = 2, 2, 32, 2
    assert costs.total(settings) - costs.weights(settings) == 8192 * layers * keys_and_values * head * half


def test_the_cache_is_8_bit_only_where_the_model_allows(tmp_path, costs_of):
    assert choose(costs_of("plain"), card(1e9)).quantised
    write_model(path := tmp_path / "odd-heads.gguf", plain(1, heads=(2, 2, 40)), small_words(), 24)
    assert not choose(Costs(path, Model(path, dry=True), gpu=True), card(1e9)).quantised


def test_a_hybrid_pays_for_each_slot(costs_of):
    costs = costs_of("delta-net-hybrid")
    wide = choose(costs, card(1e9))
    assert costs.total(wide.model_copy(update={"slots": 8})) < costs.total(wide)


def test_less_memory_gives_a_narrower_batch_that_fits(costs_of):
    costs = costs_of("plain")
    chosen = {memory: choose(costs, card(memory)) for memory in (1e9, 6e6, 2.5e6)}
    assert all(costs.total(settings) <= memory for memory, settings in chosen.items())
    large, middle, small = chosen.values()
    assert large.all_kv_cells > middle.all_kv_cells > small.all_kv_cells
    assert large.slots > small.slots


def test_settings_are_kept_while_they_fit(costs_of):
    costs = costs_of("plain")
    first = choose(costs, card(12e6))
    assert choose(costs, card(14e6), [first]) == first != choose(costs, card(14e6))
    squeezed = choose(costs, card(9e6), [first])
    assert squeezed != first
    assert choose(costs, card(12e6), [first, squeezed]) == first


@pytest.mark.parametrize(("family", "moved"), [("experts", "the experts of 1 layers"), ("plain", "1 whole layers")])
def test_a_model_too_large_goes_partly_to_the_cpu_and_says_what_that_costs(tmp_path, costs_of, family, moved):
    costs = costs_of(family)
    least = choose(costs, card(1e9)).model_copy(update={"cells": 8192, "slots": 8, "lanes": 1})
    device = card(costs.total(least) - 1)
    settings = choose(costs, device)
    assert costs.total(settings) <= device.memory
    assert moved in describe(costs, device, settings)[1]
    assert "times the time" in describe(costs, device, settings)[1]
    request = Request((Message("user", "Hello"),), 1, 5)
    with closing(engine_on(tmp_path / f"{family}.gguf", cpu_experts=settings.cpu_experts)) as engine:
        [replies] = engine.generate([lambda replies: {} if replies else {"a": request}], lambda *_: None)
    assert replies["a"].tokens == 5


def test_no_room_at_all_is_said_so(costs_of):
    with pytest.raises(RunFailed, match="too little for this model"):
        choose(costs_of("plain"), card(1000))


def test_a_resume_that_cannot_get_its_settings_stops_and_says_why(tmp_path, monkeypatch):
    path = small_model(tmp_path)

    def engine_with(memory):
        monkeypatch.setattr(local, "find_device", lambda _: card(memory))
        return closing(local.LocalEngine(path, "weights", Sampling()))

    with engine_with(12e6) as first, engine_with(6e6) as second:
        second.adopt(first.identity)
        assert second.identity == first.identity
        with pytest.raises(RunFailed, match="Other settings would give other replies"):
            second.start()
