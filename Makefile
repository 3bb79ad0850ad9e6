PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# Or every process of pytest would compile the tests and its plugins again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test servers lint pytest benchmarks lock

demo: $(VENV)/.product
	@mkdir -p build
	$(BIN)/storyfold group examples/invented-news.csv -o build/demo.csv -o build/demo-stories.json

# In parts, so that `make -j test` installs the servers beside the packages, and lints beside pytest.
test: lint pytest

servers:
	tools/install_servers.sh

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: $(VENV)/.test servers
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

benchmarks: $(VENV)/.test
	$(INSTALL) -r requirements/benchmarks.lock
	for script in benchmarks/bench_*.py; do $(BIN)/python $$script || exit; done

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group test -o requirements/test.lock
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--group benchmarks -c requirements/test.lock -o requirements/benchmarks.lock

$(VENV)/.product: pyproject.toml requirements/test.lock
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -c requirements/test.lock -e .
	@touch $@

$(VENV)/.test: $(VENV)/.product
	$(INSTALL) -r requirements/test.lock
	@touch $@
