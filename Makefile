PYTHON ?= python3
VENV ?= .venv

# DVC runs each stage with the first `python` on PATH.
export PATH := $(abspath $(VENV))/bin:$(PATH)

PIP = $(VENV)/bin/python -m pip install --constraint constraints.txt --editable
PYTEST = $(VENV)/bin/python -m pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-fast lint docs bench install install-dev

run: install
	$(VENV)/bin/dvc repro

test: install-dev
	$(PYTEST)

test-fast: install-dev
	$(PYTEST) -m "not slow"

lint: install-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports --no-logo
	$(VENV)/bin/mypy

docs: install-dev
	$(VENV)/bin/python scripts/reference.py
	$(VENV)/bin/mkdocs build --strict

bench: install-dev
	$(PIP) ".[bench]" --quiet
	for benchmark in local_models gpu hosted pipeline imports parsers; do \
		$(VENV)/bin/python perf/$$benchmark.py || exit; \
	done

install: $(VENV)/.installed

install-dev: $(VENV)/.installed-dev

$(VENV)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "seethink needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(PIP) .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(VENV)/bin/python
	$(PIP) ".[dev]"
	touch $@ $(VENV)/.installed
