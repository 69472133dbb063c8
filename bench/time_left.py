"""How far off the time left is, once a tenth of a run's time has passed.

python -m bench.time_left               a try of two prompts on `tiny`, a few minutes on two cores
python -m bench.time_left --simulated   whole tries and studies on simulated devices
"""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product, zip_longest
from pathlib import Path
from unittest.mock import patch

import click

import lab
from bench.simulated_devices import DEVICES, Night
from lab.run.timing import meter
from lab.run.timing.countdown import Countdown
from lab.scoring.expected import TWINS
from lab.store.tryout import PLACEBO, PromptPart
from lab.study.load import load_study
from lab.study.pair import Pair
from lab.study.save import save_study
from lab.study.starter import STARTER
from lab.study.subset import spread, with_design, with_pairs
from lab.study.types import NO_PREFIX, Study
from lab.tryout.ablation.plan import plan_ablation, steps_at_most
from lab.tryout.design import base_study, with_arms

_SHOWN = (0.1, 0.25, 0.5, 0.75)
_LAST_JUDGED = 0.9
"""A fifth of the last tenth is seconds, and within one block's own noise."""


def errors(estimates: Sequence[tuple[float, float | None]], end: float) -> list[tuple[float, float]]:
    """The share of the time that had passed, and the estimate's relative error. No estimate counts as -100%."""
    return [(at / end, (left or 0) / (end - at) - 1) for at, left in estimates if 0.1 <= at / end <= _LAST_JUDGED]


def nights(pairs: int = 120) -> Iterator[tuple[str, list[Study]]]:
    base = base_study(None)
    base = with_design(with_pairs(base, spread(base.pairs)[:pairs]), verdict="parsed")
    short, long = _prompt(200), _prompt(4_000)
    yield "a try", [tried := with_arms(base, {NO_PREFIX: None, PLACEBO: f"{short}.", "new": short})]
    yield "prompts 20-fold apart", [with_arms(base, {"old": short, "new": long})]
    parts = [PromptPart(body=short[start : start + 200]) for start in range(0, 800, 200)]
    yield "an ablation", [tried, *steps_at_most(tried, plan_ablation(tried, parts, pushback=False))]
    yield "a gated study", [with_design(with_arms(base, {NO_PREFIX: None}), gated=(NO_PREFIX,), reference=False)]


def simulated(device: str, studies: Sequence[Study], seed: int) -> list[tuple[float, float]]:
    night = Night(DEVICES[device], studies, seed, usual_reply=50 if device == "CPU" else 250)
    return errors(list(night.estimates()), night.now)


def _prompt(tokens: int) -> str:
    words = " ".join(load_study(STARTER).prefixes.values()).split()
    return " ".join(islice(cycle(words), tokens * 3 // 4))


def _excerpt(pair: Pair) -> Pair:
    """Both plans around where they part, to keep the run to minutes."""
    start = max(0, next(n for n, (a, b) in enumerate(zip_longest(*map(pair.plan, TWINS))) if a != b) - 100)
    return pair.model_copy(update={twin: pair.plan(twin)[start : start + 200].strip() for twin in TWINS})


def _real(pairs: int, cpu_time: bool) -> list[tuple[float, float]]:
    """With no speed kept from before."""
    clock, estimates, seconds_left = time.process_time if cpu_time else time.monotonic, [], Countdown.seconds_left

    def noting(countdown: Countdown) -> float | None:
        estimates.append((clock(), left := seconds_left(countdown)))
        return left

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(meter, "monotonic", clock),
        patch.object(Countdown, "seconds_left", noting),
        patch("lab.run.timing.countdown.kept_pace", return_value=None),
    ):
        root, starter = Path(folder), base_study(None)
        study = with_pairs(starter, spread(starter.pairs)[:pairs])
        study = study.model_copy(update={"pairs": {name: _excerpt(pair) for name, pair in study.pairs.items()}})
        save_study(with_design(study, seeds=(1,), reference=False, turns=("disagree",), max_tokens=24), root)
        (root / "old.md").write_text(_prompt(20), "utf-8")
        (root / "new.md").write_text(_prompt(400), "utf-8")
        lab.try_prompt([root / "old.md", root / "new.md"], study=root, model="tiny")
    start = estimates[0][0]
    print(f"{estimates[-1][0] - start:.0f} s{' of CPU time' if cpu_time else ''}, on {os.cpu_count()} cores")
    return errors([(at - start, left) for at, left in estimates], estimates[-1][0] - start)


def _print(title: str, found: Sequence[tuple[float, float]]) -> None:
    shown = (f"{next(error for at, error in found if at >= share):+5.0%} at {share:.0%}" for share in _SHOWN)
    at, worst = max(found, key=lambda each: abs(each[1]))
    print(f"{title:40}", *shown, f"worst {worst:+5.0%} at {at:.0%}", sep="  ", flush=True)


@click.command(help=__doc__)
@click.option("--simulated", "simulating", is_flag=True)
@click.option("--seeds", default=3, help="Of the simulation.")
@click.option("--pairs", default=10, help="Of the real try. With fewer than ten it has no reference arms.")
@click.option("--cpu-time", is_flag=True, help="Time the real try by its CPU time, for a busy machine.")
def main(simulating: bool, seeds: int, pairs: int, cpu_time: bool) -> None:
    if not simulating:
        _print("tiny", _real(pairs, cpu_time))
        return
    for (title, studies), device, seed in product(nights(), DEVICES, range(seeds)):
        _print(f"simulated: {title}, {device}", simulated(device, studies, seed))


if __name__ == "__main__":
    main()
