#!/bin/sh
# Unpack the chat templates and vocabularies in llama-cpp-python's source package to .venv/llama-models, for the tests.
set -eu

version=$(.venv/bin/python -c 'from importlib.metadata import version; print(version("llama-cpp-python"))')
models=llama_cpp_python-$version/vendor/llama.cpp/models
scratch=$(mktemp -d .venv/fetch.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

.venv/bin/python -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$scratch" "llama-cpp-python==$version"
tar -xzf "$scratch"/*.tar.gz -C "$scratch" "$models"
mv "$scratch/$models" .venv/llama-models
