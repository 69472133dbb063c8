"""What an ablation found, as rows and sentences for the page and the terminal."""

from collections.abc import Iterator

from lab.common.plurals import count
from lab.report import claims, numbers
from lab.report.parts import Line, Span, listed, name, strong
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect
from lab.tryout.length import estimated_tokens
from lab.tryout.stages import AblationResult

TRIMMED = "trimmed.md"
UNFINISHED = "The ablation is not finished. The same `lab try` command resumes it."


def verdict_on(effect: Effect) -> Span:
    return {True: Span("helps", "good"), False: Span("hurts", "bad"), None: Span("cannot tell", "unsure")}[
        effect.better
    ]


def sentences(found: AblationResult) -> Iterator[Line]:
    groups = {
        better: [number for number, effect in enumerate(found.effects, 1) if effect.better is better]
        for better in (True, False)
    }
    named = [
        (" ", _parts(group, "Part"), f" {verb}s." if len(group) == 1 else f" {verb}.")
        for verb, group in (("help", groups[True]), ("hurt", groups[False]))
        if group
    ]
    rest = " For the others the data cannot tell." if any(effect.better is None for effect in found.effects) else ""
    yield strong("Which parts change accuracy?"), (named, rest) if named else " The data cannot tell for any of them."
    yield strong("Trim it?"), " ", _trimming(found)


def summary_of(found: AblationResult) -> dict[str, object]:
    """For `summary.json`."""

    def measured(difference: Estimate | None) -> dict[str, float | None]:
        values = (difference.value, difference.low, difference.high) if difference else (None,) * 3
        return dict(zip(("estimate", "low", "high"), values, strict=True))

    test = found.test
    return {
        "parts": [
            {"part": number, "tokens": estimated_tokens(part.body), "verdict": verdict_on(effect).text, "p": effect.p}
            | measured(effect.comparison.difference)
            for number, (part, effect) in enumerate(zip(found.plan.parts, found.effects, strict=True), 1)
        ],
        "cut": [each.part for each in found.cuts],
        "held_out": test and {"outcome": test.outcome, "p": test.p} | measured(test.comparison.difference),
        "recommended": found.recommended,
    }


def _parts(group: list[int], word: str = "part") -> Line:
    return f"{word}s " if len(group) > 1 else f"{word} ", listed(map(str, group))


def _trimming(found: AblationResult) -> Line:
    if not (found.test and found.test.comparison.difference):
        return "No. No part seemed to hurt on the selection half, and parts that do nothing here may serve other work."
    cut = [each.part for each in found.cuts]
    saved = sum(estimated_tokens(found.plan.parts[part - 1].body) for part in cut)
    gap = claims.gap(found.test)
    tested = f", accuracy on the {found.census.some(len(found.plan.held_out), 'held-out')} changes by {gap}"
    if found.recommended:
        tested += f", which passes the sealed one-sided test at p {numbers.p_value(found.test.p)}"
        only = f" It saves about {count(saved, 'token')}, and was tested on first reviews only."
        only += " Accuracy can rise by a shift of strictness alone: try the two against each other to tell."
        return "Yes: ", name(TRIMMED), " is recommended. Without ", _parts(sorted(cut)), tested, ".", only
    why = "a quick run recommends nothing" if found.test.outcome == "supported" else "that does not show a gain"
    return "No. Without ", _parts(sorted(cut)), tested, f", and {why}. Keep the prompt as it is."
