PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Without its compiled files, every process of the tests would compile mclib again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all quick lint exercises

demo: .venv/installed
	$(BIN)/mclib demo

test: lint
	$(PYTEST) -m "not exhaustive"

test-all: lint
	$(PYTEST)

quick: lint
	$(PYTEST) -m "not slow and not exhaustive"

lint: .venv/installed node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

exercises: .venv/installed
	$(BIN)/python -m mclib.authoring.sheets

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
