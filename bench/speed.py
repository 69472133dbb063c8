"""Generated tokens a second: `lab run` beside a plain `Llama` loop and llama-server, on the same studies.

    python -m bench.speed --server PATH/TO/llama-server

By default the model is `tiny`, or with an NVIDIA GPU one of Qwen3-30B-A3B's shape and random weights. Loading the
weights is timed for no contender. On a CPU every contender does the whole job; on a GPU the slow ones are sampled.
"""

import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import httpx
import regex

from bench import baselines
from bench.baselines import Rate
from bench.random_model import qwen3_moe, qwen_words, write_model
from bench.tuning import Room, Tuning, tune
from bench.workloads import Workload, workloads
from lab.common.files import cache_folder, replacing
from lab.engine.local.settings import Settings
from lab.models.pull import pull
from lab.store.run import Run
from lab.study.save import save_study
from lab.study.starter import STARTER
from lab.terminal.console import say, table

GPU = shutil.which("nvidia-smi") is not None
_REPLY_TOKENS = 220
_VOCABULARY = Path(".venv/llama-models/ggml-vocab-qwen2.gguf")
_WHOLE_JOB = 86_400.0

_Result = tuple[Rate, str]
"""With the GPU's peak gigabytes."""


@contextmanager
def _peak_memory() -> Iterator[list[int]]:
    """The GPU's used MiB, sampled meanwhile."""
    samples: list[int] = []
    if not GPU:
        yield samples
        return
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-lms", "250"]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield samples
        finally:
            watcher.terminate()
            samples += map(int, watcher.communicate()[0].split())


def _measure(name: str, contender: Callable[[], Rate]) -> _Result:
    with _peak_memory() as used:
        rate = contender()
    say(f"  {rate.tokens_per_second:,.1f} tokens/s: {name}")
    return rate, f"{max(used) * 2**20 / 1e9:.1f}" if used else "-"


@dataclass
class Bench:
    model: Path
    program: str
    gigabytes: float

    def command(self, *words: object) -> str:
        options = ("--model", self.model, "--gpu-memory", self.gigabytes * 1e9 / 2**30)
        start = time.monotonic()
        done = subprocess.run([sys.executable, "-m", "lab", *map(str, words + options)], capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(done.stdout + done.stderr)
        say(f"  lab {words[0]} took {time.monotonic() - start:.0f} s in all")
        return done.stdout

    def lab(self, root: Path, replay: bool) -> Rate:
        [rate] = regex.findall(r"Generated .* at ([\d,.]+) tokens/s", self.command("run", "--name=it", "--study", root))
        if replay:
            say("  " + self.command("replay", "--study", root).splitlines()[-1])
        return Rate(float(rate.replace(",", "")), whole=True)

    def loop(self, workload: Workload, threads: int, seconds: float) -> Rate:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:  # so that it frees the GPU
            return apart.submit(baselines.loop, self.model, workload.study(), seconds, threads).result()

    def server(self, workload: Workload, flags: list[str], seconds: float, twins_together: bool = False) -> Rate:
        with baselines.server(self.program, self.model, flags) as client:
            return baselines.serve(client, workload.study(), seconds, twins_together)

    def tuned(self, workload: Workload, room: Room, trials: int | None, trial: float, seconds: float) -> _Result:
        def run(tuning: Tuning, seconds: float) -> _Result:
            flags = tuning.flags(room, workload)
            name = f"{' '.join(flags)}, twins {'together' if tuning.twins_together else 'apart'}"
            return _measure(name, partial(self.server, workload, flags, seconds, tuning.twins_together))

        def rate(tuning: Tuning) -> Rate:
            try:
                return run(tuning, trial)[0]
            except (httpx.HTTPError, RuntimeError) as error:
                say(f"  failed: {error}")
                return Rate(0, whole=False)

        best, fastest = tune(GPU, rate, trials)
        return run(best, seconds) if GPU else (fastest, "-")


def _model(name: str | None) -> Path:
    if name or not GPU:
        return pull(name or "tiny")
    path = cache_folder() / "bench" / "30b-a3b-shape.gguf"
    if not path.exists():
        with replacing(path) as scratch:
            write_model(scratch, qwen3_moe(), qwen_words(_VOCABULARY), _REPLY_TOKENS)
    return path


def _room(settings: Settings) -> Room:
    """A q8_0 cache takes 34 bytes for 32 values."""
    cells = settings.all_kv_cells * 17 // 32 if settings.quantised else settings.all_kv_cells
    return Room(GPU, cells, settings.threads, settings.cpu_experts)


@click.command(help=__doc__)
@click.option("--server", "program", default="llama-server", help="llama-server, built from the same llama.cpp.")
@click.option("--model", help="A preset or a path.")
@click.option("--gigabytes", default=24.0, help="The GPU memory of each contender. At 12, experts stay on the CPU.")
@click.option("--only", multiple=True, type=click.Choice(list(workloads(GPU))), help="These workloads alone.")
@click.option("--trials", type=click.IntRange(0), help="Try only so many changes to the server's settings.")
@click.option("--seconds", default=300.0 if GPU else _WHOLE_JOB, help="The longest that the tuned server is timed for.")
@click.option("--slow-seconds", default=20.0 if GPU else _WHOLE_JOB, help="The same for each trial, and for the loop.")
@click.option("--replay", is_flag=True, help="Also check that `lab replay` is exact.")
@click.option("--try", "whole_try", is_flag=True, help="Only time a whole default `lab try`.")
def main(
    program: str,
    model: str | None,
    gigabytes: float,
    only: tuple[str, ...],
    trials: int | None,
    seconds: float,
    slow_seconds: float,
    replay: bool,
    whole_try: bool,
) -> None:
    bench, rows = Bench(_model(model), program, gigabytes), []
    if whole_try:
        # Random weights never end on a verdict, and a trained model is seldom asked for one.
        say(bench.command("try", STARTER / "prefixes" / "harsh.md", "--fresh", "--verdict=parsed"))
        return
    for name in only or workloads(GPU):
        say(name)
        workload = workloads(GPU)[name]
        with tempfile.TemporaryDirectory() as folder:
            save_study(workload.study(), Path(folder))
            results = {"lab run": _measure("lab run", partial(bench.lab, Path(folder), replay))}
            identity = Run(Path(folder), "it").manifest.engine
        say(f"  on {identity.device}: {identity.batch}")
        room = _room(Settings.model_validate(identity.batch))
        results["llama-server, tuned"] = bench.tuned(workload, room, trials, slow_seconds, seconds)
        if GPU:  # at its defaults the server would take all of a larger card, so it gets the context that fits here
            flags = ["-c", str(room.f16_cells), "-ncmoe", str(room.cpu_experts)]
            results["llama-server, defaults"] = _measure(
                "defaults", partial(bench.server, workload, flags, slow_seconds)
            )
        if not room.cpu_experts:  # the loop cannot keep experts on the CPU
            results["Llama loop"] = _measure("loop", partial(bench.loop, workload, room.threads, slow_seconds))
        ours = results["lab run"][0].tokens_per_second
        for contender, (rate, peak) in results.items():
            speed, timed = rate.tokens_per_second, "whole job" if rate.whole else "sample"
            rows.append((name, contender, f"{speed:,.1f}", f"{ours / speed:.2f}×", peak, timed))
    table(("workload", "contender", "tokens/s", "lab's ratio", "peak GB", "timed on"), rows)


if __name__ == "__main__":
    main()
