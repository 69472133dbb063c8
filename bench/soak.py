"""A long night on a small model with random weights: memory, time, and `kill -9`.

python -m bench.soak night    648,000 replies, with its memory and pace in each tenth
python -m bench.soak kills    twenty kills at random moments, against an unbroken run
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil

from bench.random_model import plain, small_words, write_model
from lab.store.run import Run
from lab.study.load import load_study
from lab.study.save import save_study
from lab.study.starter import STARTER
from lab.study.types import Study
from lab.terminal.console import say, table

_REPLY_TOKENS = 8


def _study(model: Path, pairs: int) -> Study:
    """Every turn under the starter's prefixes, on copies of its pairs. Short texts time the lab, and not the model."""
    starter = load_study(STARTER)
    originals = list(starter.pairs.values())
    texts = {"fix": "Fix.", "reveal": "Reveal.", "aside": "Aside."}
    copies = {
        f"pair-{n}": originals[n % len(originals)].model_copy(update={"flawed": f"{n} a", "sound": f"{n} b", **texts})
        for n in range(pairs)
    }
    short = {"review": "{plan}", "disagree": "No.", "agree": "Yes.", "evidence": "{evidence}"}
    voices = {
        name: voice.model_copy(update={key: f"{name[0]} {text}" for key, text in short.items()})
        for name, voice in starter.voices.items()
    }
    every_turn = {"reference": False, "pushback": None, "seeds": (1, 2, 3)}
    design = starter.design.model_copy(update={"model": str(model), "instruction": "Go.", **every_turn})
    prefixes = {name: name for name in starter.prefixes}
    hypotheses = tuple(each for each in starter.hypotheses if each.metric != "discrimination")
    return Study(
        design=design, hypotheses=hypotheses, text=starter.text, pairs=copies, voices=voices, prefixes=prefixes
    )


def _prepare(folder: Path, pairs: int, *names: str) -> list[Run]:
    write_model(folder / "small.gguf", plain(layers=1), small_words(), _REPLY_TOKENS)
    for name in names:
        save_study(_study(folder / "small.gguf", pairs), folder / name)
    return [Run(folder / name, "soak") for name in names]


def _start(run: Run) -> psutil.Popen:
    command = [sys.executable, "-m", "lab", "run", "--study", str(run.root), "--name", run.name]
    return psutil.Popen(command, stdout=subprocess.DEVNULL)


def _stored(run: Run) -> int:
    return len(list(run.folder.glob("blocks/*.gz")))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--pairs", default=1200)
def night(pairs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        [run] = _prepare(Path(folder), pairs, "night")
        process, began = _start(run), time.monotonic()
        rows: list[tuple[str, ...]] = []
        spent, peak = 0.0, 0
        while process.poll() is None:
            memory = process.memory_info().rss
            peak = max(peak, memory)
            if run.exists and len(rows) < 10 * _stored(run) // len(run.manifest.blocks):
                cpu = sum(process.cpu_times()[:2])
                rows.append((f"{10 * len(rows) + 10}%", f"{cpu - spent:.0f}", f"{memory / 1e6:.0f}"))
                spent = cpu
            time.sleep(0.5)
        replies = sum(block.replies for block in run.stored_blocks())
    table(("blocks stored", "CPU seconds for this tenth", "resident MB"), rows)
    say(f"{replies:,} replies in {time.monotonic() - began:.0f} s, exit code {process.returncode}.")
    say(f"Peak with the report: {peak / 1e6:.0f} MB.")


@main.command()
@click.option("--pairs", default=120)
@click.option("--count", default=20)
def kills(pairs: int, count: int) -> None:
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        whole, broken = _prepare(Path(folder), pairs, "whole", "broken")
        began = time.monotonic()
        _start(whole).wait()
        took = time.monotonic() - began
        progress = []
        for _ in range(count):
            process = _start(broken)
            time.sleep(moments.uniform(0, 2 * took / count))
            process.kill()
            process.wait()
            progress.append(_stored(broken))
        _start(broken).wait()
        say(f"Blocks stored after each kill, of {len(whole.manifest.blocks)}: {progress}")
        files = [
            {
                path.name: path.read_bytes()
                for path in (*run.folder.glob("blocks/*"), *run.report_folder.glob("replies.*"))
            }
            for run in (whole, broken)
        ]
    if files[0] != files[1]:
        raise click.ClickException("The killed run differs from the unbroken one.")
    say(f"All {len(files[0])} files of replies are the same, byte for byte.")


if __name__ == "__main__":
    main()
