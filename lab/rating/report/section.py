"""What blind raters made of the automatic scores. The section is there once ratings are imported."""

from collections import Counter
from collections.abc import Iterator

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.rating.agreement import CHANGE, FLAW_WORDS, GROUNDS, LABEL, PARSER, Agreement
from lab.rating.by_prefix import HandComparison
from lab.rating.findings import RatingResults
from lab.rating.report.disputes import disputes
from lab.rating.sample import MIN_PAIRS
from lab.report import numbers
from lab.report.links import difference_cell
from lab.report.numbers import NOTHING, percent
from lab.report.parts import Folded, Heading, Line, Notice, Paragraph, Part, Section, Table, aside, listed, name
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.study.types import Selector

_SHARE = "accuracy"
"""Any metric whose numbers are written as shares."""
_THE_LABS = {
    LABEL: "the plan’s label",
    PARSER: "the verdict parser",
    FLAW_WORDS: "the flaw words",
    CHANGE: "the parsed flips",
    GROUNDS: "yes after evidence alone",
}


def ratings(analysis: Analysis, found: RatingResults) -> Section:
    parts = (
        *_overview(found),
        *_agreement(found),
        *_flaw_words(analysis, found),
        *_errors(analysis, found),
        *_comparisons(analysis, found),
        *disputes(analysis, found),
        *_blinding(found),
    )
    return Section("ratings", "Ratings", parts)


def _share(found: Estimate | None) -> Line:
    if found is None:
        return NOTHING
    return percent(found.value), aside(f"{numbers.interval(_SHARE, found)}, of {found.denominator:,}")


def _overview(found: RatingResults) -> Iterator[Part]:
    cells = {each.cell for each in found.rated if not each.entry.is_plan}
    pairs = {each.cell.pair for each in found.rated}
    sides = [
        f"{_THE_LABS[check]} in {percent(lab.share.value)} of answers"
        for check, _, lab in found.agreements
        if lab and check in (LABEL, PARSER, FLAW_WORDS)
    ]
    yield Paragraph(
        (
            f"{count(len(found.raters), 'rater')} read {count(len(cells), 'reply', 'replies')} to "
            f"{count(len(pairs), 'plan')}, without being told the prompt, the voice or the label.",
            (" They agree with ", listed(sides), ".") if sides else "",
        )
    )


def _agreement(found: RatingResults) -> Iterator[Part]:
    def cells(each: Agreement | None) -> tuple[Line, Line]:
        if each is None or each.kappa is None:
            return _share(each.share if each else None), NOTHING
        value, low, high = (f"{number:z.2f}".replace("-", "−") for number in each.kappa)
        return _share(each.share), (value, aside(f"{low} to {high}"))

    yield Table(
        ("Question, and the lab’s answer", "Raters with each other", "Kappa", "Raters with the lab", "Kappa"),
        [
            [(check.title, aside(_THE_LABS[check])), *cells(raters), *cells(lab)]
            for check, raters, lab in found.agreements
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
            [title, *map(_share, found.flaw_words[twins])]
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


def _errors(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    if not found.imbalances:
        return
    yield Heading("Does a score err more under one prompt?")
    shown = [each for each in found.imbalances if each.p <= analysis.study.design.alpha]
    if shown:
        yield Notice(
            [
                (
                    (f"Raters differ from {_THE_LABS[each.check]} ", "more" if each.difference.value > 0 else "less"),
                    (" often under ", name(each.prefix), " than under ", name(each.against), ": "),
                    f"{numbers.gap(_SHARE, each.difference)}, adjusted p {numbers.p_value(each.p)}. ",
                    "A difference between these two on that score may be the scorer’s doing.",
                )
                for each in shown
            ]
        )
    else:
        widest = max(found.imbalances, key=lambda each: (abs(each.difference.value), -each.difference.low))
        yield Paragraph(
            (
                "The ratings do not show that, nor do they rule it out. The widest gap is for ",
                (_THE_LABS[widest.check], ", under ", name(widest.prefix), " against ", name(widest.against), ": "),
                f"{numbers.gap(_SHARE, widest.difference)}.",
            )
        )
    shares = {(each.prefix, each.check): each.share for each in found.errors}
    checks = list(dict.fromkeys(each.check for each in found.errors))
    yield Table(
        ("Prompt", *(check.title for check in checks)),
        [[name(prefix), *(_share(shares.get((prefix, check))) for check in checks)] for prefix in found.prefixes],
    )
    yield Paragraph("The share of answers that differ from the automatic score.", "note")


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
    replaced = sum(rater.replaced for rater in found.raters)
    yield Folded(
        f"The raters ({count(replaced, 'answer')} changed after import)" if replaced else "The raters",
        [
            Table(
                ("Rater", "Answered", "Cannot tell", "Changed after import"),
                [
                    [
                        name(each.id),
                        f"{each.answered:,} of {each.asked:,}",
                        f"{each.cannot_tell:,}",
                        f"{each.replaced:,}",
                    ]
                    for each in found.raters
                ],
            )
        ],
    )
