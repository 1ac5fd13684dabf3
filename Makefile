# Any Python 3 with venv. It only installs uv, which finds or downloads .python-version.
PYTHON ?= python3
PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
UV_REQUIREMENT := $(shell grep '^uv==' requirements.lock)
UV := .uv/bin/uv
INSTALLED := .venv/installed

.PHONY: install demo serve test system-test lint lock

install: $(INSTALLED)

# Outside the checkout, because pyenv would refuse to run `python3` without .python-version's Python.
$(UV): requirements.lock
	cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet $(UV_REQUIREMENT)
	touch $@

$(INSTALLED): $(UV) .python-version pyproject.toml requirements.lock
	$(BIN)/python --version 2>/dev/null | grep -qF ' $(PYTHON_VERSION).' \
		|| $(UV) venv --quiet --clear --seed --python $(PYTHON_VERSION) .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirements requirements.lock --editable .
	touch $@

demo: $(INSTALLED)
	$(BIN)/backnumber demo

serve: $(INSTALLED)
	@exec $(BIN)/python -m deployments.serve $(if $(CONFIG),--config "$(CONFIG)") $(if $(PORT),--port $(PORT))

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

system-test: $(INSTALLED)
	$(BIN)/pytest -m system --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(UV)
	$(UV) pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --all-extras \
		--group dev --no-annotate --custom-compile-command "make lock" \
		--output-file requirements.lock pyproject.toml
