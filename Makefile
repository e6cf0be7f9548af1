PYTHON ?= python3
BIN := .venv/bin

OPENSEARCH_PREFIX ?= /tmp/gritner-opensearch

.PHONY: demo test test-install test-opensearch test-oldest

demo: .venv/demo.ready
	$(BIN)/python examples/demo.py

test: .venv/test.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	find src -name '*.nb[ic]' -delete  # Numba misses changes to functions in other files.
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --cache-clear

# What a user gets: the wheel and the newest libraries that it allows, away from the checkout.
test-install:
	PYTHON=$(PYTHON) .ci/install

# Needs micromamba. The server must be where any user can read it, since it will not run as root.
test-opensearch: .venv/test.ready
	test -d $(OPENSEARCH_PREFIX) || micromamba create -y -q -p $(OPENSEARCH_PREFIX) -c conda-forge opensearch=3.5
	OPENSEARCH_PREFIX=$(OPENSEARCH_PREFIX) $(BIN)/pytest tests/opensearch

# Needs uv. The tests, on the oldest version of each library that pyproject.toml allows. The datasets
# package, which only tests use, is left to choose three of its own dependencies.
test-oldest:
	uv venv -q --clear --python $(PYTHON) .venv/oldest
	uv pip install -q --python .venv/oldest --only-binary :all: --resolution lowest-direct -r pyproject.toml \
		--extra train --extra serve --extra ray --extra dense --extra opensearch --extra spacy --extra patterns
	uv pip freeze -q --python .venv/oldest | grep -vE '^(fsspec|pandas|pyarrow)=' >.venv/oldest/pins.txt
	uv pip install -q --python .venv/oldest -c .venv/oldest/pins.txt -e '.[dev]'
	OMP_NUM_THREADS=1 .venv/oldest/bin/pytest -n 2 --dist loadfile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/demo.ready: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/test.ready: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[train,serve,ray,dense,opensearch,spacy,patterns,dev]'
	touch $@
