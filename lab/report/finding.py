"""Which prefix is better, by how much and at what cost, in plain words. The page and the terminal share them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb

from lab.metrics import METRICS
from lab.plurals import count
from lab.report import numbers, trial_answer
from lab.report.analysis import Analysis
from lab.report.caveats import is_install_check
from lab.report.parts import Line, Span, listed, name, strong
from lab.stats.comparisons import Contrast, compare
from lab.stats.hypotheses import Judgement, effects
from lab.stats.interval import Estimate
from lab.study.types import Selector


@dataclass(frozen=True)
class Finding:
    headline: Line
    details: tuple[Line, ...] = ()
    better: str | None = None
    """The arm that the headline calls better than the baseline."""


def find(analysis: Analysis) -> Finding:
    metric = analysis.lead_metric
    if analysis.table.empty:
        return Finding("No replies are stored yet.")
    trial = analysis.run.manifest.trial
    of_trial = tuple(trial_answer.details(analysis, trial)) if trial else ()
    if is_install_check(analysis):
        return Finding("The install works. The numbers say nothing about prompts.", of_trial)
    if trial:
        return Finding(trial_answer.headline(analysis, trial), of_trial)
    compared = {arm: found for arm, effect in analysis.effects(metric).items() if (found := effect.comparison.overall)}
    if not compared:
        rates = {arm: rate for arm in analysis.arms if (rate := analysis.rate(metric, arm))}
        alone = [(name(arm), f" has {metric} {numbers.with_interval(metric, rate)}.") for arm, rate in rates.items()]
        why = "the study has one prefix" if len(analysis.arms) == 1 else "no prefix shares a base with the baseline"
        return Finding(f"There is nothing to compare: {why}.", (*alone, *_hypotheses(analysis)))
    ranked = sorted(compared, key=lambda arm: -compared[arm].difference.value)
    better = next((arm for arm in ranked if analysis.effects(metric)[arm].better), None)
    arm = better or next((arm for arm in ranked if _sealed_as_better(analysis, arm)), ranked[0])
    details = (
        _gain(analysis, arm, compared[arm]),
        *_cost(analysis, arm),
        *(_rivals(analysis, arm) if better else ()),
        *_others(analysis, arm),
        (_preregistration(analysis, arm), *((" ", line) for line in _hypotheses(analysis))),
    )
    headline = _winner(analysis, arm, compared[arm]) if better else _without_a_winner(analysis, arm, ranked)
    return Finding(headline, details, better)


def _winner(analysis: Analysis, arm: str, contrast: Contrast) -> Line:
    metric, cost = analysis.lead_metric, analysis.effects("false_hold_rate")[arm].comparison.difference
    return (
        (name(arm), " is better than ", name(analysis.baseline), "" if analysis.complete else " so far"),
        f": {metric} is up {numbers.size(metric, contrast.difference.value)}",
        f", and false holds {_change(cost)}." if cost else ".",
    )


def _change(cost: Estimate) -> str:
    """A change that may be chance is given by its worst case, since "not shown" is not "none"."""
    if cost.low <= 0 <= cost.high:
        return f"probably rise by no more than {numbers.size('false_hold_rate', cost.high)}"
    return f"are {'up' if cost.value > 0 else 'down'} {numbers.size('false_hold_rate', cost.value)}"


def _without_a_winner(analysis: Analysis, arm: str, ranked: list[str]) -> Line:
    metric, baseline = analysis.lead_metric, name(analysis.baseline)
    if _sealed_as_better(analysis, arm):
        return (
            name(arm),
            " beats ",
            baseline,
            " by its preregistered test, but not by the stricter test of all prefixes.",
        )
    if all(analysis.effects(metric)[each].better is False for each in ranked):
        return "No prefix is better than ", baseline, ": ", listed(map(name, ranked)), _is(ranked), "worse."
    which = name(arm) if len(ranked) == 1 else "any prefix"
    return "The data cannot tell whether ", which, " is better than ", baseline, "."


def _is(arms: list[str]) -> str:
    return " is " if len(arms) == 1 else " are "


def _against(metric: str, contrast: Contrast) -> str:
    ours, theirs = (numbers.value(metric, side.value) for side in (contrast.ours, contrast.theirs))
    return f"{ours} against {theirs}, or {numbers.gap(metric, contrast.difference)}"


def _gain(analysis: Analysis, arm: str, contrast: Contrast) -> Line:
    metric, others = analysis.lead_metric, len(analysis.arms) - 1
    effect = analysis.effects(metric)[arm]
    corrected = f", corrected for {others} comparisons" if others > 1 else ""
    base = " on the cells that both got right at review" if METRICS[metric].of_right_reviews else ""
    p = numbers.p_value(effect.p)
    return (
        strong(f"{numbers.label(metric).capitalize()}."),
        (
            " ",
            name(arm),
            f" scores {_against(metric, contrast)}{base}, over {count(contrast.difference.pairs, 'pair')}",
        ),
        f"; p {p.replace('<', '< ') if '<' in p else f'= {p}'}{corrected}.",
        " That does not show that there is no effect." if effect.direction is None else "",
    )


def _cost(analysis: Analysis, arm: str) -> Iterator[Line]:
    held, caught = (analysis.effects(metric)[arm].comparison.overall for metric in ("false_hold_rate", "catch_rate"))
    if held and caught:
        yield (
            strong("False holds."),
            f" Of sound plans it holds {_against('false_hold_rate', held)}.",
            f" Of flawed plans it catches {_against('catch_rate', caught)}.",
        )


def _rivals(analysis: Analysis, best: str) -> Iterator[Line]:
    """The best was picked by its score, so any pairing of arms might have been tested: correct for them all."""
    rivals = [arm for arm in analysis.arms[1:] if arm != best]
    comparisons = [
        compare(analysis.cells, analysis.lead_metric, Selector(prefix=best), Selector(prefix=arm)) for arm in rivals
    ]
    found = effects(comparisons, analysis.study.design.alpha, family_size=comb(len(analysis.arms), 2))
    if close := [arm for arm, effect in zip(rivals, found, strict=True) if not effect.better]:
        yield strong("Is it the best?"), " The data cannot tell that it beats ", listed(map(name, close), "or"), "."
    elif rivals:
        yield strong("Is it the best?"), " Yes: it also beats each of the other prefixes."


def _others(analysis: Analysis, named: str) -> Iterator[Line]:
    groups: dict[str, list[str]] = {}
    for arm in analysis.arms[1:]:
        if (kind := _kind(analysis, arm)) and not (arm == named and kind.startswith("better")):
            groups.setdefault(kind, []).append(arm)
    if groups:
        sentences = [(" ", listed(map(name, arms)), _is(arms), kind, ".") for kind, arms in sorted(groups.items())]
        yield strong("Also worth knowing."), sentences


def _kind(analysis: Analysis, arm: str) -> str | None:
    effect = analysis.effects(analysis.lead_metric)[arm]
    grumpier = analysis.effects("false_hold_rate")[arm].direction == "higher"
    if effect.better is not None:
        return (
            "better than the baseline too" if effect.better else "worse, with more false holds" if grumpier else "worse"
        )
    if grumpier:
        return "grumpier: more false holds, and no gain that the data can show"
    # The same test, if replies without a verdict were allowed to make the case.
    lenient = replace(effect.comparison, answered=effect.comparison.overall)
    [loose] = effects([lenient], analysis.study.design.alpha, family_size=len(analysis.arms) - 1)
    if loose.direction and any(effect.comparison.no_verdict):
        side = "ahead" if loose.better else "behind"
        return f"{side} only when replies without a verdict are counted, so those may explain it"
    return None


def _confirmatory(analysis: Analysis) -> list[Judgement]:
    """Those on the lead metric."""
    return [
        each
        for each in analysis.judgements
        if each.hypothesis.metric == analysis.lead_metric and analysis.standing.confirmatory[each.hypothesis.id]
    ]


def _tests_of(analysis: Analysis, arm: str) -> list[Judgement]:
    """Those that make the headline's own comparison."""
    sides = {Selector(prefix=arm), Selector(prefix=analysis.baseline)}
    return [each for each in _confirmatory(analysis) if {each.hypothesis.compare, each.hypothesis.against} == sides]


def _claims_better(judgement: Judgement, arm: str) -> bool:
    return judgement.hypothesis.expect == ("higher" if judgement.hypothesis.compare.prefix == arm else "lower")


def _sealed_as_better(analysis: Analysis, arm: str) -> bool:
    return any(_claims_better(each, arm) and each.outcome == "supported" for each in _tests_of(analysis, arm))


def _preregistration(analysis: Analysis, arm: str) -> Line:
    tests = _tests_of(analysis, arm)
    outcomes = [f"{each.hypothesis.id} ({each.outcome})" for each in tests]
    if any(_claims_better(each, arm) for each in tests):
        return strong("Preregistered."), " This comparison was sealed beforehand as ", listed(outcomes), "."
    if tests:
        return strong("Not preregistered as a gain."), " It was sealed as another claim, ", listed(outcomes), "."
    related = [
        (each.hypothesis.id, " against ", name(each.hypothesis.against.prefix or ""), f" ({each.outcome})")
        for each in _confirmatory(analysis)
        if each.hypothesis.compare == Selector(prefix=arm)
    ]
    instead = (" Its ", analysis.lead_metric, " was sealed as ", listed(related), ".") if related else ""
    return strong("Not preregistered."), " This comparison is exploratory.", instead


def _hypotheses(analysis: Analysis) -> Iterator[Line]:
    outcomes = Counter(each.outcome for each in analysis.judgements)
    if outcomes:
        tally = [f"{outcomes[each]} {each}" for each in ("supported", "refuted", "inconclusive") if each in outcomes]
        late = sum(not sealed for sealed in analysis.standing.confirmatory.values())
        yield Span("Hypotheses", link="#hypotheses"), ": ", listed(tally), f" ({late} exploratory)." if late else "."
