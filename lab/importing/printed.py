"""What `lab import` prints."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from lab.common.lists import listed
from lab.common.plurals import count
from lab.importing.repeats import Repeat
from lab.importing.run import ImportedPlans
from lab.terminal.console import say
from lab.terminal.fairness import contents

_MOST_SHOWN = 5


def print_import(done: ImportedPlans, root: Path) -> None:
    say(*done.remarks, *_repeats(done))
    folder, study = root / "fixtures", shlex.quote(str(root))
    if done.added:
        say(f"Added to {folder}: {contents(done.added)}.")
    else:
        say(f"Added nothing: every plan is in {folder} already.")
    if done.before:
        say(f"It {'now holds' if done.added else 'holds'} {contents(done.before | done.added)}.")
    say("Next:", f"  lab check --study {study}", f"  lab try PROMPT --study {study}")


def _repeats(done: ImportedPlans) -> Iterator[str]:
    if done.in_source:
        yield f"Left out {count(len(done.in_source), 'repeat')}:"
        yield from _each(done.in_source)
    if done.in_study and done.added:
        yield f"Left out {len(done.in_study):,} that the study has already."
    if changed := [each for each in done.in_study if each.other_keys]:
        yield "Nothing is overwritten, so these keep what the study has. To replace a file, delete it and import again:"
        yield from _each(changed)


def _each(repeats: list[Repeat]) -> Iterator[str]:
    for each in repeats[:_MOST_SHOWN]:
        yield f"  {each.where} repeats {each.of}" + (
            f", with other {listed(each.other_keys)}" if each.other_keys else ""
        )
    if len(repeats) > _MOST_SHOWN:
        yield f"  and {len(repeats) - _MOST_SHOWN:,} more"
