# `make` installs ecgen into .venv and signs with B-233. `make test` installs what the tests need and runs them.
PYTHON = python3
VENV = .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
PIP = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --constraint .ci/constraints.txt
# The demo's curve is binary, so on AArch64 it needs PMULL.
AARCH64 := $(and $(filter aarch64,$(shell uname -m)),$(shell grep -sw pmull /proc/cpuinfo))
HOST_TARGET := $(if $(filter x86_64,$(shell uname -m)),x86-64,$(if $(AARCH64),aarch64,c))
HEADLINE = b233/arm7 p256/x86-64 oef239/mcs51 oef8191/m68k
SHARD = 1/1
CELLS = 200

BASE_PACKAGES = gcc libc6-dev python3-venv
TEST_PACKAGES = $(BASE_PACKAGES) $(if $(shell command -v cargo),,cargo-web) \
	g++ git cmake clang clang-19 libclang-rt-dev valgrind openssl libssl-dev libsecp256k1-dev libsodium23 python3-dev \
	gcc-$(shell gcc -dumpversion)-multilib qemu-user qemu-system-arm gcc-arm-none-eabi libnewlib-arm-none-eabi \
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross llvm-19 gcc-avr avr-libc simavr libsimavr-dev libelf-dev \
	gcc-riscv64-unknown-elf qemu-system-misc gcc-m68k-linux-gnu sdcc sdcc-libraries sdcc-ucsim

.PHONY: demo install test-tools lint test test-full matrix option-matrix sweep slips fuzz figures race papers out

demo: install
	ecgen build b233 --target $(HOST_TARGET) --out build
	$(MAKE) -C build/b233/$(HOST_TARGET) --no-print-directory --silent demo

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml .ci/constraints.txt
	.ci/install-packages $(BASE_PACKAGES)
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/test-installed: $(VENV)/installed
	.ci/install-packages $(TEST_PACKAGES)
	$(PIP) --editable '.[test,m68k,search]'
	ecgen doctor --install >/dev/null
	touch $@

# For speed: Debian's Python is built with optimisations that pyenv's lacks, and without bytecode each of the tests'
# many processes would compile ecgen again wherever PYTHONDONTWRITEBYTECODE is set.
test-tools: PYTHON = /usr/bin/python3
test-tools: $(VENV)/test-installed
	python -m compileall -q gen verify
	ecgen doctor --strict >/dev/null || ecgen doctor --strict

lint: test-tools
	ruff check .
	ruff format --check .
	mypy
	lint-imports
	clang-format --dry-run --Werror $$(find runtime -name '*.[ch]')

test: lint
	pytest --quiet --numprocesses auto

test-full: lint
	.ci/install-packages libclang-dev
	pytest --quiet --numprocesses auto -m slow

matrix: test-tools
	python tests/matrix.py --shard $(SHARD) $(if $(FULL),--full)

option-matrix: test-tools
	python tests/option_matrix.py --shard $(SHARD)

sweep: test-tools
	python tests/sweep.py --shard $(SHARD) --cells $(CELLS) $(if $(SEED),--seed $(SEED))

slips: test-tools
	PYTHONPATH=tests python -m verify.functions.slips $(if $(SEED),--seed $(SEED))

fuzz: test-tools
	pytest --quiet --numprocesses auto -m slow tests/fuzz

# These measure the docs' tables again, and write the figures into them.
figures: test-tools
	PYTHONPATH=tests python -m figures docs/performance.md

race: test-tools
	.ci/install-packages libclang-dev
	PYTHONPATH=tests python -m figures.race docs/performance.md

papers: test-tools
	PYTHONPATH=tests python -m figures docs/papers.md docs/handshake.md

# The committed builds; a test fails when they are stale.
out: install
	$(foreach build,$(HEADLINE),ecgen build $(subst /, --target ,$(build)) &&) true
