"""What `lab try` prints: where it writes, what it will be able to show, and the answer."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from lab.common.excerpt import excerpt
from lab.common.length import estimated_tokens
from lab.conversation.blocks import Block, size_of
from lab.report import claims, numbers
from lab.report.addition import Addition
from lab.report.caveats import caveats
from lab.report.parts import listed, plain
from lab.run.job import Job
from lab.run.watcher import Watcher
from lab.store.run import Run
from lab.store.tryout import PromptPart
from lab.study.load import PREREGISTRATION
from lab.terminal.console import say, table
from lab.terminal.first_look import print_rates
from lab.terminal.headline import print_finding, print_replay_limit
from lab.terminal.progress import Progress
from lab.tryout.ablation.plan import replies_at_most
from lab.tryout.ablation.stages import AblationResult
from lab.tryout.outcome import TryOutcome
from lab.tryout.prompt_files.read import PromptFile
from lab.tryout.report import ablation, forecast, ranked, went_wrong
from lab.tryout.run import TryWatcher

_PART_WIDTH = 60


class PrintedTry(TryWatcher):
    def __init__(self, dry_run: bool = False) -> None:
        self._writing, self._sealed = ("It would write", "It would seal") if dry_run else ("Writing", "Sealed")

    def read(self, prompts: Sequence[PromptFile]) -> None:
        for prompt in prompts:
            if prompt.notes:
                say(f"{prompt.label}:", *(f"  {note}" for note in prompt.notes))

    def start(self, root: Path, on_starter: bool, prompt: PromptFile, parts: Sequence[PromptPart]) -> None:
        say(f"{self._writing} to {root.absolute()}")
        if on_starter and Path(PREREGISTRATION).is_file():
            say("This uses the starter pairs. For those of the study that you are in, add: --study .")
        if parts:
            say("", f"{prompt.label} has {len(parts)} parts (tokens are estimated):")
            table(("part", "tokens", "text"), ((str(n), *_shown(part)) for n, part in enumerate(parts, 1)))

    def planned(self, job: Job) -> None:
        study, tryout = job.study, job.tryout
        assert tryout is not None
        *tried, control = (
            f"{arm} (about {estimated_tokens(text):,} tokens)"
            if (text := study.prefixes.get(arm))
            else "no prompt at all"
            for arm in (*tryout.candidates, tryout.against)
        )
        treatment = f"{plain(listed(tried))} with each other and" if tryout.others else tried[0]
        voices = f"the {' and '.join(study.voices)} {'voice' if len(study.voices) == 1 else 'voices'}"
        say("", f"Comparing {treatment} with {control} on {study.design.model}, in {voices}.", str(size_of(study)))
        if tryout.half == "reserve":
            say("These are the plans of the reserve, and the ledger counts each use of them.")
        if study.reference:
            say("The reference arms measure the model's own curve. Later tries on the same model and plans reuse them.")
        say(*job.departures, *forecast.of_time(study, tryout))
        say(f"{self._sealed} before the first reply{', for each prompt' if tryout.others else ''}:")
        for each in (each for each in study.hypotheses if each.compare.prefix == tryout.prompt):
            within = "" if each.is_directed else f" (margin {numbers.size(each.metric, each.margin)})"
            say(f"  {each.id.partition('.')[0]} {(each.claim or '').removesuffix('.')}{within}.")
        say(*forecast.of_hypotheses(study, tryout, job.quick))
        if plan := tryout.ablation:
            say(f"Then the parts: at most {replies_at_most(study, plan):,} replies. {forecast.of_parts(study, plan)}")
        say("")

    def note(self, text: str) -> None:
        say(text)

    def watch(self, step: str | None = None) -> Watcher:
        return _StepProgress(step) if step else _TryProgress()


class _TryProgress(Progress):
    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        """Without `lab run`'s advice on format failures: a try has its own."""
        print_rates(run, blocks)


class _StepProgress(Progress):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def begin(self, run: Run, reused: int, notes: Sequence[str]) -> None:
        total, done = (sum(block.replies for block in each) for each in (run.manifest.blocks, run.stored_blocks()))
        self.expect(total, done)
        say(f"{self._title}: {total:,} replies, {done:,} already stored.")

    def first_group(self, run: Run, blocks: Sequence[Block]) -> None:
        """A step's arms are too alike for a first look to show anything."""


def print_answer(outcome: TryOutcome, additions: Sequence[Addition], page: Path) -> None:
    analysis, run = outcome.analysis, outcome.analysis.run
    say(*went_wrong.lines(outcome))
    if outcome.standings and not analysis.is_install_check:
        say("")
        table([title.lower() for title in ranked.HEADER], ranked.printed_rows(outcome))
    if outcome.ablation:
        _print_parts(outcome.ablation)
    if warnings := caveats(analysis, additions):
        say("", *(plain(line).strip() for line in warnings))
    print_replay_limit(run)
    say("")
    print_finding(analysis, additions)
    say("")
    if outcome.ablation and outcome.ablation.recommended:
        say(f"The trimmed prompt: {page.with_name(ablation.TRIMMED)}")
    say(f"To write the report again: {shlex.join(['lab', 'report', run.name, '--study', str(run.root)])}", str(page))


def _shown(part: PromptPart) -> tuple[str, str]:
    return f"{estimated_tokens(part.body):,}", excerpt(part.body, _PART_WIDTH)


def _print_parts(found: AblationResult) -> None:
    effects = found.findings.effects
    say("")
    table(
        ("part", "what it does", *(ablation.TITLES[metric].lower() for metric in effects)),
        (
            (
                f"{n + 1} {ablation.title_of(part)}",
                plain(ablation.badges(found, n + 1)),
                *(claims.gap(each[n]) for each in effects.values()),
            )
            for n, part in enumerate(found.plan.parts)
        ),
    )
