"""What the hooks leave out or remember to be cheap changes nothing that is recorded."""

import re

import pytest
from support import (
    ROOT,
    compile_program,
    compile_sycl,
    pocl_environment,
    record,
    records,
    summary,
    sycl_environment,
)


def test_a_kernel_s_name_is_demangled_once_and_each_node_has_it():
    program = compile_sycl("sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel")
    demangler = compile_program("counting_demangler.c", "-shared", "-fPIC", libraries=[])
    result = record("trace", program, "usm", env=sycl_environment(LD_PRELOAD=demangler))
    assert len(re.findall(r"^demangling _ZTS.*scale", result.stderr, re.MULTILINE)) == 1
    nodes = [note["args"]["metadata"] for note in records("trace") if note["name"] == "node_create"]
    names = [node["kernel_name"] for node in nodes if "kernel_name" in node]
    assert names == ["typeinfo name for kernels::scale<int>"] * 3


@pytest.mark.parametrize("habit", ["fast", "slow", "never-queued"])
def test_each_command_of_a_burst_has_a_time_that_can_be_right(habit):
    program = compile_program(ROOT / "bench" / "opencl_calls.c")
    layer = compile_program("device_layer.c", "-shared", "-fPIC", libraries=[])
    env = pocl_environment(OPENCL_LAYERS=layer, DEVICE_HABIT=habit)
    record("trace", program, "submit", 1, 5000, env=env)
    figures = summary("trace")
    assert [(row["count"], row["timed"]) for row in figures["kernels"]] == [(5001, 5001)]
    assert figures["dropped_device_times"] == 0
