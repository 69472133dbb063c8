# Each target sets up .venv when it needs to. ARGS is passed on: make run ARGS="--model 4b --quick"

BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: help setup demo run quick test lint-pages format

help:
	@echo "make demo   run a small study on the tiny model, in demo/"
	@echo "make run    run the full study on the 30b model"
	@echo "make quick  run the tests that need no model, browser or long simulation"
	@echo "make test   check lint, format, types and layers, and run all the tests"
	@echo "make format format the Python, JavaScript and CSS"
	@echo "make setup  only install, in .venv"

setup: .venv/.installed

demo: .venv/.installed
	@test -f demo/preregistration.md || $(BIN)/lab init demo --template demo >/dev/null
	$(BIN)/lab run --study demo $(ARGS)

run: .venv/.installed
	$(BIN)/lab run $(ARGS)

quick: .venv/.installed-dev
	LAB_ALLOW_CPU=1 $(BIN)/pytest -n auto -m "not slow" $(ARGS)

test: .venv/.installed-dev lint-pages | .venv/llama-models
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	LAB_ALLOW_CPU=1 $(BIN)/pytest -n auto $(ARGS)

lint-pages:
ifeq ($(shell command -v npx),)
	@echo "npx is not on the PATH, so the pages' JavaScript and CSS are not checked." >&2
else
	$(BIOME) ci --error-on-warnings
endif

format: .venv/.installed-dev
	$(BIN)/ruff format
	$(BIOME) check --write

$(BIN)/pip:
	@sh scripts/make-venv.sh

.venv/.installed: pyproject.toml | $(BIN)/pip
	@$(BIN)/python -m scripts.install
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

.venv/llama-models: | .venv/.installed-dev
	sh scripts/fetch-llama-models.sh
