.DEFAULT_GOAL := help
.PHONY: help quick test test-wheel test-dgl2 reproduce beyond paper bench gpu lab format clean

DATASETS ?=
JOBS ?=
DEVICE ?= cpu
SCHEDULER ?=
# paper/ holds the whole study, so a run on other datasets goes elsewhere.
OUT ?= $(if $(DATASETS),build/reproduce,paper)

VENV := .venv
ENVIRONMENT := environment.yml
BIN := $(VENV)/bin
CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)

quote = '$(subst ','\'',$(1))'
OPTIONS = --device $(call quote,$(DEVICE)) $(if $(JOBS),--jobs $(call quote,$(JOBS))) \
	$(if $(DATASETS),--datasets $(call quote,$(DATASETS))) \
	$(if $(SCHEDULER),--scheduler $(call quote,$(SCHEDULER)))
STUDY := $(VENV)/.core $(if $(SCHEDULER),$(VENV)/.dask)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## /{printf "  make %-11s %s\n", $$1, $$2}' Makefile

quick: $(STUDY) ## Run every notebook on a sample of the protocol and bundled data, into build/quick
	$(BIN)/dglsize reproduce --profile quick --out build/quick $(OPTIONS)

test: $(VENV)/.dev ## Lint, check types, and run the tests and the notebooks on small samples
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2

test-wheel: $(VENV)/.core ## Build a wheel, and run the quick profile and an audit from it, outside the checkout
	PYTHON="$(CURDIR)/$(BIN)/python" bash tests/check_wheel.sh

test-dgl2: ## Run the tests on Python 3.10, torch 2.3 and DGL 2.2; needs micromamba, mamba or conda
	@test -n "$(CONDA)" || { echo "This needs micromamba, mamba or conda." >&2; exit 1; }
	$(MAKE) VENV=.venv-dgl2 ENVIRONMENT=tests/environment-dgl2.yml .venv-dgl2/.dev
	.venv-dgl2/bin/pytest -n 2

reproduce: $(STUDY) ## Run both papers into paper/; takes DATASETS=A,B JOBS=N DEVICE=cuda SCHEDULER=ADDRESS OUT=DIR
	$(BIN)/dglsize reproduce --profile paper --out $(call quote,$(OUT)) $(OPTIONS)

beyond: $(STUDY) ## Run the study that goes beyond them; takes the same options
	$(BIN)/dglsize reproduce --profile beyond --out $(call quote,$(OUT)) $(OPTIONS)

paper: $(VENV)/.core ## Redraw paper/ from its records, without data or training
	$(BIN)/dglsize report paper

bench: $(VENV)/.dev ## Measure training against stock DGL and PyG, the graph statistics, and scaling
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/breakdown.py
	$(BIN)/python benchmarks/structure.py
	$(BIN)/python benchmarks/scaling.py

gpu: $(VENV)/.dev ## On a CUDA device, check every model against the CPU, and measure against PyG
	PYTHON="$(CURDIR)/$(BIN)/python" bash tests/check_gpu.sh

lab: $(VENV)/.lab ## Open the notebooks in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab notebooks

format: $(VENV)/.dev ## Format the code and write each notebook's .ipynb from its .py
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	$(BIN)/jupytext --quiet --update --to ipynb notebooks/*.py

clean: ## Remove build/
	rm -rf build

$(VENV)/.python: $(ENVIRONMENT)
	rm -rf $(VENV)
ifneq ($(CONDA),)
	$(CONDA) env create --quiet --yes --prefix "$(CURDIR)/$(VENV)" --file $(ENVIRONMENT)
else
	python3.11 -m venv $(VENV)
	$(BIN)/python -m pip install --quiet torch==2.13.0 dgl==1.1.3
endif
	@touch $@

$(VENV)/.core: $(VENV)/.python pyproject.toml
	$(BIN)/python -m pip install --quiet -e .
	@touch $@

$(VENV)/.dask $(VENV)/.dev $(VENV)/.lab: $(VENV)/.%: $(VENV)/.core
	$(BIN)/python -m pip install --quiet -e '.[$*]'
	@touch $@
