"""The command that repeats a run, from the sealed copy of its materials."""

import shlex
from collections.abc import Iterator, Sequence

from lab.models.presets import is_path
from lab.report.addition import Addition
from lab.report.parts import Heading, Paragraph, Part, Quote, name
from lab.store.run import Run

NO_EXACT_REPLAY = "Exact replay is not promised: a server may give other replies to the same seeds."
_BLANKS = {"FOLDER/": " FOLDER is where the model’s file is.", "--endpoint URL": " URL is the server’s address."}


def repeat(run: Run, additions: Sequence[Addition] = ()) -> Iterator[Part]:
    yield Heading("To repeat the run")
    yield from [part for each in additions for part in each.repeat] or [command_quote(command_words(run, "run"))]
    if run.manifest.engine.exact:
        replay = name(f"lab replay {run.name}")
        yield Paragraph((replay, " generates part of it again, and says whether it is identical on this device."))
    else:
        yield Paragraph(NO_EXACT_REPLAY)


def command_words(run: Run, *start: str) -> list[str]:
    """Words in capitals stand for what is private to one machine."""
    manifest = run.manifest
    on_server = manifest.engine.engine == "endpoint"
    words = ["lab", *start, "--study", f"runs/{run.name}/study"]
    if is_path(manifest.source):
        words += ["--model", f"{'' if on_server else './'}FOLDER/{manifest.study.design.model}"]
    if on_server:
        words += ["--endpoint", "URL"]
    return [*words, "--quick"] if manifest.quick else words


def command_quote(words: Sequence[str]) -> Quote:
    command = shlex.join(words)
    filled = "".join(meaning for blank, meaning in _BLANKS.items() if blank in command)
    return Quote(command, f"In the folder that holds runs/, from the sealed copy of the materials.{filled}")
