"""Standard output and error that may lose their reader, as when a terminal closes or a pipe's far end exits."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

_READER_GONE = (errno.EPIPE, errno.EIO, errno.ECONNRESET)


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, act: Callable[..., object], *arguments: str) -> None:
        try:
            act(*arguments)
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            # What is still buffered would otherwise fail again as Python exits, and change the exit code.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def outliving_their_reader() -> Iterator[None]:
    """Meanwhile, what nobody can read any more is dropped, whichever library prints it."""
    with ExitStack() as undo:
        if sys.stdout:
            undo.enter_context(redirect_stdout(cast(TextIO, _Forgiving(sys.stdout))))
        if sys.stderr:
            undo.enter_context(redirect_stderr(cast(TextIO, _Forgiving(sys.stderr))))
        yield
