PYTHON ?= python3
BIN := .venv/bin
# Node comes from a wheel, and its tools look for it on the PATH.
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm
INSTALL := $(PYTHON) scripts/install.py
# uv leaves compiling to a module's first import, so Python must be allowed to keep the result.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-neural lint docs benchmark neo4j neo4j-stop install

demo: .venv/installed-product  ## Run the main job on a small news corpus
	$(BIN)/termweave demo

test: install node_modules/installed  ## Run the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install node_modules/installed  ## Check style, the order of imports, and types, in Python and in the explorer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=.venv/src $(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy scripts
	$(NPM) run --silent lint

test-neural: .venv-neural/installed  ## Train the neural classifiers on a small set
	.venv-neural/bin/pytest tests/neural

benchmark: install  ## Measure speed and quality; DATA is the folder of corpora, and SUITES may choose some
	$(BIN)/python benchmarks/run.py "$(DATA)" $(SUITES)

docs: install  ## Write the command reference
	$(BIN)/python scripts/cli_reference.py > docs/cli.md

neo4j: install  ## Start a local Neo4j with GDS; set NEO4J_PASSWORD first
	$(BIN)/python scripts/neo4j_server.py start

neo4j-stop: install
	$(BIN)/python scripts/neo4j_server.py stop

install: .venv/installed

# The demo needs none of the tools for development.
.venv/installed-product: pyproject.toml
	$(INSTALL) .venv --editable .
	touch $@

# The link lets mypy and editors see the four top-level folders as the package `termweave`.
.venv/installed: pyproject.toml
	$(INSTALL) .venv --compile-bytecode --editable ".[dev]"
	mkdir -p .venv/src
	ln -sfn ../.. .venv/src/termweave
	touch $@

node_modules/installed: package.json | .venv/installed
	$(NPM) install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

# PyTorch has an environment of its own, because spaCy imports it whenever it is installed.
.venv-neural/installed: pyproject.toml
	$(INSTALL) .venv-neural --editable ".[neural]" pytest hypothesis
	touch $@
