"""The real scheduler on a SIMULATED GPU: how its admission shares change the time that a block takes.

    python -m bench.schedule

No model runs. Replies have random lengths, and each batch costs what `_step_ms` and `_PREFILL_MS` assume.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast
from unittest.mock import patch

import numpy as np
import regex

from bench.workloads import workloads
from lab.conversation.blocks import cells_of
from lab.conversation.tree import tree_for
from lab.engine.local import scheduler
from lab.engine.local.cache import Logits, TokenRun
from lab.engine.local.generation import Sampler
from lab.engine.types import Reply, Request
from lab.study.subset import spread, with_design
from lab.study.types import NO_PREFIX, Study
from lab.terminal.console import table
from lab.tryout.design import base_study

_PIECE = regex.compile(r"\w{1,8}|\S")
_PREFILL_MS = 0.1


def _step_ms(width: int) -> float:
    """Through the two steps measured on an H100 with the 30B shape: 5 ms for one reply, and 40 ms for 128."""
    return 4 + 14 * (1 - math.exp(-width / 16)) + 0.17 * width


@dataclass
class Gpu:
    slots: int
    cells: int
    batch: int = 1024
    window: int | None = None
    milliseconds: float = 0

    def clear(self) -> None: ...
    def copy(self, source: int, target: int, length: int) -> None: ...
    def remove(self, slot: int) -> None: ...

    def prefill(self, spans: Sequence[TokenRun]) -> None:
        tokens = sum(len(span.tokens) for span in spans)
        self.milliseconds += _step_ms(min(tokens, 64)) + _PREFILL_MS * max(tokens - 64, 0)

    def decode(self, spans: Sequence[TokenRun]) -> Logits:
        self.milliseconds += _step_ms(len(spans))
        return np.empty((len(spans), 0), np.float32)


class _Words(dict[str, int]):
    def __missing__(self, word: str) -> int:
        return self.setdefault(word, len(self))


class _Generation:
    def __init__(self, request: Request, prompt: list[int], mean: int) -> None:
        chance = random.Random(str((request.seed, request.messages)))
        self.request, self.tokens, self.generated, self.reply = request, prompt, 0, cast(Reply | None, None)
        self.length = max(1, min(request.max_tokens, round(mean * chance.lognormvariate(-0.06, 0.35))))
        self.word = str(chance.randrange(10**6))


class Model:
    def __init__(self, mean: int) -> None:
        self._mean, self._words = mean, _Words()

    def start(self, request: Request) -> _Generation:
        text = "".join(f"{message.role} {message.content} " for message in request.messages) + "assistant"
        return _Generation(request, [self._words[word] for word in _PIECE.findall(text)], self._mean)

    def advance(self, generations: Sequence[_Generation], _: Logits) -> None:
        for each in (each for each in generations if not each.reply):
            each.tokens.append(self._words[each.word])
            each.generated += 1
            if each.generated == each.length:
                each.reply = Reply(f"{each.word} " * each.length, "stop", each.length)


def seconds(study: Study, arm: str, pairs: int, slots: int, cells: int, mean: int) -> float:
    """For one block on one lane, with replies of `mean` tokens."""
    gpu = Gpu(slots, cells)
    block = [tree_for(study, cell) for cell in cells_of(study, arm, spread(study.pairs)[:pairs])]
    scheduler.Scheduler(gpu, cast(Sampler, Model(mean)), block, 16, lambda *_: None).run()
    return gpu.milliseconds / 1000


def main() -> None:
    tried = with_design(base_study(None), verdict="parsed")
    blocks = {
        "reviews": (tried, next(iter(tried.reference)), 64),
        "a try's prompt": (tried, NO_PREFIX, 42),
        "a study's": (workloads(gpu=True)["large-short"].study(), "p0", 8),
    }
    worlds = ((64, 16_000, 220), (128, 29_000, 100), (128, 29_000, 220), (256, 100_000, 220))

    def times() -> list[list[float]]:
        return [[seconds(*block, *world) for world in worlds] for block in blocks.values()]

    now = np.array(times())
    rows = [("seconds, as it is", *(" ".join(f"{each:.0f}" for each in row) for row in now))]
    for share in ("_GROWTH_SHARE", "_FOLLOW_UP_KV_CELL_SHARE", "_FOLLOW_UP_SLOT_SHARE"):
        for factor in (0, 2):
            with patch.object(scheduler, share, factor * getattr(scheduler, share)):
                rows.append((f"{share} × {factor}", *(f"{min(row):.2f} to {max(row):.2f}" for row in times() / now)))
    table(("time against today's", *blocks), rows)


if __name__ == "__main__":
    main()
