"""Correct programs of every kind: the same results, CUPTI's count of kernels, and no error."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import pytest
from gpu_support import CACHES, Run, errors, execute, needs_gpu_or_replay, program, script, trace

pytestmark = needs_gpu_or_replay

# A program and its arguments, and its variables. The slowest come first.
WORKLOADS = {
    "torch-compile": (["torch_workloads.py", "compiled"], {}),
    "jax": (["jax_training.py"], {}),
    "torch-eager": (["torch_workloads.py", "eager"], {}),
    "triton": (["triton_kernel.py"], {}),
    "cupy": (["cupy_kernels.py"], {}),
    "torch-graphs": (["torch_workloads.py", "graphs"], {}),
    "torch-streams": (["torch_workloads.py", "prefetcher"], {}),
    "torch-loader": (["torch_workloads.py", "loader"], {}),
    "torch-expandable": (
        ["torch_workloads.py", "growing"],
        {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"},
    ),
    "torch-pools": (
        ["torch_workloads.py", "growing"],
        {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"},
    ),
    "static-runtime": (["workloads"], {}),
    "cublas": (["cublas"], {}),
}


def among(*names):
    marked = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
    return pytest.mark.parametrize("name", marked)


def caches(name):
    """The first run compiles and tunes into these, so that the other two launch the same."""
    folder = CACHES / name
    return {
        "TORCHINDUCTOR_CACHE_DIR": folder / "inductor",
        "TORCHINDUCTOR_COMPILE_THREADS": 1,
        "TRITON_CACHE_DIR": folder / "triton",
        "CUPY_CACHE_DIR": folder / "cupy",
        "CUPY_ACCELERATORS": "",
        "JAX_PLATFORMS": "cuda",
        "JAX_COMPILATION_CACHE_DIR": folder / "jax",
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": 0,
        "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": -1,
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }


@dataclass
class Runs:
    untraced: Run
    counted: Run
    traced: Run


@cache
def runs(name):
    (file, *arguments), variables = WORKLOADS[name]
    command = script(file, *arguments) if file.endswith(".py") else (program(file), *arguments)
    variables = caches(name) | variables
    untraced = execute(f"{name}-untraced", *command, **variables)
    counter = {"CUDA_INJECTION64_PATH": program("kernel_counter.so"), "KERNEL_LIST": "kernels"}
    with ThreadPoolExecutor() as pool:
        counted = pool.submit(execute, f"{name}-counted", *command, **variables | counter)
        traced = trace(name, *command, **variables)
        return Runs(untraced, counted.result(), traced)


@among(*WORKLOADS)
def test_the_result_is_unchanged(name):
    expected = runs(name).untraced.output()
    assert expected.startswith("checksum")
    assert runs(name).traced.output() == expected


@among(*WORKLOADS)
def test_no_error_is_found(name):
    assert errors(runs(name).traced.check()) == []
    runs(name).traced.output()


@among(*WORKLOADS)
def test_as_many_kernels_are_counted_as_cupti_counts(name):
    runs(name).counted.output()
    theirs = Counter((runs(name).counted.folder / "kernels").read_text().splitlines())
    figures = runs(name).traced.summary()
    ours = Counter({row["name"]: row["count"] for row in figures["kernels"]})
    lists = [[(n, kernel[:40]) for kernel, n in each.most_common()] for each in (ours, theirs)]
    assert ours.total() == theirs.total() > 0, "ours: {}\nCUPTI's: {}".format(*lists)
    assert figures["lost_calls"] == 0


@among(*WORKLOADS)
def test_every_kernel_has_a_device_time(name):
    kernels = runs(name).traced.summary()["kernels"]
    assert kernels
    assert [row["name"][:80] for row in kernels if not row["device_ns"]] == []


@among("torch-eager")
def test_what_pytorch_keeps_shows_without_the_default_suppressions(name):
    traced = runs(name).traced
    assert traced.check()["suppressed"] > 0
    report = traced.check("--no-default-suppressions")
    assert report["suppressed"] == 0
    assert "memory-leak" in {finding["rule"] for finding in report["findings"]}


@among("torch-eager")
def test_kernels_show_their_python_line(name):
    assert re.search(r"torch_workloads\.py:\d+", runs(name).traced.view("summary").stdout)


@among("torch-eager", "static-runtime")
@pytest.mark.parametrize("view", ["log", "summary --by range"])
def test_nvtx_ranges_are_shown(name, view):
    text = runs(name).traced.view(*view.split()).stdout
    ranges = ["whole-run", "one-step" if name == "torch-eager" else "replayed-part"]
    assert [each for each in ranges if each not in text] == []


@among("static-runtime")
def test_known_work_is_summed_up(name):
    figures = runs(name).traced.summary()
    kernels = [(row["name"].split("(")[0], row["count"]) for row in figures["kernels"]]
    transfers = {row["direction"]: (row["count"], row["bytes"]) for row in figures["transfers"]}
    assert kernels == [("advance", 1000)]
    assert transfers == {"host-to-device": (1, 128 << 10), "device-to-host": (1, 128 << 10)}
    assert figures["complete"]


@among("static-runtime")
def test_the_log_names_the_runtimes_calls(name):
    assert re.search(r"\bcudaMemcpy\b", runs(name).traced.view("log").stdout)
