"""Simulated machines. llama.cpp itself places, counts and allocates on their GPUs, and the lab finds them as usual."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from lab.engine.local import device
from lab.engine.local.device import GIB
from lab.engine.local.native import devices
from lab.engine.local.native.library import FOLDER


class Card(ctypes.Structure):
    _fields_ = (
        ("free", ctypes.c_int64),
        ("total", ctypes.c_int64),
        ("flash_attention", ctypes.c_bool),
        ("per_sequence_attention", ctypes.c_bool),
    )


@cache
def _library():
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("simulated_gpu.c"), f"{folder}/gpu.so"
        links = [f"-L{FOLDER}", f"-Wl,-rpath,{FOLDER}", "-lggml", "-lggml-base", "-lggml-cpu"]
        headers = f"-I{FOLDER.parent.parent / 'include'}"
        subprocess.run(["cc", "-shared", "-fPIC", "-O1", headers, source, "-o", built, *links], check=True)
        library = ctypes.CDLL(built)
    library.simulated_gpu.restype = ctypes.POINTER(Card)
    library.device_of.restype = ctypes.c_void_p
    return library


def card(gib, used=0.0, name="Simulated card", flash_attention=True, per_sequence_attention=True):
    made = _library().simulated_gpu(name.encode()).contents
    made.total, made.free = round(gib * GIB), round((gib - used) * GIB)
    made.flash_attention, made.per_sequence_attention = flash_attention, per_sequence_attention and flash_attention
    return made


def plug_in(monkeypatch, *cards, ram=64):
    """Makes this machine one with these cards, and so many GiB of RAM."""
    pointers = [_library().device_of(ctypes.byref(each)) for each in cards]
    real = devices._devices
    monkeypatch.setattr(devices, "_devices", lambda kind: pointers if kind == devices._GPU else real(kind))
    monkeypatch.setattr(device, "total_ram", lambda: round(ram * GIB))


def mac(ram):
    """Metal's working set is two thirds of the RAM up to 32 GiB, and three quarters above."""
    return card(ram * (2 / 3 if ram <= 32 else 3 / 4), name="Apple M (simulated)")
