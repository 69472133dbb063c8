"""What `lab runs` says of a run that is going on, or that stopped."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import psutil

from lab.common.durations import duration
from lab.store.listing import Unfinished

_SILENCE_SECONDS = 120
"""An engine that has shown no work for longer is not taken to be working."""


def what_happened(entry: Unfinished) -> Iterator[str]:
    status = entry.status
    if status is None:
        if not entry.running:
            yield f"Last started at {_time(entry.run.last_worked_on)}. No cause was recorded."
    elif entry.running:
        silent = (datetime.now(UTC) - status.worked_at).total_seconds()
        if status.waiting:
            yield f"Waiting since {_time(status.worked_at)}, and will try again. {status.waiting}"
        elif silent > _SILENCE_SECONDS:
            yield f"Its engine has shown no work since {_time(status.worked_at)}."
        if status.seconds_left is None:
            yield "It is too early to tell the time left."
        elif status.waiting or silent > _SILENCE_SECONDS:
            yield f"About {duration(status.seconds_left)} of work was left then."
        else:
            end = status.worked_at + timedelta(seconds=status.seconds_left)
            yield f"About {duration(status.seconds_left - silent)} left, until {_time(end)}."
    else:
        if status.stopped_at:
            yield f"Stopped at {_time(status.stopped_at)}. {status.cause}"
        else:
            restarted = psutil.boot_time() > status.worked_at.timestamp()
            yield f"Last at work at {_time(status.worked_at)}. It ended without recording why, " + (
                "and this machine has been started since, as after a power cut."
                if restarted
                else "as after kill -9, a crash, or running out of memory or disk."
            )
            if status.waiting:
                yield f"It was waiting out this: {status.waiting}"
        if status.seconds_left:
            yield f"About {duration(status.seconds_left)} of work was left."


def ways_on(entry: Unfinished) -> Iterator[str]:
    """Paths and commands, which must not be wrapped."""
    if (page := entry.run.report_folder / "report.html").is_file():
        yield f"A report as of {_time(datetime.fromtimestamp(page.stat().st_mtime, UTC))}: {page.absolute()}"
    if not entry.running:
        command = entry.status.command if entry.status else None
        yield command.advice(entry.run) if command else "The command that started it resumes it."


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
