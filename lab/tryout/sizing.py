"""Fitting a try into `--hours`: a short measurement of speed, then fewer seeds, fewer voices and fewer pairs."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from lab.conversation.blocks import Block, cells_of, size_of
from lab.engine.types import Engine
from lab.errors import BadInput, RunFailed
from lab.run.generate import generate_blocks
from lab.run.timing.meter import Meter
from lab.run.timing.pace import Pace
from lab.run.timing.work import Shapes
from lab.scoring.expected import TWINS
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.store.run import Row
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
_Size = tuple[int, int, int]
"""Seeds, voices and pairs."""


class _Enough(Exception):
    """Ends the measurement."""


def measure_pace(study: Study, arm: str, engine: Engine, hours: float) -> Pace:
    """From replies of one arm, under seeds that the study does not use, which nobody reads."""
    design, block_size = study.design, engine.identity.block_size
    probe = with_design(study, seeds=tuple(max(design.seeds) + 1 + n for n in range(len(design.seeds))))
    order = spread(probe.pairs)
    width = max(1, block_size // len(cells_of(probe, arm, order[:1])))
    groups = [tuple(order[start : start + width]) for start in range(0, len(order), width)][: engine.lanes]
    shapes = [Shapes(probe).of(arm, pairs) for pairs in groups]
    blocks = [
        Block(key="", prefix=arm, group=n, pairs=groups[n], replies=each.replies) for n, each in enumerate(shapes)
    ]
    meter = Meter(probe, engine.identity)
    meter.expect(shapes)

    def advance(block: Block, tokens: int, replies: int, read: int) -> None:
        meter.advance(shapes[block.group], tokens, replies, read)
        elapsed, done = meter.seconds_measured, meter.replies
        # The first replies to end are the short ones, so a slow engine gets the time to finish a first batch.
        settled = elapsed > _MEASURING_SECONDS and done >= block_size
        if settled or (done and elapsed > _MEASURING_SHARE * hours * 3600):
            raise _Enough

    def keep(block: Block, rows: list[Row], _: object) -> None:
        meter.learn(shapes[block.group], rows)

    with suppress(_Enough):
        generate_blocks(probe, blocks, engine, lambda *_: None, keep, advance)
    if (pace := meter.pace()) is None:
        raise RunFailed("The model gave no reply, so its speed is unknown. Try it without --hours, to see why.")
    return pace


def fit(study: Study, to_come: Callable[[Study], Sequence[Study]], hours: float, pace: Pace) -> Sizing:
    """The largest share of the study that the time buys. `to_come` gives the steps of its ablation."""

    @cache
    def at(size: _Size) -> tuple[Study, float, float]:
        runs = [smaller := _cut_to(study, *size), *to_come(smaller)]
        speed = sum(size_of(run).replies for run in runs) / sum(map(pace.seconds, runs))
        return smaller, speed, hours_needed(runs, speed)

    sizes = list(_shrinking(study))
    first = bisect_left(sizes, True, key=lambda size: at(size)[2] <= hours)
    if first == len(sizes):
        least, _, needed = at(sizes[-1])
        raise BadInput(
            f"--hours {hours:g} cannot buy a useful answer: at the measured speed, even "
            f"{Census.of(least.pairs.values())} take {needed:.2g} hours, and the whole try {at(sizes[0])[2]:,.1f}. "
            "Give more hours, or a smaller --model."
        )
    (seeds, voices, pairs), speed = sizes[first], at(sizes[first])[1]
    return Sizing(hours=hours, replies_per_second=speed, seeds=seeds, voices=voices, pairs=pairs, reduced=first > 0)


def sized(study: Study, sizing: Sizing) -> Study:
    return _cut_to(study, sizing.seeds, sizing.voices, sizing.pairs)


def hours_needed(runs: Sequence[Study], replies_per_second: float) -> float:
    return sum(size_of(run).replies for run in runs) / replies_per_second / 3600 / _USABLE


def _cut_to(study: Study, seeds: int, voices: int, pairs: int) -> Study:
    design = study.design
    if pairs < len(study.pairs):
        study = with_pairs(study, spread(study.pairs)[:pairs])
    return with_design(study, seeds=design.seeds[:seeds], voices=design.voices[:voices])


def _shrinking(study: Study) -> Iterator[_Size]:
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
