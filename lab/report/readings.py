"""Better, worse, stricter or softer, in sentences. A study's answer and a try's share them."""

from collections.abc import Iterator

from lab.analysis.reading import Reading, Word
from lab.report import claims, numbers
from lab.report.links import both_rates
from lab.report.parts import Line, Span, Tone, name, strong
from lab.scoring.expected import Twin, expected_verdict
from lab.study.types import NO_PREFIX

_TONES: dict[Word, Tone] = {"better": "good", "worse": "bad", "cannot tell": "unsure"}
_UNSEEN: dict[Twin, str] = {
    "flawed": "Catches, accuracy and strictness are not measured, and always saying SHIP would look perfect.",
    "sound": "False holds, accuracy and strictness are not measured, and always saying HOLD would look perfect.",
}


def called(arm: str) -> Line:
    return "no prompt at all" if arm == NO_PREFIX else name(arm)


def badge(word: Word) -> Span:
    return Span(word, _TONES.get(word, "strong"))


def headline(reading: Reading, after_others: bool = False) -> Line:
    """`after_others` is for a sentence that follows one which says that no prompt is shown to be better."""
    arm, base, word = name(reading.arm), called(reading.against), reading.word
    if reading.skill.better is not None:
        also = f" It is also {reading.shift}." if reading.shift else ""
        return (
            arm,
            " is promising against " if word == "promising" else f" is {word} than ",
            base,
            f": {_catches(reading)}.",
            also,
        )
    if lacks := reading.accuracy.comparison.lacks:
        return "The data cannot tell whether ", arm, " is better than ", base, f": {claims.lack(lacks)}."
    if word == "cannot tell":
        return "The data cannot tell whether ", arm, " is better than ", base, ".", _mistakes(reading)
    rest = "" if after_others else (" than ", base, ", and is not shown to be better")
    return arm, f" is {word}", rest, ".", _mistakes(reading)


def details(reading: Reading, has_reference: bool) -> Iterator[Line]:
    if lacks := reading.accuracy.comparison.lacks:
        yield strong("One label only."), f" {_UNSEEN[lacks]} Add plans labelled {expected_verdict(lacks).lower()}."
        return
    yield strong("Discrimination."), " ", _skill(reading, has_reference)
    weighted = claims.weighted(reading.accuracy.comparison)
    if reading.strictness.comparison.overall:
        if reading.strictness.direction and not reading.shift:
            word = "No shift is shown beyond what a change of skill would bring"
        else:
            word = (reading.shift or "cannot tell").capitalize()
        treatment, control = both_rates(reading.strictness.comparison)
        yield (
            (
                strong("Strictness."),
                f" {word}. It holds ",
                treatment,
                f" of all plans{weighted}, against ",
                control,
                ": ",
            ),
            f"{claims.gap(reading.strictness)}.{claims.why_not(reading.strictness)}",
        )
    if reading.accuracy.comparison.overall:
        word = {True: "Fewer mistakes", False: "More mistakes", None: "Cannot tell"}[reading.accuracy.better]
        treatment, control = both_rates(reading.accuracy.comparison)
        asked = f" Only asked to be {reading.shift}, the model reaches about "
        yield (
            (
                strong("Accuracy."),
                f" {word}. It gets ",
                treatment,
                f" of reviews right{weighted}, against ",
                control,
                ": ",
            ),
            f"{claims.gap(reading.accuracy)}.{claims.why_not(reading.accuracy)}",
            (asked, Span(numbers.percent(reading.by_asking), link="#catches"), ".") if reading.by_asking else "",
        )


def _catches(reading: Reading) -> str:
    skill = reading.skill
    assert skill.tested
    flaws = f"{abs(skill.tested.value) * 100:.{0 if abs(skill.tested.value) >= 0.015 else 1}f}"
    more = "more" if skill.better else "fewer"
    if skill.comparison.basis == "concavity":
        return f"it catches about {flaws} {more} flaws in 100 than any shift of strictness could explain"
    return f"at the same false holds it catches {flaws} {more} flaws in 100"


def _mistakes(reading: Reading) -> str:
    if reading.accuracy.better is None:
        return ""
    if not reading.accuracy.better:
        return " It makes more mistakes."
    if reading.by_asking:
        return f" It makes fewer mistakes, but just asking the model to be {reading.shift} does as much."
    if reading.skill.comparison.basis == "curve" and not reading.shift:
        return " It makes fewer mistakes, but luck of wording may explain that."
    return " It makes fewer mistakes, but a shift of strictness may explain that."


def _skill(reading: Reading, has_reference: bool) -> str:
    skill = reading.skill
    word = "Cannot tell" if skill.better is None else reading.word.capitalize()
    if skill.tested is None:
        return f"{word}.{claims.why_not(skill)}"
    found = f"{word}. At the same false holds, its catches differ by {claims.gap(skill)}"
    if skill.comparison.basis == "curve":
        return f"{found}, allowing for what rewording alone does.{claims.why_not(skill)}"
    lack = (
        "The reference arms did not measure the curve that far"
        if has_reference
        else "This run measured neither the model’s curve nor what rewording alone does"
    )
    return f"{found}. {lack}, so the range allows for any curve.{claims.why_not(skill)}"
