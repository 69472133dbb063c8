"""What lets a call that generates go on unwatched, and be resumed from any folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.api.results import Results
from lab.models.presets import as_path, is_path
from lab.run.job import Options
from lab.run.night import Night
from lab.run.signals import unattended
from lab.scoring.words import VerdictWords
from lab.store.status import URL, Command
from lab.terminal.streams import outliving_their_reader
from lab.tryout.run import TryOptions

_KNOWN_TO_THE_RUN = ("name", "study", "paths", "base", "raw", "fresh", "verbose")


@contextmanager
def overnight(options: Options, out: Path | None = None) -> Iterator[Night]:
    command = Command(
        options=(*_words(options), *(("--out", str(out.absolute())) if out else ())),
        with_key=bool(options.endpoint and os.environ.get("LAB_API_KEY")),
        in_study=not isinstance(options, TryOptions) or options.study is not None,
    )
    with (
        unattended(),
        outliving_their_reader(),
        Night(command, lambda run: Results(run).write_report(), options.endpoint) as night,
    ):
        yield night


def _words(options: Options) -> Iterator[str]:
    for key, value in options:
        if key in _KNOWN_TO_THE_RUN or not value:
            continue
        yield f"--{key.replace('_', '-')}"
        match key, value:
            case "endpoint", _:
                yield URL
            case "model", _ if is_path(value) and not options.endpoint:
                yield str(as_path(value).absolute())
            case _, VerdictWords():
                yield f"{value.ship},{value.hold}"
            case _, tuple():
                yield ",".join(value)
            case _ if value is not True:
                yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)
