"""`lab init` and `lab check`."""

import shlex
from pathlib import Path

import click

from lab.cli.options import study_option
from lab.errors import BadInput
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
    """Validate the study; print its size, what it can detect, and what would make its plans unfair.

    For a folder that holds only fixtures, the size and power are those of `lab try` on it.
    """
    from lab.conversation.blocks import size_of
    from lab.study.load import has_preregistration, load_study
    from lab.terminal.fairness import print_fairness
    from lab.terminal.power import print_power

    if (root / "fixtures").is_dir() and not has_preregistration(root):
        _check_fixtures(root, from_run)
        return
    study = load_study(root, check_weights=True)
    earlier = None
    if from_run is not None:
        from lab.analysis.table import score
        from lab.store.find import find_run

        earlier = score(find_run(root, from_run))
    say("The study is valid.", str(size_of(study)), "")
    print_power(study, earlier)
    say("")
    print_fairness(study.pairs)


def _check_fixtures(root: Path, from_run: str | None) -> None:
    from lab.terminal.fairness import print_fairness
    from lab.tryout.design import base_study
    from lab.tryout.report.preview import preview

    if from_run is not None:
        raise BadInput(f"{root}: has no preregistration.md, whose hypotheses --from-run is for. Leave it out.")
    study = base_study(root)
    say("The fixtures are valid. With no preregistration.md, the folder is for `lab try`.", *preview(study), "")
    print_fairness(study.pairs)
