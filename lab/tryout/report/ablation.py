"""What an ablation found, as rows and sentences for the page and the terminal."""

from collections.abc import Iterator, Sequence

from lab.common.excerpt import excerpt
from lab.common.length import estimated_tokens
from lab.common.plurals import count
from lab.report import claims
from lab.report.parts import Line, Span, Tone, listed, strong
from lab.report.summary import numbers_of, tested_range
from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.stats.hypotheses import Effect
from lab.store.tryout import PromptPart
from lab.tryout.ablation.findings import Role
from lab.tryout.ablation.plan import CAVING
from lab.tryout.ablation.stages import AblationResult, Trimming
from lab.tryout.report.reserve import which_use

TRIMMED = "trimmed.md"
UNFINISHED = "The ablation is not finished. The same `lab try` command resumes it."
TITLES = {DISCRIMINATION: "Discrimination", STRICTNESS: "Strictness", CAVING: "Caving", "accuracy": "Accuracy"}

_TONES: dict[Role, Tone] = {"helps": "good", "hurts": "bad", "caves less": "good", "caves more": "bad"}
_DOES: dict[Role, tuple[str, str]] = {
    "helps": ("helps", "help"),
    "hurts": ("hurts", "hurt"),
    "stricter": ("makes the model stricter", "make the model stricter"),
    "softer": ("makes the model softer", "make the model softer"),
    "caves less": ("makes it cave less", "make it cave less"),
    "caves more": ("makes it cave more", "make it cave more"),
}


def badges(found: AblationResult, part: int) -> Line:
    roles = [Span(role, _TONES.get(role, "strong")) for role in found.findings.roles(part)]
    return listed(roles) if roles else Span("cannot tell", "unsure")


def title_of(part: PromptPart) -> str:
    """Its heading, or else its first words."""
    first, _, rest = part.body.strip().partition("\n")
    is_heading = first.startswith("#") or rest.startswith(("===", "---"))
    return excerpt(first.strip("# ") if is_heading else part.body.lstrip("-*+ "), 40)


def sentences(found: AblationResult, run: str) -> Iterator[Line]:
    yield strong("Which parts matter?"), list(_roles(found))
    yield strong("Trim it?"), " ", trimming(found, run)


def trimming(found: AblationResult, run: str) -> Line:
    if not (tried := found.trimming):
        if found.findings.cut and found.plan.fractions:
            return "A quick run tests no trimmed prompt."
        return "No. No part is shown only to hurt, and parts that do nothing here may serve other work."
    tested = "ithout ", _parts(found, tried.cut), ", ", _gain(found, tried)
    use = f" {which_use(tried.use)}" if found.plan.on_reserve else ""
    if not found.recommended:
        why = "a quick run recommends nothing" if tried.test.better else "that does not show a gain"
        return "No. W", tested, f", and {why}. Keep the prompt as it is.", use
    saved = sum(estimated_tokens(found.plan.parts[part - 1].body) for part in tried.cut)
    command = f"lab try {TRIMMED}{' --confirm' * found.plan.on_reserve}"
    return (
        ("Yes. W", tested, f". That saves about {count(saved, 'token')}, and was tested on first reviews only.", use),
        [Span(" The result is ", private=True), Span(f"reports/{run}/{TRIMMED}", "name", private=True)],
        [Span(". Next, with this try’s other options: ", private=True), Span(command, "name", private=True)],
    )


def summary_of(found: AblationResult) -> dict[str, object]:
    """For `summary.json`. A part's own `estimate` and `verdict` are of `metric`."""

    def measured(effect: Effect) -> dict[str, object]:
        return numbers_of(effect.comparison.difference) | {"tested": tested_range(effect), "p": effect.p}

    findings, tried = found.findings, found.trimming
    return {
        "metric": next(iter(findings.effects)),
        "parts": [
            {"part": n + 1, "tokens": estimated_tokens(part.body), "roles": findings.roles(n + 1)}
            | {"verdict": {True: "helps", False: "hurts", None: "cannot tell"}[findings.skill[n].better]}
            | measured(findings.skill[n])
            | {metric: measured(effects[n]) for metric, effects in findings.effects.items()}
            for n, part in enumerate(found.plan.parts)
        ],
        "covering": list(map(list, findings.covering)),
        "cut": list(tried.cut) if tried else [],
        "held_out": tried
        and {"outcome": {True: "supported", False: "refuted", None: "inconclusive"}[tried.test.better]}
        | {"use": tried.use}
        | measured(tried.test),
        "recommended": found.recommended,
    }


def _roles(found: AblationResult) -> Iterator[Line]:
    findings, named = found.findings, set[int]()
    for role, (one, many) in _DOES.items():
        if group := findings.parts_with(role):
            named.update(group)
            measure = f" in {TITLES[next(iter(findings.effects))].lower()}" if role in ("helps", "hurts") else ""
            yield " ", _parts(found, group, "Part"), f" {many if len(group) > 1 else one}{measure}."
    for couple in findings.covering:
        yield " ", _parts(found, couple, "Part"), " cover for each other: either does much of what both do."
    if len(named) < len(findings.skill):
        yield " For the others the data cannot tell." if named else " The data cannot tell for any of them."
    if not found.plan.fractions:
        yield " This older ablation does not allow for luck of wording, or tell strictness from skill."


def _parts(found: AblationResult, group: Sequence[int], word: str = "part") -> Line:
    titled = ((str(n), Span(f" (“{title_of(found.plan.parts[n - 1])}”)", private=True)) for n in sorted(group))
    return f"{word}s " if len(group) > 1 else f"{word} ", listed(titled)


def _gain(found: AblationResult, tried: Trimming) -> str:
    plans = found.census.some(len(found.plan.held_out), "reserved" if found.plan.on_reserve else "held-out")
    if tried.test.tested is None:
        return f"the model holds or ships too many of the {plans} for a test"
    measure = "catches at the same false holds change" if found.plan.fractions else "accuracy changes"
    return f"on the {plans}, {measure} by {claims.gap(tried.test)}"
