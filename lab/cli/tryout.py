"""`lab try`."""

import math
from pathlib import Path
from typing import Any

import click

import lab
from lab.cli.options import apply_strict, run_options
from lab.terminal.console import say


class _Try(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A command line that is refused must not leave an earlier answer in --out either."""
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            from lab.api.calls import begin_out

            lenient = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
            given = self.make_parser(lenient).parse_args(list(args))[0]
            if (out := given.get("out")) and "--dry-run" not in args:
                begin_out(out, prompts=args)
            raise


def _a_number(_: click.Context, __: click.Parameter, hours: float | None) -> float | None:
    if math.isnan(hours or 0):
        raise click.BadParameter("takes a number, such as 8.")
    return hours


@click.command("try", cls=_Try)
@click.argument("paths", metavar="PROMPT.md...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--base", metavar="REV", help="Take the old prompt, with its imports, from this git revision.")
@click.option("--raw", is_flag=True, help="Send each file as it is: follow no imports, and leave nothing out.")
@click.option("--ablate", is_flag=True, help="Also find which parts of the prompt matter, and propose a trimmed one.")
@click.option(
    "--by",
    type=click.Choice(("section", "paragraph", "line")),
    help="What a part is; implies --ablate.  [default: at most six, by the prompt's structure]",
)
@click.option("--pushback", is_flag=True, help="Also find what each part does to caving; implies --ablate.")
@click.option("--confirm", is_flag=True, help="Test the prompt that you have settled on against the reserve of plans.")
@click.option(
    "--hours",
    type=click.FloatRange(0, 10_000, min_open=True),
    callback=_a_number,
    metavar="H",
    help="Size the try to fit.",
)
@click.option("--voices", metavar="A,B", help="How the user speaks, such as clean,profane.  [default: clean]")
@click.option(
    "--verdict",
    type=click.Choice(("parsed", "asked", "forced")),
    help="If a reply ends on no verdict: count it as wrong, ask the model, or ask even where it was cut off.",
)
@click.option("--verdict-words", metavar="A,B", help="Your words for SHIP and HOLD, such as APPROVE,REQUEST_CHANGES.")
@click.option("--placement", type=click.Choice(("system", "user")), help="The message that holds the prompt.")
@click.option("--instruction", metavar="TEXT", help="What ends every user turn; last-line asks only for the verdict.")
@click.option(
    "--study",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Use this study's plans and settings, and write there.  [default: the starter's, and a folder of the lab's]",
)
@click.option("--out", metavar="DIR", help="Also put the report here, with comment.md for a pull request.")
@run_options
def try_(paths: tuple[Path, ...], voices: str | None, root: Path | None, dry_run: bool, **options: Any) -> None:
    """Test your own system prompt, with no study to write.

    One prompt is compared with no prompt at all, on the model's own curve. Of two, the second is compared with the
    first; with --strict that is a regression gate. Three to ten are ranked. Your files are never changed.
    """
    names = (voices or "").replace(",", " ").split()
    try:
        if dry_run:
            lab.forecast_try(paths, study=root, voices=names, **options, verbose=True)
        else:
            apply_strict(lab.try_prompt(paths, study=root, voices=names, **options, verbose=True), options["strict"])
    except lab.SamePrompt as same:
        say(*same.problems)
