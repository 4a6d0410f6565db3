# Both targets make .venv and install what they need. They take Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
# make demo MODEL=openai:gpt-4o-mini plays the same studies with another model.
DEMO_OUT := runs/demo$(if $(MODEL),-$(subst /,-,$(subst :,-,$(MODEL))))
DEMO_AGENTS := $(if $(MODEL),$(addprefix --agent ,$(MODEL) random first last curious incurious shortcut))

.PHONY: demo test benchmarks

demo: .venv/.local
	$(BIN)/curiogym run configs/demo.yaml $(DEMO_AGENTS) --out $(DEMO_OUT)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

benchmarks: .venv/.benchmarks
	$(BIN)/python -m benchmarks

.venv/.%: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("curiogym needs Python 3.11+" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
