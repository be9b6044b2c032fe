PYTHON ?= python3
BIN := .venv/bin
FOLDERS := camera_series core discourse logger matcher patterns quake2 renderer sample services
LINKS := build/typing/fragreel
TYPES := types-linux types-win32
PYTEST := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -q

# The tests start Python many times, and with no bytecode each start compiles the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint style pytest links

# The job whose system packages are asked for together with Python's own, so that one command installs them all.
JOB := venv
demo: JOB := film
test quick: JOB := test

demo: .venv/installed
	@scripts/system-packages film
	$(BIN)/fragreel sample -o out/sample

# mypy runs beside the tests, on the processor time that they leave while they wait for daemons.
test: style
	@scripts/system-packages test
	@$(MAKE) --no-print-directory -j2 pytest $(TYPES)

quick: .venv/installed
	@scripts/system-packages test
	$(BIN)/ruff check .
	$(PYTEST) -m "not slow"

lint: style
	@$(MAKE) --no-print-directory -j3 $(TYPES) types-darwin

style: .venv/installed links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=build/typing $(BIN)/lint-imports --no-logo

pytest:
	$(PYTEST)

types-%:
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

# mypy, import-linter and editors cannot follow setuptools' package-dir, so they get the installed shape as links.
links:
	@mkdir -p $(LINKS)
	@for file in __init__.py __main__.py; do ln -sfn ../../../package/$$file $(LINKS)/$$file; done
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder $(LINKS)/$$folder; done

.venv/installed: pyproject.toml
	@test -x $(BIN)/pip || { PYTHON='$(PYTHON)' scripts/system-packages $(JOB) venv && $(PYTHON) -m venv .venv; }
	@echo "Installing Fragreel and its libraries in .venv. The first time, this takes a few minutes."
	@$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
