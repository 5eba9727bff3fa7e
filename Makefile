PYTHON ?= python3
PORT ?= 8000

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
CHECK_SCHEMA := $(BIN)/python -m catalog.api.graphql.compatibility schema.graphql tests/graphql/released.graphql

.PHONY: demo test test-slow lint lint-web release-schema benchmark

demo: .venv/.installed
	$(BIN)/catalog serve --demo --port $(PORT)

test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

test-slow: .venv/.installed-dev
	$(BIN)/python -m pytest -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(CHECK_SCHEMA)

release-schema: .venv/.installed-dev
	$(CHECK_SCHEMA) --release
	$(BIN)/python -m tests.released.surface

# The only target that needs Node.
lint-web: node_modules/.installed
	npm run --silent check

benchmark: .venv/.installed
	$(BIN)/python -m benchmarks $(ARGS)

# Debian's Python comes without ensurepip; any other pip can stand in for it.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "Python 3.11 or later is needed, but $(PYTHON) is $$($(PYTHON) --version 2>/dev/null || echo missing)." >&2; \
	  echo "Install a newer one and name it: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1; }
	$(PYTHON) -m venv --clear --without-pip .venv
	@$(BIN)/python -m ensurepip --default-pip >/dev/null 2>&1 \
	  || $(PYTHON) -m pip --python $(BIN)/python install --quiet pip || { \
	  echo "$(PYTHON) could not set up pip. On Debian or Ubuntu: sudo apt-get install python3-venv" >&2; exit 1; }

# The build tools are installed by name, so that the constraints pin them too.
.venv/.installed: pyproject.toml constraints.txt $(BIN)/pip
	@echo "Installing the catalog into .venv"
	@$(INSTALL) hatchling editables
	@$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	@echo "Installing the test and lint tools into .venv"
	@$(INSTALL) --no-build-isolation --editable '.[dev]'
	@touch $@

node_modules/.installed: package.json
	npm install --ignore-scripts
	@touch $@
