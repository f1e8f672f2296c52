PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: train test test-long test-robots test-all lint docs install

train: $(VENV)/.installed
	$(BIN)/imitate train $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 -m "not slow and not long" $(ARGS)

test-long: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 -m long $(ARGS)

# The robot suites need an older MuJoCo than the other tests.
test-robots:
	$(MAKE) VENV=$(VENV)-robots $(VENV)-robots/.installed-robots
	$(VENV)-robots/bin/pytest -n 2 -m "not slow" tests/envs/test_robots.py $(ARGS)

test-all: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build

install: $(VENV)/.installed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $(VENV)/.installed $@

$(VENV)/.installed-robots: Makefile setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[robots]" playwright pytest pytest-xdist
	touch $@
