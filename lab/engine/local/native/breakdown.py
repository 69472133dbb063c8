"""llama.cpp's own account of the memory that a context and its model take: the one that its `--fit` reads.

The function is exported, but returns a C++ `std::map`. That is a tree whose layout each C++ library fixes for good as
part of its ABI, so it is read in place. The few nodes are never freed.
"""

from collections.abc import Iterator
from ctypes import Structure, c_bool, c_size_t, c_void_p
from dataclasses import dataclass

import llama_cpp as llama

from lab.engine.local.native.library import ggml
from lab.errors import RunFailed

_LAYOUTS = ((2, 1, 0), (5, 2, 2))
"""For libc++ and libstdc++: which word of the map is its size and its root, and which of a node its left child."""
_MOST_ENTRIES = 255
"""Far less than any address, so a size tells the layouts apart before a pointer is followed."""


class _Map(Structure):
    _fields_ = (("words", c_size_t * 6),)


class _Node(Structure):
    _fields_ = (
        ("links", c_size_t * 4),
        ("buffer_type", c_void_p),
        ("model", c_size_t),
        ("cache", c_size_t),
        ("compute", c_size_t),
    )


@dataclass(frozen=True)
class Buffers:
    device: int | None
    """None for RAM that a device only pins."""
    model: int
    context: int
    """The cache and the working space, with any copies of weights that are brought over from the CPU."""


def breakdown(context: llama.llama_context_p) -> list[Buffers]:
    found = []
    for node in _nodes(ggml("_Z26llama_get_memory_breakdownPK13llama_context", _Map, c_void_p)(context)):
        host = ggml("ggml_backend_buft_is_host", c_bool, c_void_p)(node.buffer_type)
        device = None if host else ggml("ggml_backend_buft_get_device", c_void_p, c_void_p)(node.buffer_type)
        found.append(Buffers(device, node.model, node.cache + node.compute))
    return found


def _nodes(tree: _Map) -> Iterator[_Node]:
    for size, root, left in _LAYOUTS:
        if 0 < tree.words[size] <= _MOST_ENTRIES:
            return _walk(tree.words[root], left)
    raise RunFailed("This build of llama.cpp gives no account of its memory. Build it again with GCC or Clang.")


def _walk(address: int, left: int) -> Iterator[_Node]:
    if address:
        yield (node := _Node.from_address(address))
        for child in node.links[left : left + 2]:
            yield from _walk(child, left)
