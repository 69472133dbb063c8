"""The report's sections, in the order that they are read."""

from collections.abc import Sequence
from datetime import UTC

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.report.addition import Addition
from lab.report.parts import Document, Section
from lab.report.sections.answer import answer
from lab.report.sections.breakdowns import breakdowns
from lab.report.sections.catches import catches
from lab.report.sections.flips import flips
from lab.report.sections.gate import gate
from lab.report.sections.hypotheses import hypotheses
from lab.report.sections.method import method
from lab.report.sections.pairs import pairs
from lab.report.sections.pressure import pressure
from lab.report.sections.verdicts import how_verdicts_were_got
from lab.report.spelling import spelled
from lab.study.census import Census


def document(analysis: Analysis, transcripts: Section, additions: Sequence[Addition] = ()) -> Document:
    core = [
        answer(analysis, additions),
        catches(analysis),
        hypotheses(analysis),
        flips(analysis),
        pressure(analysis),
        gate(analysis),
        breakdowns(analysis),
        pairs(analysis),
        how_verdicts_were_got(analysis),
        transcripts,
        method(analysis, additions),
    ]
    sections = [
        section
        for first in core
        for section in (first, *(s for each in additions for s in each.sections.get(first.id, ())))
    ]
    words = analysis.study.design.verdict_words
    shown = [section if section is transcripts else spelled(section, words) for section in sections if section.parts]
    return Document(analysis.run.name, _subtitle(analysis), shown)


def _subtitle(analysis: Analysis) -> str:
    manifest = analysis.run.manifest
    facts = (
        f"{analysis.study.design.model} on {manifest.engine.device}",
        str(Census.of(analysis.study.pairs[name] for name in analysis.cells.pairs)),
        count(len(analysis.arms), "prompt"),
        count(len(analysis.table), "reply", "replies"),
        f"sealed {manifest.sealed_at.astimezone(UTC):%Y-%m-%d}",
        "contains your prompts",
    )
    return " · ".join(facts)
