.DEFAULT_GOAL := help
.PHONY: help quick test reproduce paper bench lab format clean

DATASETS ?=
JOBS ?=
DEVICE ?= cpu
# paper/ holds the whole study, so a run on other datasets goes elsewhere.
OUT ?= $(if $(DATASETS),build/reproduce,paper)

BIN := .venv/bin
CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)

quote = '$(subst ','\'',$(1))'
OPTIONS = --device $(call quote,$(DEVICE)) $(if $(JOBS),--jobs $(call quote,$(JOBS))) \
	$(if $(DATASETS),--datasets $(call quote,$(DATASETS)))

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## /{printf "  make %-10s %s\n", $$1, $$2}' Makefile

quick: .venv/.core ## Run every notebook on a sample of the protocol and bundled data, into build/quick
	$(BIN)/dglsize reproduce --profile quick --out build/quick $(OPTIONS)

test: .venv/.dev ## Lint, check types, and run the tests and the notebooks on small samples
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2

reproduce: .venv/.core ## Run the full protocol into paper/; takes DATASETS=A,B JOBS=N DEVICE=cuda OUT=DIR
	$(BIN)/dglsize reproduce --profile paper --out $(call quote,$(OUT)) $(OPTIONS)

paper: .venv/.core ## Redraw paper/ from its records, without data or training
	$(BIN)/dglsize report paper

bench: .venv/.core ## Time the trainer against a stock DGL loop
	$(BIN)/python benchmarks/trainer.py

lab: .venv/.lab ## Open the notebooks in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab notebooks

format: .venv/.dev ## Format the code and write each notebook's .ipynb from its .py
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	$(BIN)/jupytext --quiet --update --to ipynb notebooks/*.py

clean: ## Remove build/
	rm -rf build

.venv/.python: environment.yml
	rm -rf .venv
ifneq ($(CONDA),)
	$(CONDA) env create --quiet --yes --prefix "$(CURDIR)/.venv" --file environment.yml
else
	python3.11 -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0 dgl==1.1.3
endif
	@touch $@

.venv/.core: .venv/.python pyproject.toml
	$(BIN)/python -m pip install --quiet -e .
	@touch $@

.venv/.dev .venv/.lab: .venv/.%: .venv/.core
	$(BIN)/python -m pip install --quiet -e '.[$*]'
	@touch $@
