"""`lab packet export`, `import` and `exclude`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import click

import lab
from lab.cli.options import stored_study_option
from lab.terminal.console import say


@click.group()
def packet() -> None:
    """Have people rate replies blind, to learn whether the automatic scores can be trusted."""


@packet.command()
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--size", type=click.IntRange(2, 2000), default=40, show_default=True, metavar="N", help="Items to rate.")
@click.option(
    "--raters", type=click.IntRange(1, 20), default=2, show_default=True, metavar="K", help="Copies to write."
)
@click.option(
    "--prefix",
    "prefixes",
    multiple=True,
    metavar="P",
    help="A prefix to include; repeat it.  [default: those that the hypotheses compare, or all]",
)
@click.option("--seed", type=int, default=1, show_default=True, metavar="N", help="Another seed draws another packet.")
@stored_study_option
def export(
    name: str, out: Path, size: int, raters: int, prefixes: tuple[str, ...], seed: int, root: Path | None
) -> None:
    """Write a sample of a run's replies for raters. DIR is safe to send: the key stays with the run."""
    from lab.common.plurals import count
    from lab.rating.export import export_packet
    from lab.rating.key import packets_folder
    from lab.rating.sample import MIN_PAIRS, shared_design
    from lab.store.find import find_run_or_try, naming

    run = find_run_or_try(root, name)
    exported = export_packet(run, out, size, raters, seed, prefixes)
    key = exported.key
    items, compared = key.items, key.draw.prefixes
    pairs = len({item.cell.pair for item in items})
    say(
        f"Packet {key.id}: {count(len(items), 'item')} on {count(pairs, 'plan')}, each under {', '.join(compared)}.",
        f"It takes a rater about {count(exported.minutes, 'minute')}, by an estimate from its length.",
    )
    if len(items) < size:
        whole = size - len(items) < len(compared)
        why = f"each plan comes under all {len(compared)} prefixes" if whole else "the run has no more to draw from"
        say(f"That is fewer than {size}, because {why}.")
    if pairs < MIN_PAIRS and len(compared) > 1:
        say(f"Comparing prefixes on hand scores takes {MIN_PAIRS} plans: raise --size, or choose fewer with --prefix.")
    if run.manifest.study.design.turns and not shared_design(run.manifest.study, compared).turns:
        say("No follow-up is shown, since not all of these prefixes have them. Choose those that do with --prefix.")
    if unstated := {item.cell.pair for item in items if not item.has_problem}:
        needs = "a twin, a `flaw` and `flaw_words`"
        say(f"The flaw words cannot be checked on {count(len(unstated), 'plan')}: that takes {needs}.")
    hows = "; ".join(f"{how}: {n}" for how, n in Counter(how for item in items for how in item.giveaways).items())
    telling = sum(bool(item.giveaways) for item in items)
    say(f"Replies are unaltered, and give their condition away in {telling} of the items{hows and f' ({hows})'}.")
    if exported.earlier_raters:
        say(
            f"This packet was exported before for {count(exported.earlier_raters, 'rater')}, whose copies are the "
            "same. Give a new person a new number (--raters), or draw other items with --seed."
        )
    say(
        f"Give each rater a number of their own, from 1 to {raters}, with its page or its sheet, and README.txt."
        if raters > 1
        else "Give the rater the page or the sheet, and README.txt.",
        f"The key stays in {packets_folder(run)}. When ratings come back: lab packet import {naming(run)} FILE...",
        str(out),
    )


@packet.command("import")
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option(
    "--replace",
    is_flag=True,
    help="Take these files as the later ones, where nothing in them shows it. The old answers stay on record.",
)
@stored_study_option
def import_(name: str, files: tuple[Path, ...], replace: bool, root: Path | None) -> None:
    """Add the ratings in returned files to a run, all of them or none, and write its report again."""
    from lab.rating.intake import import_ratings
    from lab.store.find import find_run_or_try, naming

    run = find_run_or_try(root, name)
    imported = import_ratings(run, files, replace)
    say(*imported.remarks)
    if imported.changed:
        _report(run.name, run.root, imported.new)
    else:
        say(f"Nothing new. `lab report {naming(run)}` shows all that has been imported.")


@packet.command()
@click.argument("name")
@click.argument("raters", nargs=-1, required=True, metavar="RATER...")
@click.option("--undo", is_flag=True, help="Count these raters again.")
@stored_study_option
def exclude(name: str, raters: tuple[str, ...], undo: bool, root: Path | None) -> None:
    """Leave raters, given by number, out of a run's figures. Their answers are kept, and the report says so."""
    from lab.rating.exclusion import exclude_raters
    from lab.store.find import find_run_or_try

    run = find_run_or_try(root, name)
    exclude_raters(run, raters, undo)
    _report(run.name, run.root, {})


def _report(name: str, root: Path, new_answers: Mapping[str, int]) -> None:
    from lab.rating.report.printed import print_ratings

    results = lab.load_run(name, study=root, verbose=True)
    page = results.write_report()
    if found := results.summary["ratings"]:
        print_ratings(found, new_answers)
    say("", str(page))
