"""`comparison.json`: a comparison's numbers and decisions, for programs."""

from typing import Any

from lab.comparing.outcome import EffectInBoth, PromptInBoth, SideBySide
from lab.comparing.report import answer, differences
from lab.report.parts import Line, plain
from lab.report.privacy import without_homes
from lab.report.summary import numbers_of
from lab.stats.hypotheses import Effect

VERSION = 1


def summarise(outcome: SideBySide) -> dict[str, Any]:
    return {
        "version": VERSION,
        "runs": [
            {
                "run": label,
                "model": _public(analysis.study.design.model),
                "seal": analysis.status.seal_hash,
                "complete": analysis.complete,
                "replies": len(analysis.table),
            }
            for label, analysis in outcome.runs
        ],
        "answer": _public(answer.headline(outcome)),
        "details": list(map(_public, answer.details(outcome))),
        "caveats": list(map(_public, answer.caveats(outcome))),
        "effects": [_row(outcome, finding, row) for finding in outcome.findings for row in finding.rows],
        "settings": {key: list(map(_public, values)) for key, values in differences.settings(outcome).items()},
        "materials": [_public(line) for meeting in outcome.meetings for line in differences.materials(meeting)],
    }


def _row(outcome: SideBySide, finding: PromptInBoth, row: EffectInBoth) -> dict[str, Any]:
    meeting = finding.meeting
    return {
        "run": meeting.later.label,
        "prefix": finding.arms.first,
        "later_prefix": finding.arms.later,
        "against": meeting.first.baseline,
        "edited": meeting.prompts.edited,
        "plans": len(meeting.plans),
        "metric": row.metric,
        "leads": row is finding.lead,
        "word": None if outcome.is_install_check else row.word,
        "first": _effect(row.first) | {"basis": row.first.comparison.basis},
        "later": _effect(row.later) | {"basis": row.later.comparison.basis},
        "difference": _effect(row.difference),
    }


def _effect(effect: Effect) -> dict[str, Any]:
    tested = [effect.tested.low, effect.tested.high] if effect.tested else None
    return numbers_of(effect.comparison.difference) | {"tested": tested, "p": effect.p, "direction": effect.direction}


def _public(line: Line) -> str:
    return without_homes(plain(line)).strip()
