PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

demo: install  ## Run the main job on a small news corpus
	$(BIN)/termweave demo

test: install  ## Run every test
	$(BIN)/pytest

lint: install  ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed

# The link lets mypy and editors see the four top-level folders as the package `termweave`.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	mkdir -p .venv/src
	ln -sfn ../.. .venv/src/termweave
	touch $@
