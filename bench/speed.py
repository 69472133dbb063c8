"""Generated tokens a second: `lab run` beside a plain `Llama` loop and llama-server, on the same studies.

    python -m bench.speed --server PATH/TO/llama-server

With an NVIDIA GPU the model has Qwen3-30B-A3B's shape and random weights; without one it is `tiny`. Loading the
weights is timed for no contender.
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
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click
import httpx
import regex

from bench import baselines
from bench.baselines import Rate
from bench.random_model import qwen3_moe, qwen_words, write_model
from bench.workloads import Workload, workloads
from lab.common.files import cache_folder, replacing
from lab.models.pull import pull
from lab.store.run import Run
from lab.study.save import save_study
from lab.terminal.console import say, table

GPU = shutil.which("nvidia-smi") is not None
_GIB_IN_24_GB = 24e9 / 2**30
_REPLY_TOKENS = 220
_VOCABULARY = Path(".venv/llama-models/ggml-vocab-qwen2.gguf")


def _f16_cells(cells: int) -> int:
    """As many bytes as the lab's cells, which on a GPU are q8_0: 34 bytes for 32 values."""
    return cells * 17 // 32 if GPU else cells


@dataclass(frozen=True)
class Tuning:
    """llama-server's settings, for a cache of the same bytes as the lab's."""

    cache: str = "f16"
    unified: bool = GPU
    gpu_sampling: bool = GPU
    batch: int = 2048 if GPU else 512
    slot_share: float = 1.0

    def flags(self, cells: int, workload: Workload, threads: int) -> list[str]:
        cells = _f16_cells(cells) if self.cache == "f16" else cells
        # A shared cache needs room for the average conversation only; a divided one for the longest.
        per_slot = workload.prefix_tokens + (1000 if self.unified or not GPU else 1386)
        slots = max(1, round(min(cells // per_slot, workload.cells) * self.slot_share))
        line = (
            f"-np {slots} -c {cells} -ctk {self.cache} -ctv {self.cache} {'-kvu' if self.unified else '-no-kvu'} "
            f"-ub {self.batch} -t {threads} -fa on --cache-ram 0 --fit off --threads-http {slots + 4}"
        )
        return [*line.split(), *(["-bs"] if self.gpu_sampling else [])]

    def changes(self) -> list[dict[str, object]]:
        if GPU:
            return [{"unified": False}, {"cache": "q8_0"}, {"gpu_sampling": False}, {"batch": 1024}]
        return [{"slot_share": 0.5}, {"slot_share": 0.25}]  # memory is no limit here, but each slot reads the prefix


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


def _lab(*words: object) -> str:
    done = subprocess.run([sys.executable, "-m", "lab", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stdout + done.stderr)
    return done.stdout


@dataclass
class Bench:
    model: Path
    program: str

    def lab(self, root: Path, replay: bool) -> Rate:
        options = ("--study", root, "--model", self.model, "--gpu-memory", _GIB_IN_24_GB)
        start = time.monotonic()
        printed = _lab("run", "--name", "bench", *options)
        [found] = regex.finditer(r"Generated .* at ([\d,]+) tokens/s", printed)
        say(f"  {found[0]}; the whole command took {time.monotonic() - start:.0f} s")
        if replay:
            say("  " + _lab("replay", *options).splitlines()[-1])
        return Rate(float(found[1].replace(",", "")), whole=True)

    def loop(self, workload: Workload, threads: int, seconds: float) -> Rate:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:  # so that it frees the GPU
            return apart.submit(baselines.loop, self.model, workload.study(), seconds, threads).result()

    def server(self, workload: Workload, flags: list[str], seconds: float) -> Rate:
        with baselines.server(self.program, self.model, flags) as client:
            return baselines.serve(client, workload.study(), seconds)

    def tune(self, workload: Workload, cells: int, threads: int, seconds: float) -> Tuning:
        """Try one change at a time, and keep it if it is faster."""

        def rate(tuning: Tuning) -> float:
            flags = tuning.flags(cells, workload, threads)
            try:
                speed = self.server(workload, flags, seconds).tokens_per_second
            except (httpx.HTTPError, RuntimeError):
                speed = 0
            say(f"  tuning: {speed:,.0f} tokens/s with {' '.join(flags)}")
            return speed

        best, fastest = Tuning(), rate(Tuning())
        for change in best.changes():
            if (speed := rate(tried := replace(best, **change))) > fastest:  # type: ignore[arg-type]
                best, fastest = tried, speed
        return best


def _model() -> Path:
    if not GPU:
        return pull("tiny")
    path = cache_folder() / "bench" / "30b-a3b-shape.gguf"
    if not path.exists():
        with replacing(path) as scratch:
            write_model(scratch, qwen3_moe(), qwen_words(_VOCABULARY), _REPLY_TOKENS)
    return path


def _measure(name: str, contender: Callable[[], Rate]) -> tuple[str, Rate, str]:
    with _peak_memory() as used:
        rate = contender()
    say(f"  {name}: {rate.tokens_per_second:,.0f} tokens/s")
    return name, rate, f"{max(used) * 2**20 / 1e9:.1f}" if used else "-"


@click.command(help=__doc__)
@click.option("--server", "program", default="llama-server", help="llama-server, built from the same llama.cpp.")
@click.option("--only", multiple=True, type=click.Choice(list(workloads(GPU))), help="These workloads alone.")
@click.option("--seconds", default=300.0, help="The longest that the tuned server is timed for.")
@click.option("--slow-seconds", default=20.0, help="The same for the loop and for the server at its defaults.")
@click.option("--tune-seconds", default=20.0 if GPU else 120.0, help="The same for each trial; 0 skips the tuning.")
@click.option("--replay", is_flag=True, help="Also check that `lab replay` is exact.")
def main(
    program: str, only: tuple[str, ...], seconds: float, slow_seconds: float, tune_seconds: float, replay: bool
) -> None:
    bench = Bench(_model(), program)
    tunings: dict[int, Tuning] = {}
    rows = []
    for name, workload in workloads(GPU).items():
        if only and name not in only:
            continue
        say(name)
        with tempfile.TemporaryDirectory() as folder:
            save_study(workload.study(), Path(folder))
            results = [_measure("lab run", partial(bench.lab, Path(folder), replay))]
            identity = Run(Path(folder), "bench").manifest.engine
        lanes, cells, threads = (int(str(identity.batch[key])) for key in ("lanes", "cells", "threads"))
        cells, threads = lanes * cells, min(threads, 8) if GPU else threads
        if workload.prefix_tokens not in tunings:
            found = bench.tune(workload, cells, threads, tune_seconds) if tune_seconds else Tuning()
            tunings[workload.prefix_tokens] = found
        flags = tunings[workload.prefix_tokens].flags(cells, workload, threads)
        say(f"  lab on {identity.device}: {identity.batch}", f"  tuned server: {' '.join(flags)}")
        # At its defaults the server would take all of a larger card, so it is given the context that fits here.
        results += [
            _measure("llama-server, tuned", partial(bench.server, workload, flags, seconds)),
            _measure(
                "llama-server, defaults", partial(bench.server, workload, ["-c", str(_f16_cells(cells))], slow_seconds)
            ),
            _measure("Llama loop", partial(bench.loop, workload, threads, slow_seconds)),
        ]
        ours = results[0][1].tokens_per_second
        for contender, rate, peak in results:
            speed, timed = rate.tokens_per_second, "whole job" if rate.whole else "sample"
            rows.append((name, contender, f"{speed:,.0f}", f"{ours / speed:.2f}×", peak, timed))
    table(("workload", "contender", "tokens/s", "lab's ratio", "peak GB", "timed on"), rows)


if __name__ == "__main__":
    main()
