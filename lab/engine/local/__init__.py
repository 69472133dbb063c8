"""llama.cpp in this process. `ctypes` stays inside `native/`; the rest is bookkeeping and NumPy."""
