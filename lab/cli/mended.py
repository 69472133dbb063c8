"""`--mended-words`: a run is judged by the flaw words that it sealed, unless the user asks otherwise."""

from typing import TYPE_CHECKING

import click

from lab.cli.console import say
from lab.errors import BadInput

if TYPE_CHECKING:
    from lab.store.run import Run

mended_option = click.option(
    "--mended-words",
    "mended",
    is_flag=True,
    help="Score with the flaw words that are in fixtures/ now. The report shows this as a departure from the seal.",
)


def words_to_score(run: "Run", mended: bool) -> dict[str, tuple[str, ...]]:
    """The words to use in place of the sealed ones, by pair. Says which changes are not used."""
    from lab.packet.mended import mended_words
    from lab.plurals import count
    from lab.trial.home import naming

    found = mended_words(run)
    if not mended:
        if found.words:
            say(
                f"The flaw words of {count(len(found.words), 'pair')} have changed since the seal. This report uses "
                f"the sealed ones. To use the new ones: lab report {naming(run)} --mended-words"
            )
        return {}
    if found.problems:
        raise BadInput(*found.problems)
    if found.rewritten:
        say(f"These pairs keep their sealed words, since their plans have changed too: {', '.join(found.rewritten)}.")
    if not found.words:
        say(f"No pair in {run.root / 'fixtures'} has new flaw words for the plans that were run.")
    return found.words
