# Each target makes its own virtual environment, so Python and make are all that it needs.
PYTHON ?= $(firstword $(foreach name,python3.15 python3,$(if $(call is_supported,$(name)),$(name))))
VENV ?= .venv
BIN := $(VENV)/bin

is_supported = $(shell $(1) -c 'import sys; sys.version_info >= (3, 15) and print("yes")' 2>/dev/null)

.PHONY: run demo test lint soak bench

# Rebuild an environment that an older Python made, or whose Python is gone.
ifeq ($(call is_supported,$(BIN)/python),)
.PHONY: $(VENV)/pyvenv.cfg
endif

run: $(VENV)/has-bot
	@$(BIN)/tenfold

demo: $(VENV)/has-demo
	@$(BIN)/tenfold demo

test: $(VENV)/has-test
	$(BIN)/pytest -q -n auto $(ARGS)

lint: $(VENV)/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(VENV)/has-test
	SOAK=1 $(BIN)/pytest -q -n auto -rP $(ARGS)

# ARGS selects sections: limits, load, actions, scale, memory, parsers. --quick is a smoke test.
bench: $(VENV)/has-test
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(VENV)/pyvenv.cfg:
	$(if $(call is_supported,$(or $(PYTHON),false)),,$(error Tenfold needs Python 3.15 or later. Install it, or pass PYTHON=/path/to/python3.15))
	$(PYTHON) -m venv --clear $(VENV)

extras-demo := [demo]
extras-test := [test]
extras-lint := [test,lint]

$(VENV)/has-%: pyproject.toml constraints.txt $(VENV)/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.$(extras-$*)'
	@touch $@
