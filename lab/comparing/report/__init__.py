"""A comparison of runs in words, tables and figures."""
