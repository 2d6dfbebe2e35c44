PYTHON ?= python3
VENV ?= .venv
RUN ?= runs/quickstart

BIN := $(VENV)/bin
STDLIB = $(shell $(BIN)/python -c "import sysconfig; print(sysconfig.get_path('stdlib'))")
SITE = $(shell $(BIN)/python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
# The well-documented packages that come with graphsum.
PACKAGES := PIL accelerate fontTools fsspec huggingface_hub matplotlib mypy networkx numba numpy pydantic rich sympy \
	torch torch_geometric
HELD_OUT := textwrap.py

.PHONY: docs install quickstart test

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev,docs,meteor]'
	touch $@

runs/installed.jsonl: | install
	$(BIN)/graphsum mine "$(STDLIB)" $(PACKAGES:%="$(SITE)/%") --language python --output $@ \
		--exclude /$(HELD_OUT) --exclude test --exclude tests --exclude idle_test --exclude /site-packages

quickstart: runs/installed.jsonl | install
	$(BIN)/graphsum train configs/quickstart.yaml output=$(RUN)
	$(BIN)/graphsum summarize "$(STDLIB)/$(HELD_OUT)" --model $(RUN)

docs: install
	$(BIN)/mkdocs build --site-dir build/site

test: install docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses 2 --dist loadfile
