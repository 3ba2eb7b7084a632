PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint

demo: .venv/.base
	$(BIN)/phonate demo

test: .venv/.test
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not slow"

# Also needs Chromium and npm on the PATH.
test-slow: .venv/.slow
	$(BIN)/pytest -n auto --maxprocesses 4 -m slow

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e ".[$*]"
	touch $@

# The slow suite is held to one release of torch, so that the networks' tests see the same numbers everywhere.
.venv/.slow: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet torch==2.13.0 -e ".[test,deep,cluster,browser,peers]"
	touch $@
