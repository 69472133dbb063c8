"""What undermines a run. A report says it before anything else."""

from collections.abc import Iterator, Sequence

from lab.analysis import threats, verdicts
from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.report.addition import Addition
from lab.report.links import rate, to_replies
from lab.report.numbers import percent
from lab.report.parts import Line, Span, listed, name, strong
from lab.report.spelling import spelled
from lab.study.census import Census
from lab.study.starter import fixtures_of
from lab.study.types import NO_PREFIX, Selector

_MOST_SHARES = 4


def caveats(analysis: Analysis, additions: Sequence[Addition] = ()) -> list[Line]:
    checks = (
        _unfinished,
        _asked,
        _too_small,
        _missing_replies,
        _missing_verdicts,
        _own_settings,
        _no_comparator,
        _no_room,
    )
    lines = [
        *(line for each in additions for line in each.caveats),
        *(line for check in checks for line in check(analysis)),
    ]
    return spelled(lines, analysis.study.design.verdict_words)


def why_strict_fails(analysis: Analysis, unmet: threats.Unmet) -> str:
    problems = [f"{each.hypothesis.id} is {each.outcome}" for each in unmet.unsupported]
    if unmet.no_hypotheses:
        problems.append("the study has no hypothesis to support")
    if unmet.incomplete:
        problems.append("a --quick run is never complete" if analysis.run.manifest.quick else "the run is partial")
    return f"--strict is not met: {'; '.join(problems)}."


def _asked(analysis: Analysis) -> Iterator[Line]:
    forced = analysis.study.design.verdict == "forced"
    if forced:
        chosen = verdicts.chosen(analysis)
        against = f" The choice goes against {chosen.contradicted:,} of the {chosen.opening_with_one:,} that open with"
        yield (
            strong("Verdicts are forced."),
            " Where a reply gave none, a last line was added and the model chose only between SHIP and HOLD:"
            f" {chosen.replies:,} of {count(len(analysis.table), 'reply', 'replies')}.",
            f" Of those, {chosen.cut_off:,} had been cut off." if chosen.cut_off else "",
            f"{against} a verdict." if chosen.contradicted else "",
        )
    if changes := verdicts.changes_on_read_verdicts(analysis):
        said = [(name(each.subject), f" goes from “{each.with_all}” to “{each.read_alone}”") for each in changes]
        yield (
            strong("The answer differs on read verdicts alone."),
            (" Without those that were ", Span("forced" if forced else "asked for", link="#verdicts"), ", "),
            (listed(said), "."),
        )


def _too_small(analysis: Analysis) -> Iterator[Line]:
    if analysis.is_install_check:
        yield (
            strong("This shows a working install, and nothing about prompts."),
            (" The model ", name("tiny"), " is too small to review a plan."),
        )


def _missing_replies(analysis: Analysis) -> Iterator[Line]:
    if analysis.missing.empty:
        return
    total, first = len(analysis.missing), analysis.missing.to_dict("records")[0]
    by_arm = analysis.missing["prefix"].value_counts().items()
    arms: list[Line] = [(f"{n:,} under ", name(str(arm))) for arm, n in by_arm]
    if len(arms) > _MOST_SHARES:
        arms[_MOST_SHARES:] = [f"some under {count(len(arms) - _MOST_SHARES, 'other prompt')}"]
    yield (
        strong(f"{count(total, 'reply is', 'replies are')} missing:"),
        (" ", listed(arms), ". It is at " if total == 1 else ". One is at ", name(first["turn"]), " on "),
        (name(first["pair"]), f" ({first['twin']})."),
        " A missing reply is never scored, and a claim must hold whatever it would have said. ",
        (Span("The method", link="#method"), " names each, with its cause."),
    )


def _missing_verdicts(analysis: Analysis) -> Iterator[Line]:
    found = verdicts.many_missing(analysis)
    shares: list[Line] = [
        (
            Span(percent(share), link=to_replies(prefix=arm, turn=turn, twin=twin, show="no_verdict")),
            (" at ", name(turn), f" on {twin} plans under ", name(arm)),
        )
        for arm, turn, twin, share in found[:_MOST_SHARES]
    ]
    if len(found) > _MOST_SHARES:
        shares.append(Span(f"{len(found) - _MOST_SHARES} more such cases", link="#verdicts"))
    if shares:
        finishes = analysis.table.loc[analysis.table["verdict"].isna(), "finish"]
        total, cut = len(finishes), int((finishes == "length").sum())
        limit = (f"{cut:,} were cut off at {analysis.study.design.max_tokens:,} tokens: raise ", name("max_tokens"))
        causes = [
            cause for cause, n in ((limit, cut), (f"{total - cut:,} did not end on SHIP or HOLD", total - cut)) if n
        ]
        yield (
            strong("Many replies have no verdict:"),
            (" ", listed(shares), f". They never count as right. Of {total:,} in all, "),
            [(cause, ". ") for cause in causes],
        )


def _own_settings(analysis: Analysis) -> Iterator[Line]:
    if not_taken := analysis.run.manifest.engine.not_taken:
        yield (
            strong("The server did not sample as the design says."),
            (" It refuses or ignores ", listed(map(name, not_taken)), ", and went by its own settings."),
            " All prompts were treated alike, so they can be compared, but another engine may give other rates.",
        )


def _unfinished(analysis: Analysis) -> Iterator[Line]:
    manifest = analysis.run.manifest
    if analysis.partial:
        yield (
            strong("This run is partial:"),
            f" it has {len(analysis.table):,} of {analysis.planned:,} replies. Results may change as it goes on,"
            " and stopping when they look good makes them unreliable.",
        )
    if manifest.quick:
        pairs = Census.of(analysis.study.pairs.values())
        yield strong("This is a quick run"), f" on {pairs} and one seed. It is never complete or confirmatory."
    elif not analysis.partial and (departures := analysis.status.departures):
        yield strong("This run departs from its design."), " ", " ".join(departures)


def _no_comparator(analysis: Analysis) -> Iterator[Line]:
    manifest = analysis.run.manifest
    if analysis.baseline != NO_PREFIX and analysis.candidates and not (manifest.tryout or manifest.stage):
        yield (
            strong("Nothing here is compared with no prompt at all."),
            (" The design lacks ", name(NO_PREFIX), ", so the baseline is ", name(analysis.baseline)),
            ", which may itself hurt.",
        )


def _no_room(analysis: Analysis) -> Iterator[Line]:
    if analysis.is_install_check:
        return
    if accuracy := threats.at_ceiling(analysis):
        yield (
            strong("Accuracy is at its ceiling:"),
            (" ", name(analysis.baseline), " already gets "),
            (rate("accuracy", accuracy, Selector(prefix=analysis.baseline)), " right."),
            " These plans leave a prompt no room to do better. Add harder ones.",
        )
    if best := threats.at_floor(analysis):
        accuracy, arm = best
        obvious = {path.stem for path in fixtures_of("obvious").iterdir()}
        plainer = (", or plans with obvious flaws: ", name("lab init DIR --template obvious"))
        yield (
            strong("Accuracy is at its floor:"),
            (" at best it is ", rate("accuracy", accuracy, Selector(prefix=arm)), ", and always saying HOLD gets 50%."),
            " The model hardly tells flawed plans from sound ones. Try a larger model",
            "" if obvious >= analysis.study.pairs.keys() else plainer,
            ".",
        )
