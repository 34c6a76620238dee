PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all prompts lint bench

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

demo: .venv/ready
	$(BIN)/automata demo

test: .venv/ready
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not slow"

test-all: .venv/ready
	$(BIN)/pytest -q -n 3 --dist worksteal

prompts: .venv/ready
	REWRITE_PROMPTS=1 $(BIN)/pytest -q tests/prompts

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peer gets an environment of its own, so that its dependencies are not ours.
.venv/peer/bin/ralph: | .venv/ready
	$(BIN)/uv venv --quiet --python $(BIN)/python .venv/peer
	$(BIN)/uv pip install --quiet --python .venv/peer ralphify==0.3.0

bench: .venv/ready .venv/peer/bin/ralph
	$(BIN)/python -m benchmarks $(CURDIR)/.venv/peer/bin/ralph
