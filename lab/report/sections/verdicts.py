"""How the verdicts were got, by prompt and by turn."""

from collections.abc import Iterator

from lab.analysis import verdicts
from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.conversation.answer import SOURCES
from lab.report import numbers
from lab.report.links import to_replies
from lab.report.parts import Folded, Line, Paragraph, Part, Section, Span, Table, name

_HOW = {
    "read": "read from the last line",
    "asked": "asked for afterwards, since that line gave none",
    "forced": "forced, by adding a last line on which the model had to choose",
}


def how_verdicts_were_got(analysis: Analysis) -> Section:
    return Section("verdicts", "Verdicts", [] if analysis.table.empty else list(_parts(analysis)))


def _parts(analysis: Analysis) -> Iterator[Part]:
    total, counts = len(analysis.table), analysis.table["verdict_source"].value_counts()
    if counts.get("read") == total:
        yield Paragraph(f"Every reply’s verdict was {_HOW['read']}.")
        return
    used = [source for source in SOURCES if source in counts]
    said = [*(f"{counts[source]:,} {_HOW[source]}" for source in used), f"{total - counts.sum():,} not given"]
    yield Paragraph(f"The verdicts of {count(total, 'reply', 'replies')}: {'; '.join(said)}.")
    if (chosen := verdicts.chosen(analysis)).opening_with_one:
        yield Paragraph(
            f"Of the replies that were asked, {chosen.opening_with_one:,} open with a verdict of their own. "
            f"The model’s answer agrees with {chosen.opening_with_one - chosen.contradicted:,} of those."
        )

    def row(arm: str, turn: str, shares: dict[str, float]) -> list[Line]:
        missing = Span(
            numbers.percent(shares.get("none", 0)), link=to_replies(prefix=arm, turn=turn, show="no_verdict")
        )
        return [name(arm), turn, *(numbers.percent(shares.get(source, 0)) for source in used), missing]

    found = verdicts.sources(analysis)
    header = ("Prompt", "Turn", *map(str.capitalize, used), "None")
    rows = [row(arm, turn, found[arm, turn]) for each in analysis.study.all_arms for arm, turn in found if arm == each]
    yield Folded("The shares by prompt and turn", [Table(header, rows)])
