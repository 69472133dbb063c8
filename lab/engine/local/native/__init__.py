"""A small typed wrapper around llama.cpp's C interface."""
