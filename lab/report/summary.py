"""`summary.json`: a report's numbers and decisions, for programs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from lab.analysis import ranking
from lab.analysis.analyse import Analysis
from lab.report.addition import Addition
from lab.report.caveats import caveats
from lab.report.finding import find
from lab.report.parts import Line, plain
from lab.report.privacy import without_homes
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect, Judgement
from lab.stats.interval import RatioEstimate

VERSION = 1
_ADDED = dict.fromkeys(("gate", "ranking", "ratings", "ablation"))
"""Null unless an addition fills them."""


def summarise(analysis: Analysis, additions: Sequence[Addition] = ()) -> dict[str, Any]:
    finding, status = find(analysis, additions), analysis.status
    metric = "accuracy" if analysis.lead_metric == DISCRIMINATION else analysis.lead_metric
    summary = {
        "version": VERSION,
        "run": analysis.run.name,
        "model": analysis.study.design.model,
        "seal": status.seal_hash,
        "complete": analysis.complete,
        "replies": len(analysis.table),
        "missing": analysis.missing.to_dict("records"),
        "answer": _sentence(finding.headline),
        "better": ranking.better(analysis),
        "caveats": [_sentence(line) for line in caveats(analysis, additions)],
        "departures": [_sentence(line) for line in status.departures],
        "earlier_attempts": status.earlier_attempts,
        "hypotheses": [
            {
                "id": each.hypothesis.id,
                "metric": each.hypothesis.metric,
                "outcome": "interim" if analysis.partial else each.outcome,
                "confirmatory": status.confirmatory[each.hypothesis.id],
                **numbers_of(each.comparison.difference),
                "tested": tested_range(each),
                "p": each.p,
                "p_refuted": each.p_refuted,
                "smaller_than_margin": each.smaller_than_margin,
            }
            for each in analysis.judgements
        ],
        "comparisons": [
            {"prefix": arm, "against": analysis.baseline, "metric": metric}
            | numbers_of(effect.comparison.difference)
            | {"p": effect.p, "direction": effect.direction}
            for arm, effect in analysis.effects(metric).items()
        ],
        "readings": [
            {"prefix": arm, "against": each.against, "word": None if analysis.is_install_check else each.word}
            | {"basis": each.skill.comparison.basis}
            | {
                effect.comparison.metric: numbers_of(effect.comparison.difference)
                | {"tested": tested_range(effect), "p": effect.p, "direction": effect.direction}
                for effect in (each.skill, each.strictness, each.accuracy)
            }
            for arm, each in analysis.readings.items()
        ],
        **_ADDED,
        "metrics": [
            {"prefix": arm, "voice": voice, "metric": name} | numbers_of(analysis.rate(name, arm, voice))
            for arm in analysis.arms
            for voice in (None, *analysis.study.design.voices)
            for name in analysis.metrics
            if voice is None or not METRICS[name].relative
        ],
    }
    return summary | {key: value for each in additions for key, value in each.summary.items()}


def without_a_run(answer: str) -> dict[str, Any]:
    """The same keys, for a try that generated nothing."""
    return {
        "version": VERSION,
        **dict.fromkeys(("run", "model", "seal", "better")),
        "complete": False,
        "replies": 0,
        "answer": answer,
        "earlier_attempts": 0,
        **{key: [] for key in ("missing", "caveats", "departures", "hypotheses", "comparisons", "readings", "metrics")},
        **_ADDED,
    }


def to_json(summary: Mapping[str, Any]) -> str:
    return json.dumps(summary, indent=1, allow_nan=False) + "\n"


def numbers_of(found: Estimate | None) -> dict[str, Any]:
    if found is None:
        return {"estimate": None, "low": None, "high": None, "pairs": 0, "standard_error": None}
    error = found.clustered_error if isinstance(found, RatioEstimate) else None
    return {
        "estimate": found.value,
        "low": found.low,
        "high": found.high,
        "pairs": found.pairs,
        "standard_error": error,
    }


def tested_range(claim: Effect | Judgement) -> list[float] | None:
    return [claim.tested.low, claim.tested.high] if claim.tested else None


def _sentence(line: Line) -> str:
    return without_homes(plain(line)).strip()
