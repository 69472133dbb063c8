"""`lab import`."""

from pathlib import Path

import click

from lab.cli.options import study_option
from lab.errors import BadInput


@click.command("import")
@click.argument("source", type=click.Path(path_type=Path))
@study_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="KEY=HEADING",
    help="The column that holds a key, as in plan=Body. With no heading, the key is not read. Repeatable.",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="VALUE=MEANING",
    help="What a label or a folder's name means: hold, ship or skip, as in 1=hold. Repeatable.",
)
@click.option("--sheet", metavar="NAME", help="A workbook's sheet.  [default: the one that holds plans]")
def import_(source: Path, root: Path, columns: tuple[str, ...], labels: tuple[str, ...], sheet: str | None) -> None:
    """Add your own plans to a study's fixtures.

    SOURCE is a CSV, TSV, .xlsx, JSON or JSON Lines file whose rows hold `plan` and `label`, or `flawed` and `sound`;
    or a folder of documents in ship/ and hold/. Nothing is overwritten, and a source with a problem adds nothing.
    """
    from lab.common.sheet_rows import column_name
    from lab.importing.printed import print_import
    from lab.importing.run import import_plans

    for option, given, example in (("--column", columns, "plan=Body"), ("--label", labels, "1=hold")):
        if not all("=" in each for each in given):
            raise click.BadParameter(f"needs an =, as in {example}.", param_hint=option)
    headings = {column_name(key): heading.strip() for key, _, heading in (each.partition("=") for each in columns)}
    if len(headings) < len(columns):
        raise click.BadParameter("names a key twice. A key is read from one column.", param_hint="--column")
    answers = [(written, meaning) for written, _, meaning in (each.rpartition("=") for each in labels)]
    try:
        done = import_plans(source, root, headings, answers, sheet)
    except BadInput as error:
        raise BadInput(*error.problems, "Nothing was imported.") from None
    print_import(done, root)
