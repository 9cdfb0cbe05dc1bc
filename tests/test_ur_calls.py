"""Unified Runtime's calls and their arguments are those that Intel's own tools print."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from support import (
    SYCL_VERSIONS,
    calls,
    compile_sycl,
    record,
    run,
    summary,
    sycl_environment,
    sycl_prefix,
    xputrace,
)
from ur_printout import call_agrees, parse_fields

RESULTS = {"usm": "18\n", "buffers": "12\n", "host_task": "42\n", "threads": "222\n"}
# The scheduler asks whether commands have finished as often as their timing makes it.
POLL = "UR_EVENT_INFO_COMMAND_EXECUTION_STATUS"


@pytest.fixture(scope="module")
def program():
    """One binary for all runtimes. Split, so that a workload starts no other's device_global."""
    return compile_sycl(
        "sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel", version="2025.1"
    )


def assert_same_calls(printed, recorded, same_run):
    """Each printed call takes a recorded one that agrees with it, and none is left."""
    left = list(recorded)
    for name, arguments, result in printed:
        fields = parse_fields(arguments)
        named = [call for call in left if name in (None, call["name"])]
        match = next((call for call in named if call_agrees(fields, result, call, same_run)), None)
        assert match, (arguments, result, [c for c in named if list(c["args"]) == list(fields)])
        left.remove(match)
    assert left == []


@pytest.mark.parametrize("workload", RESULTS)
@pytest.mark.parametrize("version", ["2025.1", "2025.3"])
@pytest.mark.parametrize(("apis", "modes"), [("ur", []), ("sycl,ur,opencl", ["--sycl"])])
def test_calls_equal_those_of_sycl_trace(program, apis, modes, version, workload):
    """Like with like: when its own stream is on, the runtime makes more calls to fill it."""
    env = sycl_environment(version)
    sycl_trace = sycl_prefix(version) / "bin" / "sycl-trace"
    text = run(sycl_trace, "--ur.call", *modes, program, workload, env=env).stdout
    record("trace", program, workload, options=["--api", apis], env=env)
    recorded = [call for call in calls("trace", "ur") if POLL not in call["args"].values()]

    # A name is printed at entry and the rest at exit, so two threads' halves interleave.
    names = [name for name in re.findall(r"\[UR\] (\w+)\(\n", text) if name != "urEventGetInfo"]
    halves = re.findall(r"^ (\..*)\)\n---> (\w+)$", text, re.M)
    order = list if workload in ("usm", "buffers") else Counter
    assert order(call["name"] for call in recorded) == order(names)
    printed = [(None, *half) for half in halves if POLL not in half[0]]
    assert_same_calls(printed, recorded, same_run=False)


@pytest.mark.parametrize("workload", RESULTS)
@pytest.mark.parametrize("version", SYCL_VERSIONS)
def test_calls_equal_the_runtime_s_own_log_of_the_same_run(program, version, workload):
    """This also holds the polls, and every handle and address, to their exact values."""
    env = sycl_environment(version, UR_LOG_TRACING="level:info;flush:info;output:file,own.log")
    result = record("trace", program, workload, env=env)
    assert (result.stdout, result.stderr) == (RESULTS[workload], "")
    printed = re.findall(r"<--- (\w+)\((.*)\) -> (\w+);$", Path("own.log").read_text(), re.M)
    assert len(printed) > 50
    assert_same_calls(printed, calls("trace", "ur"), same_run=True)
    assert summary("trace")["complete"]


@pytest.mark.parametrize("workload", RESULTS)
@pytest.mark.parametrize("version", SYCL_VERSIONS)
def test_what_the_runtime_does_for_a_tracer_is_no_finding(program, version, workload):
    """Before 2025.3, it retains a kernel to describe its launch, and never releases it."""
    command = ("check", "--format", "json", "-o", "found", "--", program, workload)
    xputrace(*command, env=sycl_environment(version))
    findings = json.loads(Path("found").read_text())["findings"]
    assert [finding for finding in findings if finding["severity"] != "advice"] == []


def test_an_unknown_runtime_gives_names_times_results_and_one_warning(program, tmp_path):
    libraries = sycl_prefix("2025.3") / "lib"
    record("known", program, "usm", env=sycl_environment("2025.3"))
    loader = (libraries / "libur_loader.so.0").read_bytes()
    unused, renamed = b"\0urLoaderConfigSetMockingEnabled\0", b"\0urLoaderConfigSetMockingEnablez\0"
    assert unused in loader
    (tmp_path / "libur_loader.so.0").write_bytes(loader.replace(unused, renamed))
    env = sycl_environment("2025.3", LD_PRELOAD=tmp_path / "libur_loader.so.0")

    result = record("unknown", program, "usm", env=env)

    assert result.stdout == RESULTS["usm"]
    for stderr in (result.stderr, xputrace("log", "unknown").stderr):
        (warning,) = stderr.splitlines()
        assert "warning" in warning and "does not know" in warning
    known, unknown = (
        [call for call in calls(name, "ur") if call["name"] != "urEventGetInfo"]
        for name in ("known", "unknown")
    )
    assert [(c["name"], c["result"]) for c in unknown] == [(c["name"], c["result"]) for c in known]
    assert all(c["args"] == {} and c["begin_ns"] <= c["end_ns"] for c in unknown)
