"""The signals that reach a run which nobody watches."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn


class Terminated(SystemExit):
    """SIGTERM. The process ends with the usual code, but only after the run has put its affairs in order."""


def _terminate(number: int, _: object) -> NoReturn:
    raise Terminated(128 + number)


@contextmanager
def unattended() -> Iterator[None]:
    """Outlive the terminal, and unwind at SIGTERM. A handler that the calling program has set is left alone."""
    may_set = threading.current_thread() is threading.main_thread()
    with ExitStack() as undo:
        for name, handler in (("SIGHUP", signal.SIG_IGN), ("SIGTERM", _terminate)):
            number = getattr(signal, name, None)
            if number and may_set and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, handler)
                undo.callback(signal.signal, number, signal.SIG_DFL)
        yield
