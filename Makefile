PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python $(PIP_INSTALL)
# Apart, so that no other test can come to need PyTorch.
MODELS_VENV := .venv-models
LOWEST_VENV := .venv-lowest
ALL_TESTS := pytest -q -n 2 --dist loadfile --no-loadscope-reorder

# Or every process of pytest would compile the tests and its plugins again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-models test-lowest servers lint pytest benchmarks lock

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
	$(BIN)/$(ALL_TESTS)

# Its first run downloads the model, about 500 MB.
test-models: $(MODELS_VENV)/.installed
	NUMBA_CACHE_DIR=.numba_cache $(MODELS_VENV)/bin/pytest -q --confcutdir tests/models tests/models

# Needs uv. Every dependency but the model's is at the lowest version that pyproject.toml allows.
# The required ones come once more after the extras, which would raise some of them.
test-lowest: servers
	uv venv -q --clear --python $(PYTHON) $(LOWEST_VENV)
	uv pip install -q --python $(LOWEST_VENV) -r requirements/test.lock
	uv pip install -q --python $(LOWEST_VENV) --upgrade --resolution lowest-direct \
		-r pyproject.toml --extra dask --extra fulltext --extra parquet
	uv pip install -q --python $(LOWEST_VENV) --upgrade --resolution lowest-direct -r pyproject.toml
	uv pip install -q --python $(LOWEST_VENV) --no-deps -e .
	$(LOWEST_VENV)/bin/$(ALL_TESTS)

benchmarks: $(VENV)/.test $(MODELS_VENV)/.installed
	$(INSTALL) -r requirements/benchmarks.lock
	for script in benchmarks/bench_*.py; do $(BIN)/python $$script || exit; done
	$(MODELS_VENV)/bin/python benchmarks/with_model.py

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dask --extra fulltext --extra parquet --group test -o requirements/test.lock
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--group benchmarks -c requirements/test.lock -o requirements/benchmarks.lock

$(VENV)/.product: pyproject.toml requirements/test.lock
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -c requirements/test.lock -e .
	@touch $@

$(VENV)/.test: $(VENV)/.product
	$(INSTALL) -r requirements/test.lock
	@touch $@

$(MODELS_VENV)/.installed: pyproject.toml requirements/test.lock requirements/models.txt
	$(PYTHON) -m venv $(MODELS_VENV)
	$(MODELS_VENV)/bin/python $(PIP_INSTALL) -c requirements/test.lock -r requirements/models.txt -e '.[models]'
	@touch $@
