# A thin front to CMake and scripts/. docs/testing.md explains the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Debian's own, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3
# The one that has PyTorch, and pytest-xdist unless GPU_JOBS is empty.
GPU_PYTHON ?= python3
GPU_JOBS ?= 8

MAKEFLAGS += --no-print-directory
export XPUTRACE_BUILD = $(abspath $(BUILD))

configure = cmake -S . -B "$(BUILD)" --log-level=WARNING $(1)
compile = cmake --build "$(BUILD)" --parallel $(JOBS)
gpu_tests = XPUTRACE_TREE="$(TREE)" XPUTRACE_GPU_RESULTS="$(KEEP)" $(GPU_PYTHON)

.PHONY: all demo test test-gpu lint bench bench-gpu compare-gpu install deb tarball clean for-tests

all:
	$(call configure)
	$(compile)

demo:
	scripts/install-debian-packages build opencl
	$(MAKE) all
	scripts/demo

for-tests:
	scripts/install-debian-packages build opencl deb lint test
	scripts/install-conda-packages
	scripts/install-npm-packages
	$(call configure,-DXPUTRACE_STRICT=ON -DXPUTRACE_TESTS=ON)
	$(compile)

lint: for-tests
	scripts/lint

test: lint
	$(PYTHON) -m pytest -n $(JOBS) --dist loadfile $(TESTS)

bench:
	scripts/install-debian-packages build opencl bench
	$(MAKE) all
	$(PYTHON) -m bench $(BENCH)

# These three build nothing of xputrace, so TREE may come from scripts/pack-tree on another machine.
test-gpu:
	$(gpu_tests) -m pytest tests/gpu $(if $(GPU_JOBS),-n $(GPU_JOBS) --dist loadgroup) $(TESTS)

compare-gpu:
	PYTHONPATH=tests $(gpu_tests) tests/gpu/verdicts.py

bench-gpu:
	$(GPU_PYTHON) -m bench.cuda $(if $(TREE),--xputrace "$(TREE)/bin/xputrace") $(BENCH)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

deb:
	scripts/install-debian-packages build deb
	$(MAKE) all
	scripts/pack-deb

tarball:
	scripts/install-debian-packages build
	scripts/install-conda-packages portable
	JOBS=$(JOBS) scripts/pack-tarball

clean:
	rm -rf "$(BUILD)"
