# make demo [FILE=story.txt]   print the chains of a sample text, or of your file
# make test [ARGS="-k hints"]  run the tests
# make lint                    run ruff, mypy and import-linter
# Each installs what it needs into .venv.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
FILE := corpus/sample/demo.txt
ARGS :=
# The tests run the real encoders, in English and in other languages.
TORCH ?= torch==2.13.0
TEST_PIPELINES := de_core_news_sm fr_core_news_md es_core_news_md

.PHONY: demo test lint

demo: $(VENV)/.installed
	@$(BIN)/spacy-bpm annotate -- "$$DEMO_FILE"

# Passed through the environment, so that a name may hold spaces and quotes.
demo: export DEMO_FILE = $(patsubst ~/%,$(HOME)/%,$(value FILE))

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python scripts/get_base_pipeline.py
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(TORCH)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python scripts/get_base_pipeline.py $(TEST_PIPELINES)
	@touch $@
