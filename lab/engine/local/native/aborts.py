"""Hearing of it when llama.cpp aborts the process, as it does when a GPU refuses scratch memory in mid-step."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lab.engine.local.native.library import ggml, last_errors

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


@contextmanager
def before_an_abort(act: Callable[[str], None]) -> Iterator[None]:
    """`act` gets llama.cpp's words, on the thread that failed. If it returns, the process ends."""
    callback = _Callback(lambda message: act(f"{message.decode(errors='replace')} ({last_errors()})"))
    set_callback = ggml("ggml_set_abort_callback", ctypes.c_void_p, ctypes.c_void_p)
    before = set_callback(callback)
    try:
        yield
    finally:
        set_callback(before)
