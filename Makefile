# Each target installs what it needs and is missing: a virtual environment, and Debian packages.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := scripts/install-debian-packages

BENCH_PACKAGES := gcc libc6-dev gcc-avr avr-libc libsimavr-dev
TEST_PACKAGES := $(BENCH_PACKAGES) g++ clang libclang-rt-dev lld openssl libssl-dev \
	gcc-arm-none-eabi libnewlib-arm-none-eabi pari-gp pari-seadata qemu-user llvm valgrind \
	binutils-riscv64-unknown-elf cvc5 simavr cmake ninja-build make arduino-builder arduino-core-avr

.PHONY: demo test test-all mutants lint generated bench baseline clean bench-packages test-packages

# apt and pip each take one caller at a time.
.NOTPARALLEL:

demo: bench-packages $(VENV)/run.stamp
	$(BIN)/curvesmith gen k163 --target atmega128 -o build/demo --verbose
	$(BIN)/curvesmith bench k163 --target atmega128

test: test-packages $(VENV)/dev.stamp
	$(BIN)/pytest -n 2 --dist loadgroup -m "not full"

test-all: test-packages $(VENV)/dev.stamp
	$(BIN)/pytest -n 2 --dist loadgroup

mutants: test-packages $(VENV)/dev.stamp
	$(BIN)/python scripts/mutate.py

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

generated: $(VENV)/run.stamp
	$(BIN)/python scripts/regenerate.py

bench: test-packages $(VENV)/run.stamp
	$(BIN)/python benchmarks/run.py

baseline: test-packages $(VENV)/run.stamp
	$(BIN)/python -m benchmarks.baseline

clean:
	rm -rf build dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
	find . -path ./$(VENV) -prune -o -name __pycache__ -prune -exec rm -rf {} +

bench-packages:
	@$(INSTALL) $(BENCH_PACKAGES)

test-packages:
	@$(INSTALL) $(TEST_PACKAGES)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("curvesmith needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(INSTALL) python3-venv
	$(PYTHON) -m venv $(VENV)

# The stamps record that the package is installed, and with it the tools of its tests.
$(VENV)/%.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(if $(filter dev,$*),[dev])'
	@touch $@
