"""Scripts that measure the lab. Run each from the root of the repository: python -m bench.NAME"""
