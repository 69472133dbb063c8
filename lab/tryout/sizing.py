"""Fitting a try into `--hours`: a short measurement of speed, then fewer seeds, fewer voices and fewer pairs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic

from lab.conversation.blocks import Block, cells_of, size_of
from lab.engine.types import Engine
from lab.errors import BadInput
from lab.run.generate import generate_blocks
from lab.scoring.expected import TWINS
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.store.tryout import Sizing
from lab.study.census import Census
from lab.study.subset import spread, with_design, with_pairs
from lab.study.types import Study

MOST_HOURS = 10_000
_USABLE = 0.85
"""The rest is for the measurement, its error and the report."""
_MEASURING_SECONDS = 120
_MEASURING_SHARE = 0.05
_FEWEST_WITHOUT_A_CURVE = 2


class _Enough(Exception):
    """Ends the measurement."""


def measure_speed(study: Study, arm: str, engine: Engine, hours: float) -> float:
    """Replies a second. They are of one arm, under seeds that the study does not use, and nobody reads them."""
    design = study.design
    probe = with_design(study, seeds=tuple(max(design.seeds) + 1 + n for n in range(len(design.seeds))))
    order = spread(probe.pairs)
    width = max(1, engine.identity.block_size // len(cells_of(probe, arm, order[:1])))
    groups = [tuple(order[start : start + width]) for start in range(0, len(order), width)][: engine.lanes]
    blocks = [Block(key="", prefix=arm, group=n, pairs=pairs, replies=0) for n, pairs in enumerate(groups)]
    lock, done, started = threading.Lock(), 0, monotonic()

    def on_progress(_: int, replies: int) -> None:
        nonlocal done
        with lock:
            done += replies
        elapsed = monotonic() - started
        # Replies still being written are not counted, so a slow engine gets the time to finish a first batch.
        settled = elapsed > _MEASURING_SECONDS and done >= engine.identity.block_size
        if settled or (done and elapsed > _MEASURING_SHARE * hours * 3600):
            raise _Enough

    with suppress(_Enough):
        generate_blocks(probe, blocks, engine, on_progress, lambda *_: None)
    return done / max(monotonic() - started, 1e-6)


def fit(study: Study, more: Callable[[Study], int], hours: float, replies_per_second: float) -> Sizing:
    """The largest share of the study that the time buys. `more` counts the replies of its ablation."""
    for step, (seeds, voices, pairs) in enumerate(_shrinking(study)):
        sizing = Sizing(
            hours=hours,
            replies_per_second=replies_per_second,
            seeds=seeds,
            voices=voices,
            pairs=pairs,
            reduced=step > 0,
        )
        needed = hours_needed(smaller := sized(study, sizing), more(smaller), replies_per_second)
        if needed <= hours:
            return sizing
    raise BadInput(
        f"--hours {hours:g} cannot buy a useful answer: at {replies_per_second:.2g} replies a second, even "
        f"{Census.of(sized(study, sizing).pairs.values())} take {needed:.2g} hours, and the whole try "
        f"{hours_needed(study, more(study), replies_per_second):,.1f}. "
        "Give more hours, or a smaller --model."
    )


def sized(study: Study, sizing: Sizing) -> Study:
    design = study.design
    if sizing.pairs < len(study.pairs):
        study = with_pairs(study, spread(study.pairs)[: sizing.pairs])
    return with_design(study, seeds=design.seeds[: sizing.seeds], voices=design.voices[: sizing.voices])


def hours_needed(study: Study, more_replies: int, replies_per_second: float) -> float:
    return (size_of(study).replies + more_replies) / replies_per_second / 3600 / _USABLE


def _shrinking(study: Study) -> Iterator[tuple[int, int, int]]:
    """Pairs go last, because they are the unit of inference."""
    seeds, voices, pairs = len(study.design.seeds), len(study.design.voices), len(study.pairs)
    yield from ((fewer, voices, pairs) for fewer in range(seeds, 0, -1))
    yield from ((1, fewer, pairs) for fewer in range(voices - 1, 0, -1))
    fewest = _shortest_start(study, FEWEST_PAIRS if study.reference else _FEWEST_WITHOUT_A_CURVE)
    while pairs > fewest:
        pairs = max(fewest, min(pairs - 1, round(pairs * 0.97)))
        yield 1, 1, pairs


def _shortest_start(study: Study, plans: int) -> int:
    """How much of `spread` it takes to hold so many plans of each label, or all that there are of one."""
    order = [study.pairs[name] for name in spread(study.pairs)]
    places = ([n for n, pair in enumerate(order, 1) if twin in pair.plans] for twin in TWINS)
    return max(each[:plans][-1] for each in places if each)
