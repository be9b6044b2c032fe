PYTHON ?= python3
BIN := .venv/bin
FOLDERS := camera_series core discourse logger matcher patterns quake2 renderer sample services
LINKS := build/typing/fragreel

.PHONY: demo test lint links

demo: .venv/installed
	scripts/system-packages film
	$(BIN)/fragreel sample -o out/sample

test: lint
	scripts/system-packages test
	$(BIN)/pytest -n 2 --dist loadfile -q

lint: .venv/installed links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=build/typing $(BIN)/lint-imports

# mypy, import-linter and editors cannot follow setuptools' package-dir, so they get the installed shape as links.
links:
	@mkdir -p $(LINKS)
	@ln -sfn ../../../package/__init__.py $(LINKS)/__init__.py
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder $(LINKS)/$$folder; done

.venv/installed: pyproject.toml
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages venv
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
