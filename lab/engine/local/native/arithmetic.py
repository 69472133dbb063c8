"""How fast this CPU multiplies 8-bit matrices, in llama.cpp's own kernel."""

import time
from ctypes import Structure, c_bool, c_int, c_int64, c_size_t, c_void_p

import llama_cpp as llama

from lab.engine.local.native.library import ggml

_WIDTH, _TOKENS = 2048, 64
_TRIES = 10


class _Params(Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


def multiply_adds_a_second() -> float:
    """On one core, by the best of a few tries. They are timed in CPU time, which a busy moment hardly moves."""
    context = ggml("ggml_init", c_void_p, _Params)(_Params(32 << 20, None, False))
    try:
        matrix = ggml("ggml_new_tensor_2d", c_void_p, c_void_p, c_int, c_int64, c_int64)
        weights = matrix(context, llama.GGML_TYPE_Q8_0, _WIDTH, _WIDTH)
        tokens = matrix(context, llama.GGML_TYPE_F32, _WIDTH, _TOKENS)
        for tensor in (weights, tokens):
            ggml("ggml_set_zero", c_void_p, c_void_p)(tensor)
        graph = ggml("ggml_new_graph", c_void_p, c_void_p)(context)
        product = ggml("ggml_mul_mat", c_void_p, c_void_p, c_void_p, c_void_p)(context, weights, tokens)
        ggml("ggml_build_forward_expand", None, c_void_p, c_void_p)(graph, product)
        times = []
        for _ in range(_TRIES):
            started = time.thread_time()
            ggml("ggml_graph_compute_with_ctx", c_int, c_void_p, c_void_p, c_int)(context, graph, 1)
            times.append(time.thread_time() - started)
        return _WIDTH * _WIDTH * _TOKENS / min(times)
    finally:
        ggml("ggml_free", None, c_void_p)(context)
