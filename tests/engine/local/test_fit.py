"""Fitting real models' shapes to simulated machines. Every size is llama.cpp's own."""

from contextlib import ExitStack, closing

import pytest

from bench.random_model import plain, small_words, write_model
from lab.engine.local.costs import Costs
from lab.engine.local.device import GIB, find_device
from lab.engine.local.fit import TooLarge, choose, describe, lanes_now, on_cpu
from lab.engine.local.native.model import Model
from lab.engine.local.settings import Settings
from lab.engine.local.survey import preset_fit
from lab.errors import DeviceFailed, RunFailed
from lab.models.presets import PRESETS
from tests.random_models import REAL_SHAPES, header_of
from tests.workstations import card, mac, plug_in

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    return {name: header_of(tmp_path_factory.mktemp("headers"), name) for name in REAL_SHAPES}


@pytest.fixture
def on(headers, monkeypatch):
    """`on("30b", card(24))` is that model's costs, and the device."""
    with ExitStack() as opened:

        def machine(model, *cards, ram=64, gpu_memory=None):
            plug_in(monkeypatch, *cards, ram=ram)
            device, path = find_device(gpu_memory), headers.get(model, model)
            dry = opened.enter_context(Model(path, device.gpus, dry=True))
            return opened.enter_context(closing(Costs(path, dry, device.gpus))), device

        yield machine


@pytest.mark.parametrize("name", ["30b", "4b"])
def test_the_shapes_are_as_long_as_the_presets_downloads(headers, name):
    assert headers[name].stat().st_size == pytest.approx(PRESETS[name].download, rel=0.005)


def test_the_cache_costs_what_its_shape_says(on):
    costs, device = on("30b", card(24))
    settings = choose(costs, device).model_copy(update={"cells": 32768, "lanes": 1, "quantised": False})
    layers, keys_and_values, heads, head, half = 48, 2, 4, 128, 2
    beyond_weights = costs.total(settings).gpus[0] - costs.weights(settings).gpus[0]
    assert 0 < beyond_weights - 32768 * layers * keys_and_values * heads * head * half < 0.3 * GIB
    assert costs.weights(settings).total == pytest.approx(PRESETS["30b"].download, rel=0.005)


@pytest.mark.parametrize(("model", "gib"), [("30b", 24), ("30b", 12), ("4b", 12)])
def test_a_browser_window_changes_nothing(on, model, gib):
    costs, device = on(model, desktop := card(gib, used=1.5))
    first = choose(costs, device)
    desktop.free -= GIB
    assert choose(costs, find_device(None), [first]) == first != choose(costs, find_device(None))
    assert lanes_now(costs, find_device(None), first) == first.lanes


def test_with_less_still_a_run_goes_on_in_one_lane_and_then_waits_for_memory(on):
    costs, device = on("30b", desktop := card(24, used=1.5))
    first = choose(costs, device)
    desktop.free -= 3 * GIB
    assert choose(costs, find_device(None), [first]) == first
    assert (first.lanes, lanes_now(costs, find_device(None), first)) == (2, 1)
    desktop.free -= 2 * GIB
    with pytest.raises(DeviceFailed, match=r"need 1\.\d GiB more than Simulated card now has.*Close what"):
        lanes_now(costs, find_device(None), first)


def test_a_lower_cap_is_not_blamed_on_other_programs(on):
    costs, device = on("30b", card(24))
    with pytest.raises(RunFailed, match="--gpu-memory") as caught:
        lanes_now(costs, find_device(12), choose(costs, device))
    assert not isinstance(caught.value, DeviceFailed)


def test_settings_chosen_in_far_less_memory_are_not_kept(on):
    costs, device = on("4b", card(24))
    squeezed = choose(costs, find_device(6))
    assert sum(costs.total(squeezed).gpus) < 5 * GIB
    assert choose(costs, device, [squeezed]) == choose(costs, device) != squeezed


@pytest.mark.parametrize(
    ("model", "cards", "whole"),
    [
        ("30b", [(8, 0.7), (8, 0.3)], False),
        ("30b", [(12, 1.5), (12, 0.3)], True),
        ("30b", [(6, 1), (12, 0), (8, 0)], True),
        ("qwen3.5-9b", [(8, 2), (4, 0)], True),
        ("4b", [(12, 1), (2, 1)], True),
    ],
)
def test_each_of_several_cards_holds_its_own_share(on, model, cards, whole):
    costs, device = on(model, *(card(*each) for each in cards))
    settings = choose(costs, device)
    need = costs.total(settings).gpus
    assert all(takes <= max(gpu.free - GIB, 0) for takes, gpu in zip(need, device.gpus, strict=True))
    assert sum(need) > 0.85 * sum(device.budget.gpus)
    assert (on_cpu(costs, device, settings) == "") == whole
    assert Settings.model_validate(settings.model_dump()).split == settings.split != []


def test_left_to_llama_cpp_the_split_would_overfill_a_card(on):
    costs, device = on("30b", card(8, 0.7), card(8, 0.3))
    unsplit = choose(costs, device).model_copy(update={"split": []})
    assert costs.total(unsplit).gpus[1] > device.gpus[1].free


def test_experts_on_the_cpu_are_counted_in_ram_and_their_copies_on_the_card(on):
    costs, device = on("30b", card(12, used=1.2), ram=32)
    settings = choose(costs, device)
    whole = settings.model_copy(update={"cpu_experts": 0})
    staging = [costs.total(each).gpus[0] - costs.weights(each).gpus[0] for each in (settings, whole)]
    assert staging[0] > staging[1]
    assert costs.weights(settings).total == pytest.approx(costs.weights(whole).total, rel=0.001)
    assert 8 * GIB < costs.total(settings).host < 10 * GIB
    assert f"the experts of {settings.cpu_experts} layers" in describe(costs, device, settings)[1]


def test_too_little_ram_beside_a_card_is_refused(on):
    with pytest.raises(TooLarge, match=r"may use 6\.0 of this machine's 8 GiB of RAM"):
        choose(*on("30b", card(12), ram=8))


def test_a_dense_model_too_large_keeps_whole_layers_on_the_cpu(on):
    costs, device = on("4b", card(4, used=1))
    assert "whole layers" in describe(costs, device, choose(costs, device))[1]


def test_a_mac_keeps_its_ram_for_the_desktop(on):
    costs, device = on("4b", mac(32), ram=32)
    assert costs.total(choose(costs, device)).total < 7 * GIB
    assert costs.total(choose(costs, find_device(16))).total > 14 * GIB


@pytest.mark.parametrize("ram", [8, 16])
def test_on_a_laptops_cpu_the_cache_leaves_ram_for_the_desktop(on, ram):
    costs, device = on("4b", ram=ram)
    settings = choose(costs, device)
    assert costs.total(settings).host - costs.weights(settings).host <= ram * GIB / 4
    assert settings.slots == 64


@pytest.mark.parametrize("ram", [16, 24])
def test_a_mac_cannot_hold_more_by_moving_weights_to_the_cpu(on, ram):
    with pytest.raises(TooLarge, match="shared memory"):
        choose(*on("30b", mac(ram), ram=ram))


def test_layers_for_multi_token_prediction_push_none_onto_the_cpu(on):
    costs, device = on("qwen3.5-9b", card(24))
    settings = choose(costs, device)
    embedding = 248_320 * 4096 * 4.5 / 8
    assert costs.weights(settings).host == pytest.approx(embedding, rel=0.001)
    uncounted = settings.model_copy(update={"gpu_layers": 33})
    assert costs.weights(uncounted).host > 1.1 * embedding
    assert "1 whole layers" in describe(costs, device, uncounted)[1]


def test_a_hybrid_pays_for_each_slot(on):
    costs, device = on("qwen3.5-9b", card(24))
    wide = choose(costs, device)
    assert costs.total(wide.model_copy(update={"slots": 8})).total < costs.total(wide).total - GIB


@pytest.mark.parametrize("lacking", ["flash_attention", "per_sequence_attention"])
def test_without_per_sequence_attention_the_cache_is_small_and_16_bit(on, lacking):
    costs, device = on("4b", card(24, **{lacking: False}))
    settings = choose(costs, device)
    assert settings.all_kv_cells <= 20_480 and not settings.quantised
    assert "no per-sequence attention" in describe(costs, device, settings)[1]


def test_the_cache_is_8_bit_only_where_the_model_allows(on, tmp_path):
    assert on("4b", card(24))[0].can_quantise
    write_model(path := tmp_path / "odd-heads.gguf", plain(1, heads=(2, 2, 40)), small_words(), 24)
    assert not choose(*on(path, card(24))).quantised


@pytest.mark.parametrize("name", ["30b", "4b"])
@pytest.mark.parametrize("machine", ["cpu", "mac", "card", "two cards"])
def test_the_least_machine_that_a_preset_is_fetched_for_can_run_it(on, monkeypatch, name, machine):
    def cards(ram):
        small = [card(4 if name == "30b" else 2, used=0.5, per_sequence_attention=False) for _ in range(2)]
        return {"cpu": [], "mac": [mac(ram)], "card": small[:1], "two cards": small}[machine]

    def accepted(ram):
        plug_in(monkeypatch, *cards(ram), ram=ram)
        return preset_fit(PRESETS[name], find_device(None))

    least = next(filter(accepted, (tenths / 10 for tenths in range(10, 400))))
    choose(*on(name, *cards(least), ram=least))
    with pytest.raises(TooLarge):
        choose(*on(name, *cards(max(least - 3, 0.1)), ram=max(least - 3, 0.1)))
