"""Starting llama.cpp, catching its log, and reaching the functions that llama-cpp-python leaves out."""

import ctypes
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp.llama_cpp import _base_path, load_shared_library  # type: ignore[attr-defined]

VERSION = f"llama-cpp-python {llama_cpp.__version__}"
FOLDER = Path(_base_path)

_ERROR_LEVEL = 4
_errors: deque[str] = deque(maxlen=3)
_listeners: list[list[str]] = []


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    line = text.decode(errors="replace").strip()
    if level == _ERROR_LEVEL:
        _errors.append(line)
    for lines in _listeners:
        lines.append(line)


llama_cpp.llama_log_set(_log, ctypes.c_void_p())
llama_cpp.llama_backend_init()


def last_errors() -> str:
    """llama.cpp's own words on what just failed."""
    words = "; ".join(_errors) or "it gave no reason"
    _errors.clear()
    return words


@contextmanager
def listening() -> Iterator[list[str]]:
    """The lines that llama.cpp logs meanwhile."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


@cache
def ggml(name: str, returns: Any, *takes: Any) -> Any:
    libraries = (load_shared_library(library, FOLDER) for library in ("ggml-base", "ggml", "llama"))
    function = next(getattr(library, name) for library in libraries if hasattr(library, name))
    function.restype, function.argtypes = returns, takes
    return function
