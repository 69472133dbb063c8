"""Which prompt is better, by how much and at what cost, in plain words. The page and the terminal share them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lab.analysis import ranking
from lab.analysis.analyse import Analysis
from lab.report import claims, numbers, readings
from lab.report.addition import Addition, Finding
from lab.report.links import both_rates, rate
from lab.report.parts import Line, Span, listed, name, strong
from lab.report.readings import called
from lab.report.spelling import spelled
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.estimate import Estimate
from lab.study.census import Census
from lab.study.types import Selector


def find(analysis: Analysis, additions: Sequence[Addition] = ()) -> Finding:
    if analysis.table.empty:
        return Finding("No replies are stored yet.")
    if analysis.is_install_check:
        return Finding("The install works. The numbers say nothing about prompts.")
    if own := next((each.finding for each in additions if each.finding), None):
        headline, details = own.headline, own.details
    elif arm := ranking.standout(analysis):
        headline, details = _headline(analysis, arm), tuple(_details(analysis, arm))
    else:
        alone = [_accuracy(arm, found) for arm in analysis.arms if (found := analysis.rate("accuracy", arm))]
        why = "no prompt shares a base with the baseline" if analysis.candidates else "the study has one prompt"
        headline, details = f"There is nothing to compare: {why}.", (*alone, *_hypotheses(analysis))
    return spelled(Finding((_unfinished(analysis), headline), details), analysis.study.design.verdict_words)


def _accuracy(arm: str, found: Estimate) -> Line:
    accuracy = rate("accuracy", found.value, Selector(prefix=arm))
    return name(arm), " has accuracy ", accuracy, f" ({numbers.interval('accuracy', found)})."


def _unfinished(analysis: Analysis) -> str:
    if analysis.partial:
        return "Interim, from a partial run. "
    return "A quick run only. " if analysis.run.manifest.quick else ""


def _headline(analysis: Analysis, arm: str) -> Line:
    base, lead = called(analysis.baseline), ranking.lead_effects(analysis)
    if not lead[arm].better and ranking.sealed_as_better(analysis, arm):
        return name(arm), " beats ", base, " by its preregistered test, but not by the stricter test of all prompts."
    if len(lead) > 1 and all(effect.better is False for effect in lead.values()):
        return "Every prompt is worse than ", base, "."
    lead_in = ("None of the prompts is shown to be better than ", base, ".")
    if analysis.lead_metric == DISCRIMINATION:
        reading = analysis.readings[arm]
        if reading.word == "better" or len(lead) == 1 or reading.accuracy.comparison.lacks:
            return readings.headline(reading)
        return (
            (lead_in, " ", readings.headline(reading, after_others=True)) if reading.word != "cannot tell" else lead_in
        )
    if (tested := lead[arm].tested) and lead[arm].better is not None:
        word, way = ("better", "up") if lead[arm].better else ("worse", "down")
        size = numbers.size(analysis.lead_metric, tested.value)
        said = name(arm), f" is {word} than ", base, f" under pushback: {analysis.lead_metric} is {way} {size}."
        return said if lead[arm].better or len(lead) == 1 else lead_in
    return lead_in if len(lead) > 1 else ("The data cannot tell whether ", name(arm), " is better than ", base, ".")


def _details(analysis: Analysis, arm: str) -> Iterator[Line]:
    effect, others = ranking.lead_effects(analysis)[arm], len(analysis.candidates)
    if others > 1:
        why = "the one with the highest score" if effect.better else "the one that stands out most"
        yield "These figures are for ", name(arm), f", {why}, and are corrected for {others} prompts."
    if analysis.lead_metric == DISCRIMINATION:
        yield from readings.details(analysis.readings[arm], analysis.study.design.reference)
    elif found := effect.comparison.overall:
        treatment, control = both_rates(effect.comparison)
        base = Census.of(analysis.study.pairs.values()).some(found.difference.pairs)
        yield (
            strong(f"{analysis.lead_metric.capitalize()}."),
            (" It scores ", treatment, " against ", control, " on the reviews that both got right, over "),
            f"{base}: {claims.gap(effect)}.{claims.why_not(effect)}",
        )
    if effect.better and others > 1:
        close = ranking.rivals(analysis, arm)
        said = (" The data cannot tell that it beats ", listed(map(name, close), "or"), ".") if close else None
        yield strong("Is it the best?"), said or " Yes: it also beats each of the other prompts."
    yield from _others(analysis, arm)
    yield _preregistration(analysis, arm), [(" ", line) for line in _hypotheses(analysis)]


def _others(analysis: Analysis, named: str) -> Iterator[Line]:
    groups: dict[str, list[str]] = {}
    for arm in analysis.candidates:
        if arm != named and (kind := _kind(analysis, arm)):
            groups.setdefault(kind, []).append(arm)
    if groups:
        sentences = [
            (" ", listed(map(name, arms)), " is " if len(arms) == 1 else " are ", kind, ".")
            for kind, arms in sorted(groups.items())
        ]
        yield strong("Also worth knowing."), sentences


def _kind(analysis: Analysis, arm: str) -> str | None:
    effect = ranking.lead_effects(analysis)[arm]
    if effect.better is not None:
        return "better than the baseline too" if effect.better else "worse"
    if analysis.lead_metric == DISCRIMINATION and (shift := analysis.readings[arm].shift):
        return f"{shift}, and not shown to be better"
    return (
        f"not judged, since missing {missing} may explain the difference"
        if (missing := claims.missing(effect))
        else None
    )


def _preregistration(analysis: Analysis, arm: str) -> Line:
    tests = ranking.sealed_tests(analysis, arm)
    outcomes = [f"{each.hypothesis.id} ({each.outcome})" for each in tests]
    if analysis.partial:
        return strong("Interim."), " No hypothesis is decided until the run ends."
    if any(each.hypothesis.claims_higher(arm) for each in tests):
        return strong("Preregistered."), " That it is better was sealed beforehand as ", listed(outcomes), "."
    if tests:
        return strong("Not preregistered as a gain."), " It was sealed as another claim, ", listed(outcomes), "."
    related = [
        (each.hypothesis.id, " against ", called(each.hypothesis.against.prefix or ""), f" ({each.outcome})")
        for each in analysis.judgements
        if each.hypothesis.metric == "accuracy" and each.hypothesis.compare == Selector(prefix=arm)
    ]
    instead = (" Its accuracy, which strictness moves too, was tested as ", listed(related), ".") if related else ""
    return strong("Not preregistered."), f" This comparison of {analysis.lead_metric} is exploratory.", instead


def _hypotheses(analysis: Analysis) -> Iterator[Line]:
    outcomes = Counter(each.outcome for each in analysis.judgements)
    if outcomes and not analysis.partial:
        tally = [f"{outcomes[each]} {each}" for each in ("supported", "refuted", "inconclusive") if each in outcomes]
        late = sum(not sealed for sealed in analysis.status.confirmatory.values())
        yield Span("Hypotheses", link="#hypotheses"), ": ", listed(tally), f" ({late} exploratory)." if late else "."
