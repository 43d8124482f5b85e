PYTHON ?= python3
BIN := .venv/bin
DEMO := runs/$(shell date +%Y-%m-%d_%H-%M-%S)_demo
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# On Linux, PyPI's torch brings about 3 GB of CUDA. For that build: make GPU=1
CPU_TORCH := $(if $(GPU),,$(filter Linux,$(shell uname)))

.PHONY: all demo test lint bench pins

all: .venv/installed

demo: .venv/installed
	$(BIN)/python train.py out=$(DEMO)
	$(BIN)/docvecs themes $(DEMO) -o $(DEMO).html
	@echo "Open $(DEMO).html in a browser."

# One thread for each worker, as threads that wait for a busy core make a test ten times slower.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The peers that benchmarks/ compares with.
bench: .venv/installed-bench

# Pin what is in .venv now.
pins: .venv/installed-dev .venv/installed-bench
	$(BIN)/python -m pip list --format freeze --exclude docvecs --exclude pip | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else \
		"docvecs needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/torch: constraints.txt | $(BIN)/python
ifneq ($(CPU_TORCH),)
	@$(INSTALL) --no-deps --retries 1 --timeout 10 --index-url https://download.pytorch.org/whl/cpu torch 2>/dev/null \
		|| echo "PyTorch's own index cannot be reached, so torch comes from the usual one."
endif
	@touch $@

.venv/installed: pyproject.toml .venv/torch
	$(INSTALL) --editable .
	@touch $@

.venv/installed-%: pyproject.toml .venv/torch
	$(INSTALL) --editable '.[$*]'
	@touch $@ .venv/installed
