"""`lab init` and `lab check`."""

import shlex
from pathlib import Path

import click

from lab.cli.options import study_option
from lab.terminal.console import say


@click.command()
@click.argument("folder", metavar="DIR", required=False, type=click.Path(path_type=Path))
@click.option("--template", default="starter", metavar="T", help="starter (the default), obvious, pressure or demo.")
@study_option
def init(folder: Path | None, template: str, root: Path) -> None:
    """Copy the starter study into DIR."""
    from lab.study.starter import copy_starter, templates

    if template not in templates():
        raise click.BadParameter(f"choose from {', '.join(templates())}.", param_hint="--template")
    folder = folder or root
    copy_starter(folder, template)
    quoted = shlex.quote(str(folder))
    say(
        f"Copied the {template} study to {folder}. Read its preregistration.md, then:",
        f"  lab check --study {quoted}",
        f"  lab run --study {quoted}",
    )


@click.command()
@study_option
@click.option("--from-run", metavar="NAME", help="Estimate power from this run, not from assumptions.")
def check(root: Path, from_run: str | None) -> None:
    """Validate the study; print the size of its run and the effects that it can detect."""
    from lab.conversation.blocks import size_of
    from lab.study.load import load_study
    from lab.terminal.power import print_power

    study = load_study(root, check_weights=True)
    earlier = None
    if from_run is not None:
        from lab.analysis.table import score
        from lab.store.find import find_run

        earlier = score(find_run(root, from_run))
    say("The study is valid.", str(size_of(study)), "")
    print_power(study, earlier)
