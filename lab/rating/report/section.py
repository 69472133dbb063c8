"""What blind raters made of the automatic scores. The section is there once ratings are imported."""

from collections import Counter
from collections.abc import Iterator

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.rating.agreement import Agreement
from lab.rating.by_prefix import HandComparison
from lab.rating.findings import RatingResults
from lab.rating.report.answer import answer
from lab.rating.report.disputes import disputes, words_to_fix
from lab.rating.report.raters import raters
from lab.rating.report.words import SHARE, THE_LABS, share_cell
from lab.rating.sample import MIN_PAIRS
from lab.report import numbers
from lab.report.links import difference_cell
from lab.report.numbers import NOTHING
from lab.report.parts import Heading, Line, Notice, Paragraph, Part, Section, Table, aside, name
from lab.stats.comparisons import compare
from lab.study.types import Selector


def ratings(analysis: Analysis, found: RatingResults) -> Section:
    parts = (
        *answer(analysis, found),
        *raters(found),
        *_agreement(found),
        *_flaw_words(analysis, found),
        *_comparisons(analysis, found),
        *disputes(analysis, found),
        *_blinding(found),
    )
    return Section("ratings", "Ratings", parts)


def _agreement(found: RatingResults) -> Iterator[Part]:
    def cells(each: Agreement | None) -> tuple[Line, Line]:
        if each is None or each.kappa is None:
            return share_cell(each.share if each else None), NOTHING
        value, low, high = (f"{number:z.2f}".replace("-", "−") for number in each.kappa)
        return share_cell(each.share), (value, aside(f"{low} to {high}"))

    yield Heading("Agreement")
    yield Table(
        ("Question, and the lab’s answer", "Raters with each other", "Kappa", "Raters with the lab", "Kappa"),
        [
            [(check.title, aside(THE_LABS[check])), *cells(between), *cells(lab)]
            for check, between, lab in found.agreements
        ],
    )
    yield Paragraph(
        "Agreement, with 95% intervals that take the plan as the unit. Blanks and “cannot tell” are left out. Kappa is "
        "0 at chance and 1 at full agreement. Judge a score by how well the raters agree with each other.",
        "note",
    )


def _flaw_words(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    if not any(found.flaw_words["both"]):
        return
    yield Heading("The flaw words")
    yield Table(
        ("Replies to", "Precision", "Recall"),
        [
            [title, *map(share_cell, found.flaw_words[twins])]
            for twins, title in (("flawed", "flawed twins, as named rate counts"), ("both", "both twins"))
        ],
    )
    yield Paragraph(
        "Precision: of the replies with a flaw word, those that raters say name the flaw. "
        "Recall: of the replies that raters say name it, those with a flaw word.",
        "note",
    )
    if analysis.flaw_words:
        yield Notice(["These are the edited words. If they were edited from these ratings, the figures flatter them."])
    yield from words_to_fix(analysis, found)


def _imbalances(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    lines: list[Line] = [
        (
            (f"Raters differ from {THE_LABS[each.check]} ", "more" if each.difference.value > 0 else "less"),
            (" often under ", name(each.prefix), " than under ", name(each.against), ": "),
            f"{numbers.gap(SHARE, each.difference)}, adjusted p {numbers.p_value(each.p)}. ",
            "A difference between these two on that score may be the scorer’s doing.",
        )
        for each in found.imbalances
        if each.p <= analysis.study.design.alpha
    ]
    if lines:
        yield Notice(lines)


def _comparisons(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    def side(selector: Selector) -> Line:
        return name(" in ".join(filter(None, (selector.prefix, selector.voice))))

    def row(each: HandComparison) -> list[Line]:
        whole = compare(analysis.cells, each.metric, each.compare, each.against).difference
        title = f"{each.hypothesis}: " if each.hypothesis else ""
        return [
            (title, side(each.compare), " − ", side(each.against), aside(numbers.label(each.metric))),
            str(each.pairs),
            difference_cell(each.metric, each.by_hand) if each.by_hand else "too few plans",
            difference_cell(each.metric, each.automatic),
            difference_cell(each.metric, whole),
        ]

    if not found.comparisons:
        return
    yield Heading("The comparison on hand scores")
    yield from _imbalances(analysis, found)
    if not any(each.by_hand and each.by_hand.low * each.by_hand.high > 0 for each in found.comparisons):
        yield Paragraph("On their own, these ratings show no difference between prompts. There may still be one.")
    yield Table(
        ("Comparison", "Plans", "By hand", "Automatic, same replies", "Automatic, whole run"),
        [row(each) for each in found.comparisons],
    )
    yield Paragraph(
        (
            f"Differences in points, shown from {MIN_PAIRS} rated plans. They check the scoring, and change no ",
            ("hypothesis’s outcome. For narrower intervals, export a packet with a larger ", name("--size")),
            (" and only two ", name("--prefix"), " options."),
        ),
        "note",
    )


def _blinding(found: RatingResults) -> Iterator[Part]:
    items = [item for key in found.keys for item in key.items]
    telling = [item for item in items if item.giveaways]
    yield Heading("How blind the raters were")
    yield Paragraph(
        f"Replies are shown unaltered. In {len(telling):,} of {count(len(items), 'item')} sent, a reply gives its "
        "condition away by swearing, or by quoting the prompt or the voice. "
        "Style alone can do so too, and is not counted."
    )
    hows = Counter((item.cell.prefix, how) for item in telling for how in item.giveaways)
    if hows:
        yield Table(
            ("Prompt", "The reply", "Items"), [[name(p), how, f"{n:,}"] for (p, how), n in sorted(hows.items())]
        )
