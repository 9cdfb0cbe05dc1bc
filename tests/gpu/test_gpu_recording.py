"""The ways to reach the driver, and what is recorded of device times and of getters."""

import re
import signal
from collections import Counter
from functools import cache

import pytest
from gpu_support import errors, execute, needs_gpu_or_replay, program, trace
from support import calls, records

pytestmark = needs_gpu_or_replay

QUESTIONS = 1000


def plain(name):
    return re.sub(r"_v\d+$", "", name)


def device_times(traced):
    return [r["args"] for r in records(traced.recording) if r.get("name") == "device_time"]


@cache
def driver(way):
    command = [program("driver_linked")] if way == "link" else [program("driver_opened"), way]
    return trace(f"driver-{way}", *command)


ways = pytest.mark.parametrize(
    "way",
    [
        pytest.param(way, marks=pytest.mark.xdist_group(way))
        for way in ("link", "dlsym", "cuGetProcAddress")
    ],
)


@ways
def test_the_drivers_calls_are_recorded(way):
    assert driver(way).output() == f"checksum {7 + 10 * 64 * 3}\n"
    recorded = calls(driver(way).recording)
    counts = Counter(plain(call["name"]) for call in recorded)
    once = ["cuInit", "cuCtxCreate", "cuModuleLoadData", "cuModuleGetFunction", "cuMemAlloc"]
    once += ["cuMemcpyHtoD", "cuCtxSynchronize", "cuMemcpyDtoH", "cuCtxDestroy"]
    expected = dict.fromkeys(once, 1) | {"cuLaunchKernel": 10}
    assert {name: counts[name] for name in expected} == expected
    arguments = {plain(call["name"]): call["args"] for call in recorded}
    assert arguments["cuMemAlloc"]["bytesize"] == 1234
    assert arguments["cuMemcpyHtoD"]["dstDevice"] == arguments["cuMemAlloc"]["dptr"]
    assert arguments["cuLaunchKernel"]["blockDimX"] == 64
    assert ("numParams" in arguments["cuCtxCreate"]) == (way != "link")


@ways
def test_the_drivers_kernels_are_named_timed_and_clean(way):
    (kernel,) = driver(way).summary()["kernels"]
    assert (kernel["name"], kernel["count"], bool(kernel["device_ns"])) == ("increase", 10, True)
    assert errors(driver(way).check()) == []


@pytest.mark.parametrize("options", [[], ["--no-fold"]], ids=["folded", "no-fold"])
def test_getters_are_counted_and_recorded_only_if_asked(options):
    traced = trace(f"getters{''.join(options)}", program("driver_linked"), options=options)
    counts = {row["name"]: row["count"] for row in traced.summary()["calls"]}
    recorded = sum(call["name"] == "cuCtxGetCurrent" for call in calls(traced.recording))
    assert counts["cuCtxGetCurrent"] == QUESTIONS
    assert recorded == QUESTIONS if options else recorded < 10


def test_a_kill_keeps_the_device_times_of_finished_kernels():
    traced = trace("killed", program("workloads"), "killed")
    assert traced.status == 128 + signal.SIGKILL, traced.stderr
    spans = sorted((time["begin"], time["end"]) for time in device_times(traced))
    assert len(set(spans)) == len(spans) == 1000
    assert all(begin < end for begin, end in spans)
    assert not traced.summary()["complete"]
    assert errors(traced.check()) == []


def test_all_else_works_without_device_times():
    traced = trace("untimed", program("workloads"), options=["--no-device-times"])
    assert traced.output() == execute("untimed-untraced", program("workloads")).output()
    kernels = traced.summary()["kernels"]
    assert [(row["count"], row["device_ns"]) for row in kernels] == [(1000, None)]
    assert device_times(traced) == []
    assert errors(traced.check()) == []
    assert "replayed-part" in traced.view("summary", "--by", "range").stdout
