# Every target installs what it needs, Debian packages included.
# A table runs on Debian's own Python, which is also a fifth quicker than a plain build of Python.
PYTHON ?= $(shell /usr/bin/python3 -c 'import sys; assert (3, 11) <= sys.version_info < (3, 14)' \
	2>/dev/null && echo /usr/bin/python3 || echo python3)
VENV ?= .venv
BIN := $(VENV)/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# The tests start Python many times, and should compile each module only once.
unexport PYTHONDONTWRITEBYTECODE

TEST_PACKAGES := age mosquitto mosquitto-clients chromium-headless-shell libnfc-bin openscad openssl shellcheck \
	postgresql systemd procps sway $(if $(shell command -v npm),,npm)

# The tests' thousands of journals cost less in memory, if it has 4 GB free and may contain programs.
in_memory = $(shell findmnt -bno AVAIL,OPTIONS /dev/shm 2>/dev/null | \
	awk '$$1 > 4e9 && $$2 !~ /noexec/ { print "TMPDIR=/dev/shm"; exit }')

apt = missing=$$(for name in $(1); do \
		dpkg-query -W -f '$${db:Status-Status}' $$name 2>/dev/null | grep -qx installed || echo $$name; done); \
	[ -z "$$missing" ] || { $(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $$missing; }

.PHONY: demo test pytest compiled-tests test-tools system-test lint benchmarks mutants docs drawings train pins

demo: $(VENV)/.installed
	@$(call apt,mosquitto)
	$(BIN)/zotak demo $(ARGS)

test: $(BIN)/pip
	@$(MAKE) --no-print-directory -j 3 lint pytest

# Many tests mostly wait, so it takes five workers to keep two cores busy.
pytest: test-tools compiled-tests
	$(in_memory) OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 5 --dist loadfile --no-loadscope-reorder $(ARGS)

# Collecting first compiles each module once, where each worker would. The run reports any errors.
compiled-tests: $(VENV)/.installed-test
	@$(BIN)/pytest --collect-only >/dev/null 2>&1 || true

test-tools:
	@$(call apt,$(TEST_PACKAGES))
	@$(MAKE) -s tests/node/node_modules

# Outside CI, on a 64-bit Arm machine with Debian 12.
system-test: $(VENV)/.installed-test
	@$(call apt,mmdebstrap qemu-system-arm e2fsprogs)
	$(SUDO) $(BIN)/python -m tests.system $(ARGS)

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmarks: $(VENV)/.installed-test
	@$(call apt,mosquitto postgresql chromium chromium-headless-shell sway strace gnome-cards-data \
		kdegames-card-data-kf5 librsvg2-bin $(shell cat models/fonts.txt))
	$(BIN)/python -m tests.benchmarks $(ARGS)

mutants: $(VENV)/.installed-mutants
	$(BIN)/mutmut run $(ARGS)
	$(BIN)/mutmut results

docs: $(VENV)/.installed
	$(BIN)/python -m docs.generate

drawings: $(VENV)/.installed-test
	@$(call apt,graphviz openscad xauth xvfb libgl1-mesa-dri)
	$(BIN)/python -m hardware

train: $(VENV)/.installed-train
	@$(call apt,gnome-cards-data librsvg2-bin $(shell cat models/fonts.txt) $(if $(shell command -v npm),,npm))
	$(BIN)/python -m models.train $(ARGS)

pins: $(VENV)/.installed-test
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { $(call apt,python3-venv); }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

# uv takes a fifth of pip's time, and CI installs these on every run.
$(VENV)/.installed-test: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt uv
	$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt -e '.[test]'
	@touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[$*]'
	@touch $@

tests/node/node_modules: tests/node/package.json
	cd tests/node && npm install --silent --ignore-scripts --no-package-lock --no-audit --no-fund
	@touch $@
