"""The SYCL runtime's own stream, and the three layers of a SYCL program in one recording."""

import collections
import functools
import json
import re

import pytest
from checking import check_json, place
from support import compile_sycl, line_of, record, records, summary, sycl_environment, xputrace

SOURCE = "sycl_workloads.cpp"


@pytest.fixture(scope="module")
def program():
    return compile_sycl(SOURCE, "-fsycl-device-code-split=per_kernel")


@pytest.fixture(scope="module")
def trace(program, tmp_path_factory):
    @functools.cache
    def recording_of(workload):
        folder = tmp_path_factory.mktemp(workload)
        record(folder, program, workload, env=sycl_environment())
        return folder

    return recording_of


def named(recording, name):
    return [line for line in records(recording) if line["name"] == name]


def arguments(recording, name):
    return [line["args"] for line in named(recording, name)]


def kernel_nodes(recording):
    return [
        node for node in arguments(recording, "node_create") if "kernel_name" in node["metadata"]
    ]


def test_queues(trace):
    made = [queue["metadata"] for queue in arguments(trace("buffers"), "queue_create")]
    ended = [queue["queue_id"] for queue in arguments(trace("buffers"), "queue_destroy")]
    assert [queue["is_inorder"] for queue in made] == [False, False]
    assert [queue["queue_id"] for queue in made] == ended[::-1]
    assert len(set(ended)) == 2
    assert arguments(trace("usm"), "queue_create")[0]["metadata"]["is_inorder"] is True


def test_a_kernel_s_node_has_its_metadata(trace):
    first, second = kernel_nodes(trace("buffers"))
    shape = first["metadata"]["enqueue_kernel_data"]
    assert (shape["global_size"][:2], shape["local_size"][:2]) == ([16, 16], [4, 4])
    queues = [
        queue["metadata"]["queue_id"] for queue in arguments(trace("buffers"), "queue_create")
    ]
    assert [first["queue_id"], second["queue_id"]] == queues
    assert "kernels::scale<int>" in kernel_nodes(trace("usm"))[0]["metadata"]["kernel_name"]


def test_an_edge_joins_kernels_that_share_a_buffer(trace):
    first, second = (node["node"] for node in kernel_nodes(trace("buffers")))
    edges = [(e["source"], e["target"]) for e in arguments(trace("buffers"), "edge_create")]
    assert (first, second) in edges


@pytest.mark.parametrize("workload", ["usm", "buffers", "host_task", "threads"])
def test_each_task_begins_and_ends_under_its_own_instance(trace, workload):
    begun, ended = (
        sorted((task["node"], task["instance"]) for task in arguments(trace(workload), name))
        for name in ("task_begin", "task_end")
    )
    assert begun == ended == sorted(set(begun))
    # A node without a label only stands for an event that another depends on.
    commands = {node["node"] for node in kernel_nodes(trace(workload)) if node["label"]}
    assert commands and commands <= {node for node, _ in begun}


def test_an_exception_is_a_diagnostic_at_its_line(trace):
    diagnostic = named(trace("exception"), "diagnostic")[0]
    assert "NULL pointer argument" in diagnostic["args"]["message"]
    assert diagnostic["location"]["file"].endswith(SOURCE)
    assert diagnostic["location"]["line"] == line_of(SOURCE, "exception")


@pytest.mark.parametrize(
    ("function", "marker"), [("urUSMSharedAlloc", "shared"), ("urEnqueueKernelLaunch", "scale")]
)
def test_a_call_has_its_source_line_without_debug_information(trace, function, marker):
    location = named(trace("usm"), function)[0]["location"]
    assert location["file"].endswith(SOURCE)
    assert location["line"] == line_of(SOURCE, marker)


def test_a_note_before_a_call_leaves_it_its_line():
    source = "faults_sycl_leak.cpp"
    command = "--keep", "trace", "--", compile_sycl(source, "-O2"), "use-after-free"
    report, _ = check_json(*command, env=sycl_environment(), status=1)
    assert named("trace", "freed_memory_facts")
    (finding,) = (each for each in report["findings"] if each["rule"] == "use-after-free")
    assert place(finding["location"])[:2] == (source, line_of(source, "use after free"))


def lines_of_work(recording):
    counts = collections.Counter()
    for row in summary(recording)["lines"]:
        if row["kind"] in ("kernel", "fill"):
            counts[row["line"]] += row["count"]
    return counts


DEFERRED = {"behind an accessor": 1, "behind a task": 3, "deferred fill": 1, "deferred shortcut": 1}


@pytest.mark.parametrize("variables", [{}, {"XPTI_FRAMEWORK_DISPATCHER": "libxptifw.so"}])
def test_deferred_work_is_at_the_line_that_submitted_it(variables):
    program = compile_sycl(SOURCE, "-g", "-O0", "-fsycl-device-code-split=per_kernel")
    env = sycl_environment(**variables)
    record("trace", program, "deferred", options=["--stacks=commands"], env=env)
    assert lines_of_work("trace") == {line_of(SOURCE, name): n for name, n in DEFERRED.items()}


def test_deferred_work_has_its_line_without_debug_information(trace):
    lines = lines_of_work(trace("deferred"))
    for name in ("behind an accessor", "behind a task", "deferred fill"):
        assert lines[line_of(SOURCE, name)] == DEFERRED[name]


@pytest.mark.parametrize(("stacks", "calls"), [("commands", [1]), ("objects", [])])
def test_only_a_wait_that_the_program_wrote_is_redundant(program, stacks, calls):
    report, _ = check_json("--stacks", stacks, "--", program, "profiled", env=sycl_environment())
    found = [each for each in report["findings"] if each["rule"] == "redundant-sync"]
    assert [each["cost"]["calls"] for each in found] == calls
    assert not any("get_profiling_info" in each["message"] for each in found)


@pytest.mark.parametrize("workload", ["nested_wait", "deferred"])
def test_a_queue_s_wait_is_judged_as_a_whole(program, workload):
    report, _ = check_json("--", program, workload, env=sycl_environment())
    assert "redundant-sync" not in {each["rule"] for each in report["findings"]}


def test_an_extension_chain_is_decoded(trace):
    description = arguments(trace("usm"), "urUSMSharedAlloc")[0]["pUSMDesc"]
    chained = {"stype": "UR_STRUCTURE_TYPE_USM_DEVICE_DESC", "pNext": None, "flags": "0"}
    assert (description["pNext"], description["align"]) == (chained, 4)
    assert "pNext={stype=UR_STRUCTURE_TYPE_USM_DEVICE_DESC," in xputrace("log", trace("usm")).stdout


@pytest.mark.parametrize(
    ("inner", "outer"),
    [
        ("clEnqueueNDRangeKernel", "urEnqueueKernelLaunch"),
        ("clSharedMemAllocINTEL", "urUSMSharedAlloc"),
    ],
)
def test_native_calls_are_nested_in_their_own_thread_s_call(trace, inner, outer):
    parents = {(call["tid"], call["sequence"]): call for call in named(trace("threads"), outer)}
    assert len({tid for tid, _ in parents}) == 3
    for call in named(trace("threads"), inner):
        parent = parents.pop((call["tid"], call["parent"]))
        assert (parent["depth"], call["depth"]) == (0, 1)
        assert parent["begin_ns"] <= call["begin_ns"] <= call["end_ns"] <= parent["end_ns"]
    assert parents == {}


def test_the_log_indents_a_nested_call(trace):
    log = xputrace("log", trace("usm")).stdout
    assert re.search(r"\d  urUSMSharedAlloc\(.*\n(.*\n)*?[\d.]+    clSharedMemAllocINTEL\(", log)


def test_work_is_counted_once_and_kernels_are_demangled(trace):
    figures = summary(trace("usm"))
    assert [(row["name"], row["count"]) for row in figures["kernels"]] == [
        ("kernels::scale<int>", 3)
    ]
    assert sum(row["bytes"] for row in figures["transfers"]) == 2 * 1024
    assert {"direction": "host-to-device", "count": 1, "bytes": 1024}.items() <= (
        figures["transfers"][0].items()
    )
    assert figures["memory"]["peak_bytes"] == 3 * 1024


@pytest.mark.parametrize("workload", ["device_global", "early_exit"])
def test_a_normal_end_is_seen(trace, workload):
    assert summary(trace(workload))["complete"]


@pytest.mark.parametrize("apis", ["sycl", "ur", "opencl", "sycl,ur"])
def test_api_chooses_the_layers(program, apis):
    record("trace", program, "usm", options=["--api", apis], env=sycl_environment())
    assert {line["api"] for line in records("trace")} == set(apis.split(","))


def test_a_layer_that_the_user_enabled_does_not_stop_the_trace(program):
    env = sycl_environment(UR_ENABLE_LAYERS="UR_LAYER_PARAMETER_VALIDATION")
    record("trace", program, "usm", env=env)
    assert len(named("trace", "urEnqueueKernelLaunch")) == 3


def test_api_chooses_what_a_view_of_a_recording_shows(trace):
    report = json.loads(xputrace("summary", "--api", "UR", "--format", "json", trace("usm")).stdout)
    assert report["calls"] == [row for row in summary(trace("usm"))["calls"] if row["api"] == "ur"]
