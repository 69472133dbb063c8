"""Small models that really load and run on simulated GPUs."""

from contextlib import closing

import pytest

from lab.engine.local import device
from lab.engine.local import engine as local
from lab.engine.local.costs import Costs
from lab.engine.local.device import MIB, find_device
from lab.engine.local.native.model import Model
from lab.engine.local.settings import Settings
from lab.engine.types import Message, Request
from lab.errors import DeviceFailed
from tests.random_models import FAMILIES, engine_on, small_model
from tests.workstations import card, plug_in

pytestmark = pytest.mark.slow


def replies_of(engine):
    block = [lambda replies, n=n: {} if replies else {"a": Request((Message("user", "Hi"),), n, 12)} for n in range(3)]
    return engine.generate(block, lambda *_: None)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("moved", [{}, {"cpu_experts": 1}, {"gpu_layers": 2, "split": [1, 1]}])
def test_what_is_counted_is_what_each_card_then_gives(tmp_path, monkeypatch, family, moved):
    plug_in(monkeypatch, *(cards := [card(4), card(4)]))
    path, gpus = small_model(tmp_path, family), find_device(None).gpus
    with closing(engine_on(path, lanes=2, slots=8, **moved)) as engine, Model(path, gpus, dry=True) as dry:
        with closing(Costs(path, dry, gpus)) as costs:
            counted = costs.total(engine.settings).gpus
        assert all(counted)
        engine.start()
        assert [each.total - each.free for each in cards] == pytest.approx(counted, abs=MIB / 2)
        assert all(replies["a"].tokens for replies in replies_of(engine))
        assert all(each.total - each.free <= most for each, most in zip(cards, counted, strict=True))
    assert [each.total - each.free for each in cards] == [0, 0]


@pytest.fixture
def begun(tmp_path, monkeypatch):
    """A card, a run's identity and replies from it, the bytes that the run took, and an engine that resumes it."""
    plug_in(monkeypatch, desktop := card(4))
    with closing(engine_on(path := small_model(tmp_path), lanes=2, slots=8)) as first:
        replies, taken = replies_of(first), desktop.total - desktop.free
    with closing(engine_on(path)) as second:
        second.adopt(first.identity)
        yield desktop, first.identity, replies, taken, second


def test_a_resume_in_one_lane_has_the_same_identity_and_replies(begun):
    desktop, identity, replies, taken, engine = begun
    desktop.free = 256 * MIB + taken * 3 // 4
    assert "No reply changes" in engine.start()[1]
    assert (engine.lanes, engine.identity, replies_of(engine)) == (1, identity, replies)


def test_memory_taken_while_loading_costs_a_lane_and_not_the_run(begun, monkeypatch):
    desktop, _, replies, taken, engine = begun
    monkeypatch.setattr(local, "lanes_now", lambda *_: 2)
    desktop.free = taken * 3 // 4
    assert (replies_of(engine), engine.lanes) == (replies, 1)


def test_a_start_that_failed_for_memory_succeeds_once_it_is_free(begun):
    desktop, _, replies, _, engine = begun
    desktop.free = 0
    with pytest.raises(DeviceFailed, match="Other settings would give other replies"):
        engine.start()
    desktop.free = desktop.total
    assert (replies_of(engine), engine.lanes) == (replies, 2)


def test_after_the_device_fails_the_next_start_loads_afresh(begun, monkeypatch):
    _, _, replies, _, engine = begun
    engine.start()
    with pytest.raises(DeviceFailed):
        engine.generate([lambda _: (_ for _ in ()).throw(DeviceFailed("out of memory"))], lambda *_: None)
    made, real = [], local.Context
    monkeypatch.setattr(local, "Context", lambda *shape: made.append(shape) or real(*shape))
    engine.start()
    assert (len(made), replies_of(engine)) == (2, replies)


def test_settings_from_before_the_split_was_recorded_dump_as_they_did():
    stored = {"lanes": 2, "slots": 256, "cells": 50176, "batch": 1024, "quantised": True, "stride": 16}
    stored |= {"threads": 8, "gpu_layers": 49, "cpu_experts": 0}
    assert Settings.model_validate(stored).model_dump() == stored


@pytest.mark.parametrize(
    ("efficient", "allowed", "cores"),
    [("16-23\n", range(24), 8), ("16-21,22-23\n", range(20, 24), 4), (None, range(24), 16), (None, range(4), 2)],
)
def test_threads_go_to_fast_physical_cores(tmp_path, monkeypatch, efficient, allowed, cores):
    """Eight cores of two threads, and eight of one."""
    for cpu in range(24):
        (topology := tmp_path / f"devices/system/cpu/cpu{cpu}/topology").mkdir(parents=True)
        (topology / "thread_siblings_list").write_text(f"{cpu & ~1}-{cpu | 1}" if cpu < 16 else str(cpu))
    if efficient:
        (tmp_path / "devices/cpu_atom").mkdir()
        (tmp_path / "devices/cpu_atom/cpus").write_text(efficient)
    monkeypatch.setattr(device, "_SYSTEM", tmp_path)
    monkeypatch.setattr(device.platform, "system", lambda: "Linux")
    monkeypatch.setattr(device.psutil.Process, "cpu_affinity", lambda _: list(allowed), raising=False)
    assert device.fast_cores() == cores


@pytest.mark.parametrize("limit", ["max\n", "1073741824\n"])
def test_a_containers_limit_is_its_ram(tmp_path, monkeypatch, limit):
    (tmp_path / "fs/cgroup").mkdir(parents=True)
    (tmp_path / "fs/cgroup/memory.max").write_text(limit)
    monkeypatch.setattr(device, "_SYSTEM", tmp_path)
    assert device.total_ram() == (device.psutil.virtual_memory().total if limit == "max\n" else 1 << 30)
