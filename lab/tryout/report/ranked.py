"""A ranking of several prompts, as sentences, rows and data."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lab.analysis.ranking import Placing
from lab.report import claims, numbers
from lab.report.parts import Folded, Line, Paragraph, Section, Table, aside, listed, name, plain, strong
from lab.report.sections.answer import against_baseline
from lab.report.summary import numbers_of, tested_range
from lab.tryout.outcome import TryOutcome

HEADER = ("Place", "Prompt", "Is it better?", "Discrimination", "Cannot be told apart from")


def headline(outcome: TryOutcome, own: Line) -> Line:
    """`own` is what a try of one prompt would say of the prompt that the answer is about."""
    standings, first = outcome.standings, outcome.standing
    words = {each.arm: outcome.analysis.readings[each.arm].word for each in standings}
    prompts = f"the {len(standings)} prompts"
    if outcome.reading.accuracy.comparison.lacks:
        return f"Nothing ranks {prompts}. ", own
    if outcome.best:
        return name(first.arm), f" is the best of {prompts}: it beats each of the others. ", own
    if outcome.reading.skill.better:
        rivals = _names([each.arm for each in standings if each is not first and each.arm not in first.beats], "or")
        return "No prompt is shown to be the best. ", own, " The data cannot tell that it beats ", rivals, "."
    lead = f"None of {prompts} is shown to be better than no prompt at all."
    if set(words.values()) == {"worse"}:
        lead = f"Each of {prompts} is worse than no prompt at all."
    if first.place is None:
        return lead, " There is too little data to rank them."
    if not any(each.beats for each in standings):
        return lead, " No two can be told apart, so their order may be chance."
    return lead, (" ", name(first.arm), " beats ", _names(first.beats), ".") if first.beats else ""


def details(outcome: TryOutcome) -> Iterator[Line]:
    for each in outcome.standings:
        word = outcome.analysis.readings[each.arm].word
        phrases = {"cannot tell": " is not shown to differ from", "promising": " is promising against"}
        said = phrases.get(word, f" is {word} than")
        yield (
            (strong(f"Place {each.place}."), " ") if each.place else "",
            (name(each.arm), said, " no prompt"),
            ", and not shown to be better. " if word in ("stricter", "softer") else ". ",
            ("It cannot be told apart from ", _level_with(each), ".")
            if each.level_with
            else "It is told apart from every other.",
        )
    if repeated := [arm for arm, files in Counter(each.arm for each in outcome.tryout.origins).items() if files > 1]:
        yield strong("Tried once:"), " ", _names(repeated), ", whose text more than one file gives."
    yield (
        (strong("The figures"), " are for ", name(outcome.subject), f", picked from {len(outcome.standings)}"),
        " by its score, which flatters its estimates. Words and ranges are corrected for that.",
    )


def section(outcome: TryOutcome) -> Section:
    if not outcome.standings or outcome.analysis.table.empty or outcome.analysis.is_install_check:
        return Section("ranking", "Ranking", [])
    rows: list[list[Line]] = [
        [
            (_place(each), aside(_places(each)) if each.place else ""),
            name(each.arm),
            against_baseline(outcome.analysis, each.arm),
            claims.cell(outcome.analysis.readings[each.arm].skill),
            _level_with(each),
        ]
        for each in outcome.standings
    ]
    results = {True: "beats it", False: "loses to it", None: "cannot tell"}
    duels: list[list[Line]] = [
        [name(each.arm), name(other), results[effect.better], claims.cell(effect)]
        for each in outcome.standings
        for other, effect in each.duels.items()
    ]
    note = (
        "Places follow discrimination against no prompt at all, in flaws caught in 100. Beneath each are the places "
        "that the prompt may truly hold. Where only bounds are known, the one nearest to 0 is used. Two prompts are "
        "told apart by a test of one against the other, corrected for all pairings, and not by whether their ranges "
        "overlap. Failing that does not make them equal: A may not be told from B, nor B from C, while A beats C."
    )
    folded = Folded("Each against each", [Table(("Prompt", "Against", "Result", "Discrimination"), duels)])
    return Section("ranking", "Ranking", [Table(HEADER, rows), Paragraph(note, "note"), folded])


def printed_rows(outcome: TryOutcome) -> Iterator[list[str]]:
    for each in outcome.standings:
        yield [
            f"{each.place} ({_places(each)})" if each.place else numbers.NOTHING,
            each.arm,
            against_baseline(outcome.analysis, each.arm).text,
            claims.gap(outcome.analysis.readings[each.arm].skill),
            plain(_level_with(each)),
        ]


def summary_of(outcome: TryOutcome) -> list[dict[str, object]] | None:
    """For `summary.json`. The install check ranks nothing."""
    if not outcome.standings or outcome.analysis.is_install_check:
        return None
    return [
        {"prefix": each.arm, "word": reading.word, "place": each.place, "places": list(each.places)}
        | {"best": each.arm == outcome.best, "beats": each.beats, "not_told_from": each.level_with}
        | numbers_of(reading.skill.comparison.difference)
        | {"tested": tested_range(reading.skill), "basis": reading.skill.comparison.basis}
        for each in outcome.standings
        for reading in [outcome.analysis.readings[each.arm]]
    ]


def _place(standing: Placing) -> str:
    return str(standing.place or numbers.NOTHING)


def _places(standing: Placing) -> str:
    highest, lowest = standing.places
    return "shown" if highest == lowest else f"{highest} to {lowest}"


def _level_with(standing: Placing) -> Line:
    if len(standing.level_with) > 2 and not (standing.beats or standing.beaten_by):
        return "any other"
    return _names(standing.level_with, "or") if standing.level_with else numbers.NOTHING


def _names(arms: Sequence[str], word: str = "and") -> Line:
    return listed(map(name, arms), word)
