"""What `lab try` prints: where it writes, what it will be able to show, and the answer."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from lab.cli.console import say, table
from lab.cli.report import print_replay_limit, require_support
from lab.conversation.blocks import size_of
from lab.errors import StrictNotMet
from lab.report import claims, numbers, trial_answer, trial_forecast, trial_parts
from lab.report.analysis import Analysis, analyse
from lab.report.caveats import caveats
from lab.report.excerpt import excerpt
from lab.report.finding import find
from lab.report.parts import plain
from lab.report.write import write_report
from lab.run.job import Job
from lab.store.run import Run
from lab.store.trial import Part, Trial
from lab.study.load import PREREGISTRATION
from lab.trial.length import estimated_tokens
from lab.trial.prompts import Prompt
from lab.trial.sizing import ablation_replies
from lab.trial.stages import Findings

_PART_WIDTH = 60


def print_start(root: Path, on_starter: bool, prompt: Prompt, parts: Sequence[Part]) -> None:
    say(f"Writing to {root.absolute()}")
    if on_starter and Path(PREREGISTRATION).is_file():
        say("This uses the starter pairs. For those of the study that you are in, add: --study .")
    if parts:
        say("", f"{prompt.path} has {len(parts)} parts (tokens are estimated):")
        table(("part", "tokens", "text"), ((str(n), *_shown(part)) for n, part in enumerate(parts, 1)))


def print_plan(job: Job) -> None:
    study, trial = job.study, job.trial
    assert trial is not None
    ours, theirs = (
        f"{arm} (about {estimated_tokens(text):,} tokens)" if (text := study.prefixes.get(arm)) else "no prompt at all"
        for arm in (trial.prompt, trial.against)
    )
    voices = f"the {' and '.join(study.voices)} {'voice' if len(study.voices) == 1 else 'voices'}"
    say("", f"Comparing {ours} with {theirs} on {study.design.model}, in {voices}.", str(size_of(study)))
    if study.reference:
        say("The reference arms measure the model's own curve. Later tries on this model and these pairs reuse them.")
    say(*job.departures, *trial_forecast.of_time(study, trial))
    say("Sealed before the first reply:")
    for each in study.hypotheses:
        within = f" (margin {numbers.size(each.metric, each.margin)})" * each.expect.startswith("not_")
        say(f"  {each.id} {(each.claim or '').removesuffix('.')}{within}.")
    say(*trial_forecast.of_hypotheses(study, trial, job.quick))
    if ablation := trial.ablation:
        reviews = ablation_replies(study, len(ablation.parts), rounds=1)
        say(f"Then the parts: {reviews:,} reviews, and more for each cut. {trial_forecast.of_parts(study, ablation)}")
    say("")


def finish(run: Run, strict: bool) -> None:
    analysis, trial = analyse(run), run.manifest.trial
    assert trial is not None
    page = write_report(analysis)
    _print_false_holds(analysis, trial)
    if analysis.ablation:
        _print_parts(analysis.ablation)
    if warnings := caveats(analysis):
        say("", *(plain(line).strip() for line in warnings))
    print_replay_limit(run)
    finding = find(analysis)
    say("", plain(finding.headline), *(f"  {plain(line)}" for line in finding.details), "")
    if analysis.ablation and analysis.ablation.recommended:
        say(f"The trimmed prompt: {page.with_name(trial_parts.TRIMMED)}")
    say(f"To write the report again: {shlex.join(['lab', 'report', run.name, '--study', str(run.root)])}", str(page))
    if trial.gate and analysis.complete:
        _apply_gate(analysis)
    elif strict:
        require_support(analysis)


def _shown(part: Part) -> tuple[str, str]:
    return f"{estimated_tokens(part.body):,}", excerpt(part.body, _PART_WIDTH)


def _print_false_holds(analysis: Analysis, trial: Trial) -> None:
    if (found := trial_answer.new_false_holds(analysis, trial)).count:
        say("", plain(trial_answer.about_false_holds(found, trial)))
        say(*(f"  {pair}: {excerpt(text)}" for pair, text in found.samples))


def _print_parts(found: Findings) -> None:
    say("")
    table(
        ("part", "verdict", "effect on accuracy", "tokens", "text"),
        (
            (
                str(number),
                trial_parts.verdict_on(effect).text,
                claims.gap(effect),
                *_shown(part),
            )
            for number, (part, effect) in enumerate(zip(found.plan.parts, found.effects, strict=True), 1)
        ),
    )


def _apply_gate(analysis: Analysis) -> None:
    if analysis.update == "worse":
        raise StrictNotMet(f"The gate fails: the new prompt {plain(trial_answer.what_fails(analysis))}.")
    if analysis.update == "cannot tell":
        raise StrictNotMet("The gate fails: the data cannot tell. That does not show harm; more pairs could settle it.")
