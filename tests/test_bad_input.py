"""Wild arguments do no harm to the recorder, nor huge or damaged recordings to a view."""

import os
import random
from pathlib import Path

import pytest
from descriptions import Description
from fuzz import VIEWS, fault_of_view, faults
from support import (
    BUILD,
    ROOT,
    calls,
    compile_program,
    pocl_environment,
    record,
    run,
    summary,
    sycl_environment,
    xputrace,
)

WILD = ["0", "8", "0xdeadbeefdeadbeef", "0xfffffffffffffffc", "unreadable"]
WILD += ["few_zeros", "few_letters", "many_ones"]
ABSURD = ["0", "1", "3", "0x1000", "0x7fffffff", "0xffffffff", "0x2000000000000001", hex(2**64 - 1)]
GOOD_HANDLES = "platform_id device_id context command_queue mem kernel program event"
# More for a long run by hand.
CASES_OF_A_FUNCTION = int(os.environ.get("XPUTRACE_WILD_CASES", "4"))


def argument(description, param, chance, has_good_handles):
    kind = description.types[param["type"]]["kind"]
    if param["name"] == "errcode_ret":
        return "status"
    if kind == "handle":
        is_good = has_good_handles and param["type"].removeprefix("cl_") in GOOD_HANDLES.split()
        return param["type"] if is_good or param["type"] == "cl_platform_id" else "0"
    if kind in ("enum", "flags"):
        numbers = [each["number"] for each in description.types[param["type"]]["constants"]]
        return str(chance.choice(numbers or [0]))
    if param["name"].startswith(("pfn_", "blocking")):
        return "0"
    return chance.choice(WILD if kind == "pointer" else ABSURD)


def wild_calls():
    description, chance = (
        Description(BUILD / "conformance", ROOT / "api" / "opencl"),
        random.Random(1),
    )
    for function in description.functions:
        is_status = function["result"]["spelling"] == "cl_int"
        for case in range(CASES_OF_A_FUNCTION):
            words = [argument(description, each, chance, case > 0) for each in function["params"]]
            yield " ".join([function["name"], str(int(is_status)), *words])


@pytest.mark.parametrize("environment", [pocl_environment, sycl_environment])
def test_each_function_refuses_wild_arguments_as_it_does_untraced(environment):
    program, lines = compile_program("opencl_any_call.c"), list(wild_calls())
    first = run(program, input="\n".join(lines), env=environment()).stdout.split()
    lines = [line for line, status in zip(lines, first, strict=True) if status.startswith("-")]
    # A refused call may still change the runtime, so both runs make the same calls.
    options = {"input": "\n".join(lines), "env": environment()}
    alone, traced = run(program, **options).stdout, record("trace", program, **options).stdout
    outcomes = zip(lines, alone.split(), traced.split(), strict=True)
    refused = [(line, own, other) for line, own, other in outcomes if own.startswith("-")]
    assert [each for each in refused if each[1] != each[2]] == []
    names = {line.split()[0] for line, _, _ in refused}
    assert len(names) > 120
    assert names <= {call["name"] for call in calls("trace")}
    assert "damaged" not in xputrace("check", "trace", status=None).stderr


def assert_every_view_reads(recording):
    Path("whole").symlink_to(recording)
    assert [(view, fault) for view in VIEWS if (fault := fault_of_view(view, recording))] == []


def test_kernel_names_of_512_kib_go_through_every_view():
    """On Intel's runtime, since pocl makes a file's name of a kernel's."""
    size = 512 << 10
    record("trace", compile_program("opencl_giants.c"), "long_names", size, env=sycl_environment())
    names = [c["args"]["kernel_name"] for c in calls("trace") if c["name"] == "clCreateKernel"]
    assert [len(name) for name in names[:3]] == [size] * 3
    assert [kernel["count"] for kernel in summary("trace")["kernels"]] == [1] * 4
    assert_every_view_reads("trace")


def test_what_is_past_a_limit_is_cut():
    record("trace", compile_program("opencl_giants.c"), "past_the_limits")
    arguments = {call["name"]: call["args"] for call in calls("trace")}
    assert arguments["clCreateKernel"]["kernel_name"].count("k") == 16 << 20
    assert 8192 <= len(arguments["clCreateProgramWithSource"]["strings"]) <= 8193
    assert 65536 <= len(arguments["clWaitForEvents"]["event_list"]) <= 65537
    assert summary("trace")["complete"]


def test_calls_that_nest_too_deep_are_all_shown_and_that_is_said():
    record("trace", compile_program("opencl_giants.c"), "nests", 200)
    assert sum(call["name"] == "clReleaseMemObject" for call in calls("trace")) == 200
    assert "nest more than 64 deep" in xputrace("check", "trace", status=125).stderr
    assert_every_view_reads("trace")


def test_no_view_is_harmed_by_a_damaged_recording():
    assert "\n".join(faults(range(40), view_count=3)) == ""
