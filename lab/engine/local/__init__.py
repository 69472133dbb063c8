"""llama.cpp in this process. `ctypes` stays inside `native/`; the rest is bookkeeping and NumPy."""

import os

# By default OpenMP's threads spin for milliseconds at every barrier, so one other busy program slows a CPU run tenfold.
# The setting is read when llama.cpp is loaded.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
