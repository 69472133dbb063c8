"""A run is judged by the flaw words that it sealed, unless the user asks otherwise. This says which are used."""

from lab.analysis.edited_words import EditedWords
from lab.common.plurals import count
from lab.store.find import naming
from lab.store.run import Run
from lab.terminal.console import say


def print_edited_words(run: Run, found: EditedWords, used: bool) -> None:
    if found.words and not used:
        say(
            f"The flaw words of {count(len(found.words), 'pair')} have changed since the seal. This report uses "
            f"the sealed ones. To use the new ones: lab report {naming(run)} --mended-words"
        )
    if used and found.rewritten:
        say(f"These pairs keep their sealed words, since their plans have changed too: {', '.join(found.rewritten)}.")
    if used and not found.words:
        say(f"No pair in {run.root / 'fixtures'} has new flaw words for the plans that were run.")
