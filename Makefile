PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint exercises

demo: .venv/installed
	$(BIN)/mclib demo

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

quick: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

exercises: .venv/installed
	$(BIN)/python -m mclib.course.sheets

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@
