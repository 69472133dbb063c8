"""The top of the ratings' section: which scores can be trusted, under which prompts, and what to fix."""

from collections.abc import Iterator, Sequence

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.rating.agreement import CHANGE, FLAW_WORDS, LABEL, PARSER, SCORES, ScoreCheck
from lab.rating.findings import RatingResults
from lab.rating.questions import NEITHER, VERDICT
from lab.rating.report.raters import warnings
from lab.rating.report.words import SHARE, THE_LABS
from lab.rating.trust import TOLERANCE, Trust, TrustWord
from lab.report import numbers
from lab.report.numbers import percent
from lab.report.parts import (
    Bullets,
    Heading,
    Line,
    Notice,
    Paragraph,
    Part,
    Span,
    Table,
    Tone,
    aside,
    listed,
    name,
    strong,
)

_TONES: dict[TrustWord, Tone] = {"trusted": "good", "looks fine": "unsure", "in doubt": "unsure", "faulty": "bad"}
_TITLES = {PARSER: "Verdicts", FLAW_WORDS: "Flaw words, on flawed plans", CHANGE: "Flips"}


def answer(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    yield Paragraph(headline(found), "lead")
    if lines := list(warnings(analysis.run.name, found)):
        yield Notice(lines)
    if doubts := [_doubt(each) for each in found.trust if each.word in ("faulty", "in doubt")]:
        yield Bullets(doubts)
    yield from _table(found)
    if fixes := list(_fixes(analysis, found)):
        yield Heading("What to fix")
        yield Bullets(fixes)


def headline(found: RatingResults) -> Line:
    faulty, doubted = _with_word(found, "faulty"), _with_word(found, "in doubt")
    if faulty or doubted:
        return (
            ("Do not trust ", _where(faulty), ". " if doubted else ".") if faulty else "",
            ("The ratings cast doubt on ", _where(doubted), ".") if doubted else "",
        )
    if not found.trust:
        return "No rating checks a score yet."
    if len(_with_word(found, "trusted")) == len(found.trust):
        return "You can trust ", _where(found.trust), "."
    worst = percent(max(each.doubted.high for each in found.trust))
    return (
        f"The raters found no score wrong in more than {percent(TOLERANCE)} of replies. They rated too few plans to "
        f"clear them all: one could still be wrong in {worst}."
    )


def caveats(found: RatingResults) -> list[Line]:
    """For the top of the report, whose answer rests on these scores."""
    if not (faulty := _with_word(found, "faulty")):
        return []
    return [("Blind raters find fault with ", _where(faulty), ": see ", Span("Ratings", link="#ratings"), ".")]


def _with_word(found: RatingResults, word: TrustWord) -> list[Trust]:
    return [each for each in found.trust if each.word == word]


def _where(trust: Sequence[Trust]) -> Line:
    """`the parsed verdicts and the flaw words under a and b, and the parsed flips under c`."""
    by_prefixes: dict[tuple[str, ...], list[ScoreCheck]] = {}
    for check in SCORES:
        if prefixes := tuple(each.prefix for each in trust if each.check is check):
            by_prefixes.setdefault(prefixes, []).append(check)
    return [
        (", and " if n else "", listed(THE_LABS[check] for check in checks), " under ", listed(map(name, prefixes)))
        for n, (prefixes, checks) in enumerate(by_prefixes.items())
    ]


def _of(found: Trust, confirmed: bool = False) -> str:
    share = found.confirmed if confirmed else found.doubted
    return f"{round(share.value * share.denominator):,} of {count(share.denominator, 'reply', 'replies')}"


def _doubt(found: Trust) -> Line:
    subject = strong(THE_LABS[found.check].capitalize()), " under ", name(found.prefix), ": "
    if not found.read_twice:
        return subject, f"a rater differs on {_of(found)}. Without a second rater of each, the error may be either’s."
    if not found.confirmed.value:
        return subject, f"doubted in {_of(found)}, but in none do all raters agree on another answer."
    agreed = f"{_of(found, confirmed=True)}, or {numbers.with_interval(SHARE, found.confirmed)}"
    return subject, f"doubted in {_of(found)}. All raters agree on another answer in {agreed}."


def _table(found: RatingResults) -> Iterator[Part]:
    def cell(each: Trust | None) -> Line:
        if each is None:
            return "not rated"
        figure = f"{_of(each)} doubted, {numbers.interval(SHARE, each.doubted)}"
        return Span(each.word, _TONES[each.word]), aside(figure)

    if not found.trust:
        return
    cells = {(each.prefix, each.check): each for each in found.trust}
    checks = [check for check in SCORES if any(each.check is check for each in found.trust)]
    yield Table(
        ("Prompt", *(_TITLES[check] for check in checks)),
        [[name(prefix), *(cell(cells.get((prefix, check))) for check in checks)] for prefix in found.prefixes],
    )
    yield Paragraph(
        "A reply is doubted if at least half of its raters differ from the score. A score is trusted if the 95% "
        f"interval of that share stays within {percent(TOLERANCE)}, and in doubt if the share is above that. It is "
        f"faulty if all are shown to agree against it in more than {percent(TOLERANCE)}, and more often than they "
        "split. The ratings say nothing of other prompts.",
        "note",
    )
    unseen = {each.cell for each in found.rated if each.review.asked and each.answer(VERDICT) == NEITHER}
    if unseen:
        yield Paragraph(
            f"In {count(len(unseen), 'reply', 'replies')}, a rater found no verdict, and nor did the parser. The one "
            "that counts was asked for aside. That is no error of the parser’s, and raters cannot check that verdict."
        )


def _fixes(analysis: Analysis, found: RatingResults) -> Iterator[Line]:
    doubted = {each.check for each in found.trust if each.word in ("faulty", "in doubt")}
    if doubted & {PARSER, CHANGE}:
        yield (
            strong("Verdicts."),
            " Read the disagreements below. If the raters are right, have the prompt or the design’s ",
            (name("instruction"), " ask for the verdict alone on the last line, and run again."),
        )
    if found.words_to_fix:
        yield (
            strong("Flaw words."),
            (f" Check those of {count(len(found.words_to_fix), 'pair')}, listed below. Edit ", name("flaw_words")),
            (" in the study’s ", name("fixtures/"), " and run "),
            (name(f"lab report {analysis.run.name} --mended-words"), ". That is a departure from the seal."),
        )
    if labels := [each for each in found.disputes if each.check is LABEL and not each.outvoted]:
        plans = count(len(labels), "plan")
        yield strong("Labels."), f" Read the {plans} whose label at least half of the raters dispute, listed below."
    if any(each.word in ("looks fine", "in doubt") for each in found.trust):
        second = " Have two people rate it." if not all(each.read_twice for each in found.trust) else ""
        yield (
            strong("To settle the rest,"),
            (" export a packet with a larger ", name("--size"), " and fewer ", name("--prefix"), f" options.{second}"),
        )
