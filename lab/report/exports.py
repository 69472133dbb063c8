"""The files for programs and spreadsheets: summary.json, replies.jsonl and replies.csv."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from lab.files import replacing, write_whole
from lab.metrics import DISCRIMINATION, METRICS
from lab.report.analysis import Analysis
from lab.report.caveats import caveats
from lab.report.finding import find
from lab.report.parts import Line, plain
from lab.report.privacy import without_homes
from lab.report.ratings_summary import ratings_summary
from lab.report.trial_parts import summary_of
from lab.scoring import COLUMNS
from lab.sheets import text_cell
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect, Judgement

VERSION = 1


def write_summary(path: Path, analysis: Analysis) -> None:
    finding, standing = find(analysis), analysis.standing
    metric = "accuracy" if analysis.lead_metric == DISCRIMINATION else analysis.lead_metric
    summary = {
        "version": VERSION,
        "run": analysis.run.name,
        "model": analysis.study.design.model,
        "seal": standing.seal_hash,
        "complete": analysis.complete,
        "replies": len(analysis.table),
        "answer": _sentence(finding.headline),
        "better": analysis.better,
        "caveats": [_sentence(line) for line in caveats(analysis)],
        "departures": [_sentence(line) for line in standing.departures],
        "earlier_attempts": standing.earlier_attempts,
        "hypotheses": [
            {
                "id": each.hypothesis.id,
                "outcome": "interim" if analysis.partial else each.outcome,
                "confirmatory": standing.confirmatory[each.hypothesis.id],
                **_numbers(each.comparison.difference),
                "tested": _range(each),
                "p": each.p,
                "p_refuted": each.p_refuted,
                "smaller_than_margin": each.smaller_than_margin,
            }
            for each in analysis.judgements
        ],
        "comparisons": [
            {"prefix": arm, "against": analysis.baseline, "metric": metric}
            | _numbers(effect.comparison.difference)
            | {"p": effect.p, "direction": effect.direction}
            for arm, effect in analysis.effects(metric).items()
        ],
        "readings": [
            {"prefix": arm, "against": each.against, "word": None if analysis.is_install_check else each.word}
            | {"basis": each.skill.comparison.basis}
            | {
                effect.comparison.metric: _numbers(effect.comparison.difference)
                | {"tested": _range(effect), "p": effect.p, "direction": effect.direction}
                for effect in (each.skill, each.strictness, each.accuracy)
            }
            for arm, each in analysis.readings.items()
        ],
        "ratings": analysis.ratings and ratings_summary(analysis.ratings, _numbers),
        "ablation": summary_of(analysis),
        "metrics": [
            {"prefix": arm, "voice": voice, "metric": name} | _numbers(analysis.rate(name, arm, voice))
            for arm in analysis.arms
            for voice in (None, *analysis.study.design.voices)
            for name in analysis.metrics
            if voice is None or not METRICS[name].relative
        ],
    }
    write_whole(path, json.dumps(summary, indent=1, allow_nan=False) + "\n")


def write_jsonl(path: Path, table: pd.DataFrame) -> None:
    """In ASCII, so that no reader splits a row at one of Unicode's other line ends."""
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="") as file:
        for row in _rows(table):
            file.write(json.dumps({key: value for key, value in row.items() if key != "gate" or value}) + "\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Excel needs the byte-order mark to read UTF-8."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        file.write(_csv_line(COLUMNS))
        for row in _rows(table):
            row["flaw_hits"] = "; ".join(row["flaw_hits"])
            file.write(_csv_line(row[key] for key in COLUMNS))


def _csv_line(values: Iterable[str | int | None]) -> str:
    """What `csv.writer` gives with QUOTE_NONNUMERIC, which takes several times as long on long texts."""
    cells = (
        str(value) if isinstance(value, int) else '"' + text_cell(value or "").replace('"', '""') + '"'
        for value in values
    )
    return ",".join(cells) + "\r\n"


def _rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """In the order of the planned blocks, whenever they were generated."""
    keys = (*COLUMNS, "gate")
    columns = [table[key].astype(object).where(table[key].notna(), None).tolist() for key in keys]
    return (dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True))


def _numbers(found: Estimate | None) -> dict[str, Any]:
    if found is None:
        return {"estimate": None, "low": None, "high": None, "pairs": 0}
    return {"estimate": found.value, "low": found.low, "high": found.high, "pairs": found.pairs}


def _range(claim: Effect | Judgement) -> list[float] | None:
    return [claim.tested.low, claim.tested.high] if claim.tested else None


def _sentence(line: Line) -> str:
    return without_homes(plain(line)).strip()
