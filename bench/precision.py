"""How many verdicts a cheaper cache or cheaper weights change, beside how many another seed does.

    python -m bench.precision FOLDER Q5_K_S Q5_K_S+q8 Q8_0

Each is a quantisation of `small`, `+q8` gives it the 8-bit cache, and the first is the reference. Each reviews the
obvious pairs under the reference arms that ask for more HOLDs, where a small model is the least decided. Replies are
kept in FOLDER, so a second command generates only what is new.
"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import pandas as pd
from scipy import stats

from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.engine.local.engine import LocalEngine
from lab.models.presets import PRESETS
from lab.models.pull import pull
from lab.models.weights import weights_hash
from lab.run.generate import generate_rows
from lab.study.load import read_pairs
from lab.study.reference import setting_of
from lab.study.starter import fixtures_of
from lab.study.subset import spread, with_design
from lab.study.types import Study
from lab.terminal.console import say, table
from lab.tryout.design import base_study

_SEEDS = (1, 2, 3)
_MAX_TOKENS = 48
_KV_CELLS = 12_288


def small_at(quantisation: str) -> Path:
    with patch.dict(PRESETS, small=replace(PRESETS["small"], converted_to=quantisation)):
        return pull("small")


def _study() -> Study:
    starter = base_study(None)
    prompts = [text for arm, text in starter.reference.items() if setting_of(arm) == "stricter"]
    named = {f"strict-{n}": text for n, text in enumerate(prompts, 1)}
    return with_design(
        starter.model_copy(update={"pairs": read_pairs(fixtures_of("obvious").parent), "prefixes": named}),
        prefixes=tuple(named),
        reference=False,
        pairs=None,
        turns=(),
        seeds=_SEEDS,
        max_tokens=_MAX_TOKENS,
        verdict="forced",
    )


def _holds(variant: str, folder: Path, threads: int | None) -> "pd.Series[float]":
    """1 for a HOLD and 0 for a SHIP, by pair, twin and seed. Each prompt takes its share of the pairs."""
    study = _study()
    files = {arm: folder / f"{variant}.{arm}.json" for arm in study.design.arms}
    for n, (arm, file) in enumerate(files.items()):
        if not file.exists():
            path = small_at(variant.removesuffix("+q8"))
            with closing(LocalEngine(path, weights_hash(path), study.design.sampling)) as engine:
                changes = {"quantised": variant.endswith("+q8"), "threads": threads or engine.settings.threads}
                engine.settings = engine.settings.model_copy(update=changes | {"cells": _KV_CELLS})
                block = Block(key="", prefix=arm, group=0, pairs=tuple(spread(study.pairs)[n :: len(files)]), replies=0)
                rows, _ = generate_rows(study, block, engine, lambda *_: None)
            words = study.design.verdict_words
            pd.DataFrame({**row, "verdict": verdict_of(row, words).verdict} for row in rows).to_json(file)
    replies = pd.concat(map(pd.read_json, files.values())).set_index(["pair", "twin", "seed"]).sort_index()
    return replies["verdict"].map({"HOLD": 1.0, "SHIP": 0.0})


def _shift(moves: "pd.Series[float]") -> str:
    """In points, with a 95% t interval over pairs."""
    by_pair = 100 * moves.groupby("pair").mean().dropna()
    half = stats.t.ppf(0.975, len(by_pair) - 1) * by_pair.std() / len(by_pair) ** 0.5
    return f"{by_pair.mean():+.1f} ± {half:.1f}"


def _row(name: str, moves: "pd.Series[float]") -> tuple[str, ...]:
    counts = (f"{(moves.abs() == 1).sum()} of {moves.count()}", str((moves == 1).sum()), str((moves == -1).sum()))
    twins = moves.index.get_level_values("twin")
    return name, *counts, _shift(moves[twins == "flawed"]), _shift(moves[twins == "sound"])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("variants", nargs=-1, required=True)
@click.option("--threads", type=int, help="[default: the engine's]")
def main(folder: Path, variants: tuple[str, ...], threads: int | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    exact, *others = (_holds(variant, folder, threads) for variant in variants)
    say(f"The reference holds {exact.groupby('twin').mean().round(3).to_dict()}.")
    next_seed = exact.rename(dict(zip(_SEEDS, _SEEDS[1:] + _SEEDS[:1], strict=True)), level="seed").sort_index()
    rows: list[tuple[str, ...]] = [("another seed", _row("", next_seed - exact)[1], "", "", "", "")]
    rows += [_row(name, holds - exact) for name, holds in zip(variants[1:], others, strict=True)]
    table(("change", "verdicts changed", "to HOLD", "to SHIP", "catches", "false holds"), rows)


if __name__ == "__main__":
    main()
