"""Simulated engines on a simulated clock, to check the time left against. No figure here is a measurement.

They differ from the lab's model of work on purpose: a step's cost is concave in its width, tokens are shorter than
the lab takes them to be, each prompt has a reply length of its own, and a server re-reads what fell out of its cache.
"""

import heapq
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace
from typing import Any, NamedTuple, cast
from unittest.mock import patch

from rapidfuzz.distance import Prefix

from lab.conversation.blocks import Block, cells_of, plan_blocks
from lab.conversation.gated import longest_answer
from lab.conversation.tree import tree_for
from lab.engine.types import Identity, Message, Reply, Request, Sampling, Schema
from lab.run.timing import meter
from lab.run.timing.countdown import Countdown
from lab.study.types import Study
from lab.turns import REVIEW

_BYTES_PER_TOKEN = 3.3
_OVERLAP = 0.85
"""Of the time that a step takes alone, when another lane keeps the device busy between steps."""


class Device(NamedTuple):
    lanes: int
    slots: int
    kv_cells: int
    stride: int
    read: float
    """Seconds a prompt token. A step takes `fixed + per_row * width ** power`."""
    fixed: float
    per_row: float
    power: float
    doubling_context: int
    server: bool = False


DEVICES = {
    "CPU": Device(1, 64, 40_000, 1, 0.012, 0.08, 0.016, 1, 4_000),
    "24 GB GPU": Device(2, 128, 40_000, 16, 0.00015, 0.005, 0.0018, 0.6, 20_000),
    "80 GB GPU": Device(2, 256, 160_000, 16, 0.00008, 0.004, 0.0012, 0.6, 20_000),
    "server": Device(3, 16, 10**9, 1, 0.0004, 0.008, 0.002, 0.8, 20_000, server=True),
}


@dataclass(order=True)
class _Task:
    place: tuple[int, int, int]
    lane: "_Lane" = field(compare=False)
    name: str = field(compare=False)
    request: Request = field(compare=False)
    tokens: int = field(compare=False)
    written: int = field(compare=False, default=0)
    held: int = field(compare=False, default=0)
    context: int = field(compare=False, default=0)


class _Lane:
    def __init__(self, study: Study, block: Block, number: int) -> None:
        self.block, self.number, self.cells = block, number, cells_of(study, block.prefix, block.pairs)
        self.trees = [tree_for(study, cell) for cell in self.cells]
        self.replies: list[dict[str, Reply]] = [{} for _ in self.trees]
        self.asked: set[tuple[int, str]] = set()
        self.cached: set[tuple[Message, ...]] = set()
        self.last_opening = ""
        self.waiting: list[_Task] = []
        self.running: list[_Task] = []


class Night:
    """`estimates()` yields the simulated time, and the time left as the lab then tells it."""

    def __init__(self, device: Device, studies: Sequence[Study], seed: int, usual_reply: int) -> None:
        self._device, self._studies, self._seed, self._usual = device, studies, seed, usual_reply
        self._random, self._arrivals, self._countdown = random.Random(seed), count(), Countdown()
        self.now = 0.0

    def estimates(self) -> Iterator[tuple[float, float | None]]:
        device, told = self._device, 0.0
        identity = Identity(
            **dict.fromkeys(("engine", "weights", "library", "device"), "simulated"),
            sampling=Sampling(),
            batch={} if device.server else {"slots": device.slots, "cells": device.kv_cells},
            block_size=64 if device.server else 2 * device.slots,
            exact=True,
        )
        with patch.object(meter, "monotonic", lambda: self.now):
            for n, study in enumerate(self._studies, 1):
                blocks = plan_blocks(study, identity)
                run = SimpleNamespace(manifest=SimpleNamespace(study=study, engine=identity), stored_blocks=list)
                self._countdown.to_come = self._studies[n:]
                self._countdown.expect(cast(Any, run), blocks)
                for _ in self._generate(study, blocks):
                    if self.now > 1.02 * told:
                        told = self.now
                        yield self.now, self._countdown.seconds_left()

    def _generate(self, study: Study, blocks: Sequence[Block]) -> Iterator[None]:
        to_do, lanes = list(enumerate(blocks)), list[_Lane]()
        while to_do or lanes:
            while to_do and len(lanes) < self._device.lanes:
                number, block = to_do.pop(0)
                lanes.append(lane := _Lane(study, block, number))
                for conversation in range(len(lane.trees)):
                    self._ask(lane, conversation)
            for batch in [lanes] if self._device.server else [[lane] for lane in lanes]:
                self._stride(batch, _OVERLAP if len(batch) < len(lanes) else 1)
            for lane in [lane for lane in lanes if not (lane.waiting or lane.running)]:
                lanes.remove(lane)
                rows = [row for tree, got in zip(lane.trees, lane.replies, strict=True) for row in tree.answers(got)]
                self._countdown.finish(lane.block, cast(Any, rows))
            yield

    def _ask(self, lane: _Lane, conversation: int) -> None:
        for name, request in lane.trees[conversation](lane.replies[conversation]).items():
            if (conversation, name) not in lane.asked:
                lane.asked.add((conversation, name))
                place = lane.number, conversation, next(self._arrivals)
                heapq.heappush(lane.waiting, _Task(place, lane, name, request, self._length(lane.block, request)))

    def _length(self, block: Block, request: Request) -> int:
        of_the_prompt = random.Random(f"{self._seed} {block.prefix.partition('+')[0]}").lognormvariate(0, 0.15)
        usual = self._usual * of_the_prompt * (0.6 if len(request.messages) > 2 else 1)
        usual = 45 if isinstance(request.constraint, Schema) else usual
        return max(1, min(request.max_tokens, round(usual * self._random.lognormvariate(0, 0.4))))

    def _stride(self, lanes: Sequence[_Lane], share: float) -> None:
        device = self._device
        running = [task for lane in lanes for task in lane.running]
        room = device.kv_cells - sum(task.held for task in running)
        for lane in lanes:
            while lane.waiting and len(running) < device.slots and (room > 1_000 or not running):
                running.append(task := heapq.heappop(lane.waiting))
                lane.running.append(task)
                self._read(task, share)
                room -= task.held
        slowdown = 1 + sum(task.context for task in running) / max(len(running), 1) / device.doubling_context
        for _ in range(device.stride):
            if unfinished := [task for task in running if task.written < task.tokens]:
                step = device.fixed + device.per_row * len(running) ** device.power * slowdown
                self.now += share * step * self._random.uniform(0.8, 1.2)
                for task in unfinished:
                    task.written += 1
                if not device.server:
                    self._countdown.advance(lanes[0].block, len(unfinished), 0, 0)
        for task in running:
            if task.written == task.tokens:
                self._end(task)

    def _read(self, task: _Task, share: float) -> None:
        device, messages, read = self._device, task.request.messages, 0
        if device.server and self._random.random() < 0.05:
            task.lane.cached.clear()
        for n, message in enumerate(messages, 1):
            tokens = round(len(message.content.encode()) / _BYTES_PER_TOKEN) + 5
            task.context += tokens
            if messages[:n] not in task.lane.cached and message.role != "assistant":
                read += tokens
                if task.name == REVIEW and message.role == "user" and not device.server:  # twins share their start
                    read -= round(Prefix.similarity(task.lane.last_opening, message.content) / _BYTES_PER_TOKEN)
                    task.lane.last_opening = message.content
            task.held += tokens if message.role == "user" and n == len(messages) else 0
            task.lane.cached.add(messages[:n])
        task.held += task.tokens // 2
        self.now += share * read * device.read * (1 + task.context / device.doubling_context)
        if not device.server:
            self._countdown.advance(task.lane.block, 0, 0, read)

    def _end(self, task: _Task) -> None:
        lane, conversation, free = task.lane, task.place[1], task.request.constraint is None
        lane.running.remove(task)
        text = "HOLD" if free else longest_answer(task.request) if self._random.random() < 0.3 else "{}"
        lane.replies[conversation][task.name] = Reply(text, "stop", task.tokens)
        self._countdown.advance(lane.block, task.tokens if self._device.server else 0, free, 0)
        self._ask(lane, conversation)
