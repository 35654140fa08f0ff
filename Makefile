PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

GENEXAM ?= $(wildcard ../shared/data/genexam)
REPLIES ?= ../shared/data/replies

# Ray has no build for Python 3.15.
RAY = $(shell $(BIN)/python -c 'import sys; print("ray," if sys.version_info < (3, 15) else "")')

.PHONY: demo test test-all lint bench accuracy

demo: $(VENV)/.has-local
	$(BIN)/markscheme demo

# The quick tests, which need the base install and download no model.
test: $(VENV)/.has-test
	$(BIN)/pytest -m 'not full' --numprocesses auto --maxprocesses 4

# The quick tests, then the rest.
test-all: test $(VENV)/.has-dev
	$(BIN)/pytest -m full

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-dev .bench/inspect/bin/inspect
	$(BIN)/python bench/speed.py --inspect .bench/inspect/bin/inspect $(if $(GENEXAM),--data $(GENEXAM)) \
		$(if $(wildcard $(REPLIES)),--replies $(REPLIES)) $(BENCH_FLAGS)

# The key's marks on real, labelled replies.
accuracy: $(VENV)/.has-accuracy
	$(BIN)/python bench/accuracy.py $(REPLIES) $(ACCURACY_FLAGS)

.bench/inspect/bin/inspect:
	$(PYTHON) -m venv .bench/inspect
	.bench/inspect/bin/pip install --quiet inspect-ai openai pillow

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

$(VENV)/.has-accuracy: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable . math-verify
	touch $@

$(VENV)/.has-local: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[local]'
	touch $@

$(VENV)/.has-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[diffusers,figures,inspect,parquet,pdf,$(RAY)dev]'
	touch $@ $(VENV)/.has-local $(VENV)/.has-test
