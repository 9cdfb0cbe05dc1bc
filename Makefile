# A thin front to CMake and scripts/. docs/testing.md explains the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Debian's own, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3

MAKEFLAGS += --no-print-directory
export XPUTRACE_BUILD = $(abspath $(BUILD))

configure = cmake -S . -B "$(BUILD)" --log-level=WARNING $(1)
compile = cmake --build "$(BUILD)" --parallel $(JOBS)

.PHONY: all demo test lint bench install clean for-tests

all:
	$(call configure)
	$(compile)

demo:
	scripts/install-debian-packages build opencl
	$(MAKE) all
	scripts/demo

for-tests:
	scripts/install-debian-packages build opencl lint test
	scripts/install-conda-packages
	scripts/install-npm-packages
	$(call configure,-DXPUTRACE_STRICT=ON -DXPUTRACE_TESTS=ON)
	$(compile)

lint: for-tests
	scripts/lint

test: lint
	$(PYTHON) -m pytest $(TESTS)

bench:
	scripts/install-debian-packages build opencl bench
	$(MAKE) all
	$(PYTHON) -m bench $(BENCH)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
