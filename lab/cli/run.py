"""`lab run` and `lab replay`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from lab.cli.console import say, warn
from lab.cli.options import engine_options, run_options, stored_study_option, study_option
from lab.errors import BadInput, RunFailed


@click.command()
@study_option
@run_options
def run(root: Path, name: str | None, quick: bool, strict: bool, **engine_settings: Any) -> None:
    """Seal the study, generate its replies (or resume), score them and write the report."""
    from lab.cli.progress import Progress
    from lab.cli.report import report_run
    from lab.conversation.blocks import size_of
    from lab.run import engines
    from lab.run.job import Options, make_job
    from lab.run.runner import execute
    from lab.study.load import load_study

    options = Options(**engine_settings)
    job = make_job(root, load_study(root), options, name, quick)
    say(f"{size_of(job.study)} of at most {job.study.design.max_tokens} tokens")
    with (
        closing(engines.open_engine(job.source, job.study.design.sampling, options)) as engine,
        Progress() as bar,
    ):
        finished = execute(job, engine, bar)
    report_run(finished, strict)


@click.command()
@click.argument("name", required=False)
@stored_study_option
@click.option("--blocks", "count", type=click.IntRange(1), default=1, help="How many blocks.  [default: 1]")
@engine_options
def replay(name: str | None, root: Path | None, count: int, **engine_settings: Any) -> None:
    """Generate part of a run (by default the latest) again, and say whether it is identical."""
    from lab.cli.progress import Progress
    from lab.run import engines
    from lab.run import replay as replaying
    from lab.run.changes import engine_changes
    from lab.run.job import Options
    from lab.trial.home import find_run_or_try

    options = Options(**engine_settings)
    stored = find_run_or_try(root, name)
    recorded = stored.manifest.engine
    if recorded.engine == "endpoint" and not options.endpoint:
        raise BadInput(f"The run {stored.name} was made on a server. Give its address with --endpoint URL.")
    blocks = replaying.choose_blocks(stored, count)
    source = options.model or stored.manifest.source
    with closing(engines.open_engine(source, recorded.sampling, options)) as engine, Progress() as bar:
        engine.adopt(recorded)
        if engine.identity.weights != recorded.weights:
            raise BadInput(f"{source} is not the model that made {stored.name}. Give that one with --model.")
        for change in engine_changes(recorded, engine.identity):
            warn(f"Changed since the run, so its replies may differ: {change}.")
        bar.expect(sum(block.replies for block in blocks))
        result = replaying.replay(stored, blocks, engine, bar.tick)
    if not recorded.exact:
        say("This run was made on a server, where exact replay is not promised.")
    if not result.different:
        say(f"Identical: all {result.replies:,} replies that were generated again from {stored.name}.")
        return
    verdict = (
        f"Not identical: {len(result.different):,} of {result.replies:,} replies differ.",
        f"The first is {result.different[0]}.",
    )
    if recorded.exact:
        raise RunFailed(*verdict)
    say(*verdict)
