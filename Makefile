# make demo [FILE=story.txt]   print the chains of a sample text, or of your file
# make test [ARGS="-k hints"]  run the quick tests, which need no torch
# make test-all                run the slow ones too
# make lint                    run ruff, mypy and import-linter
# Each installs what it needs into .venv.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
FILE := corpus/sample/demo.txt
ARGS :=
# Each process of the tests keeps to one core.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The slow tests run the large encoders, in English and in other languages.
TORCH ?= torch==2.13.0
TEST_PIPELINES := de_core_news_sm fr_core_news_md es_core_news_md sv_core_news_md zh_core_web_sm

.PHONY: demo test test-all lint

demo: $(VENV)/.installed
	@$(BIN)/spacy-bpm annotate -- "$$DEMO_FILE"

# Passed through the environment, so that a name may hold spaces and quotes.
demo: export DEMO_FILE = $(patsubst ~/%,$(HOME)/%,$(value FILE))

test: $(VENV)/.installed-test
	$(PYTEST) $(ARGS)

test-all: $(VENV)/.installed-dev
	$(PYTEST) --slow $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	$(BIN)/python scripts/get_base_pipeline.py
	@touch $@

$(VENV)/.installed-test: $(VENV)/.installed
	$(PIP_INSTALL) --editable ".[test]"
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed-test
	$(PIP_INSTALL) $(TORCH)
	$(PIP_INSTALL) --editable ".[dev]"
	$(BIN)/python scripts/get_base_pipeline.py $(TEST_PIPELINES)
	@touch $@
