"""Level Zero's calls are recorded, through the real loaders and beneath SYCL."""

import re
from collections import Counter

import pytest
from checking import check_json, faults
from level_zero import LOADERS, level_zero_environment, level_zero_program
from support import (
    SYCL_VERSIONS,
    calls,
    compile_program,
    compile_sycl,
    record,
    run,
    summary,
    sycl_environment,
    xputrace,
)


def work(scenario):
    return level_zero_program("level_zero_work.c"), scenario, "clean"


def named(name):
    return [call for call in calls("trace") if call["name"] == name]


@pytest.mark.parametrize(
    ("loader", "variables"),
    [
        *((loader, {}) for loader in LOADERS),
        # As with several drivers, the loader gives out handles of its own.
        *((loader, {"ZE_ENABLE_LOADER_INTERCEPT": 1}) for loader in LOADERS),
        ("conda", {"ZE_ENABLE_VALIDATION_LAYER": 1, "ZE_ENABLE_PARAMETER_VALIDATION": 1}),
    ],
    ids=str,
)
def test_a_linked_program_gives_its_result_and_each_call_once(loader, variables):
    env = level_zero_environment(loader, **variables)
    assert record("trace", *work("compute"), env=env).stdout == "42 42\n"
    counts = Counter(call["name"] for call in calls("trace"))
    assert counts["zeInit"] == counts["zeKernelCreate"] == 1
    assert counts["zeCommandListAppendLaunchKernel"] == counts["zeMemFree"] == 2
    # The loader's own calls, and the hook's.
    assert [name for name in counts if re.search("ProcAddr|Properties|Timestamp", name)] == []
    (fill,) = named("zeCommandListAppendMemoryFill")
    assert fill["args"]["ptr"] == named("zeMemAllocDevice")[0]["args"]["pptr"]
    assert (fill["args"]["size"], fill["args"]["hSignalEvent"]) == (4096, None)
    assert named("zeKernelCreate")[0]["args"]["desc"]["pKernelName"] == "add"


@pytest.mark.parametrize("loader", LOADERS)
def test_a_private_loader_is_traced_through_dlsym_and_through_its_tables(loader):
    program = compile_program("level_zero_routes.c", libraries=())
    record("trace", program, env=level_zero_environment(loader))
    assert [call["args"]["size"] for call in named("zeMemAllocHost")] == [1, 2, 3]
    assert len(named("zeMemFree")) == 3
    assert summary("trace")["complete"]


def test_a_function_of_the_driver_is_recorded_and_an_unknown_one_runs():
    assert record("trace", *work("look_up"), env=level_zero_environment()).stdout == "28.5\n"
    (call,) = named("zexCounterBasedEventCreate")
    assert call["args"]["completionValue"] == 7
    assert call["args"]["phEvent"] == named("zeEventDestroy")[0]["args"]["hEvent"]


def test_a_description_is_recorded_with_its_chain_as_the_program_gave_it():
    record("trace", *work("chained"), env=level_zero_environment())
    description = named("zeEventPoolCreate")[0]["args"]["desc"]
    assert description["flags"] == "ZE_EVENT_POOL_FLAG_HOST_VISIBLE"
    assert description["pNext"]["stype"] == "ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC"


def test_unsuccessful_polls_are_counted_but_waits_are_recorded():
    record("trace", *work("poll"), env=level_zero_environment())
    results = [call["result"] for call in named("zeEventQueryStatus")]
    assert results == ["ZE_RESULT_NOT_READY", "ZE_RESULT_SUCCESS"]
    assert [call["args"]["timeout"] for call in named("zeEventHostSynchronize")] == [0, 1, 1, 1]
    rows = {row["name"]: row["count"] for row in summary("trace")["calls"]}
    assert (rows["zeEventQueryStatus"], rows["zeEventHostSynchronize"]) == (1001, 1000)


def test_it_is_left_alone_when_another_api_is_chosen():
    options = ["--api", "opencl"]
    process = record("trace", *work("compute"), options=options, env=level_zero_environment())
    assert (process.stdout, calls("trace")) == ("42 42\n", [])


def test_doctor_names_the_device():
    text = xputrace("doctor", env=level_zero_environment()).stdout
    assert re.search(r"Level Zero\n.*libze_loader.*\n  Test device\n  can be traced\n", text)


# Device times. The test driver says exactly how long each command took.


def kernel_times(scenario, *options, loader="conda", **variables):
    # The strict driver refuses to destroy a context in which the hook has left anything.
    env = level_zero_environment(loader, **{"TEST_DRIVER_IS_STRICT": 1} | variables)
    record("trace", *work(scenario), options=options, env=env)
    return {row["name"]: (row["count"], row["device_ns"]) for row in summary("trace")["kernels"]}


def notices():
    process = xputrace("summary", "trace")
    return re.findall(r"note: (.*)", process.stdout + process.stderr)


MILLISECOND = 1_000_000
TIMES = {
    "without_events": {"pause": (5, 50 * MILLISECOND)},
    "more_than_a_pool": {"pause": (600, 600 * 2000)},
    "with_an_event_that_is_reset": {"pause": (3, 6 * MILLISECOND)},
    "with_an_event_that_the_device_resets": {
        "pause": (1, MILLISECOND),
        "rest": (1, 2 * MILLISECOND),
    },
    "with_timestamps_of_its_own": {"pause": (1, MILLISECOND)},
    "replayed": {"pause": (3, 3 * MILLISECOND), "rest": (3, 6 * MILLISECOND)},
    "from_a_new_thread": {"pause": (1, MILLISECOND)},
    "from_several_threads": {"pause": (800, 800 * 2000)},
    "refilled": {"pause": (2, 2 * 2000), "rest": (2, 2 * 4000)},
    "after_a_refused_command": {"pause": (1, 2000)},
    "behind_a_gate": {"pause": (2, 2 * MILLISECOND)},
}


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("scenario", TIMES)
def test_kernels_have_the_times_that_the_device_tells(scenario, loader):
    assert kernel_times(scenario, loader=loader) == TIMES[scenario]
    assert notices() == []


def test_a_replayed_copy_has_its_direction_and_time():
    kernel_times("replayed")
    (row,) = summary("trace")["transfers"]
    assert (row["direction"], row["count"], row["bytes"]) == ("host-to-device", 3, 3 * 4096)
    assert row["device_ns"] == 3 * 2000


@pytest.mark.parametrize(
    ("scenario", "variables", "reason"),
    [
        ("with_a_shared_event", {}, "shared"),
        ("in_a_cloneable_list", {}, "cloned"),
        ("in_a_graph", {}, "graph"),
        ("reset_in_its_list", {}, "reset"),
        ("from_a_new_thread", {"TEST_DRIVER_IS_NPU": 1}, "no GPU timer"),
        ("pool_destroyed_first", {"TEST_DRIVER_IS_STRICT": ""}, "destroyed"),
    ],
    ids=str,
)
def test_what_cannot_be_timed_safely_is_not_and_a_note_says_why(scenario, variables, reason):
    assert kernel_times(scenario, **variables) == {"pause": (1, None)}
    (notice,) = notices()
    assert reason in notice


def test_without_device_times_the_driver_gets_only_what_the_program_gave():
    times = kernel_times("with_an_event_that_is_reset", "--no-device-times", TEST_DRIVER_IS_BARE=1)
    assert (times, notices()) == ({"pause": (3, None)}, [])


# Beneath SYCL. The test driver runs none of its kernels' code, so their results are not compared.

ADAPTERS = [*((version, 0) for version in SYCL_VERSIONS), ("2025.3", 1)]


def over_level_zero(version="2025.3", is_second_adapter=0):
    return level_zero_environment(
        base=sycl_environment(version),
        ONEAPI_DEVICE_SELECTOR="level_zero:*",
        SYCL_UR_USE_LEVEL_ZERO_V2=is_second_adapter,
    )


@pytest.mark.parametrize(("version", "is_second_adapter"), ADAPTERS)
def test_beneath_sycl_calls_are_nested_and_work_is_counted_once(version, is_second_adapter):
    flags = ("-fsycl-device-code-split=per_kernel",)
    command = compile_sycl("sycl_workloads.cpp", *flags, version="2025.1"), "usm"
    env = over_level_zero(version, is_second_adapter)
    report, process = check_json("--keep", "trace", "--", *command, env=env)
    assert (faults(report), process.stdout) == ([], run(*command, env=env).stdout)
    outer = named("urEnqueueKernelLaunch")
    inner = named("zeCommandListAppendLaunchKernel")
    assert len(outer) == len(inner) == 3
    for above, beneath in zip(outer, inner, strict=True):
        assert above["begin_ns"] <= beneath["begin_ns"] <= beneath["end_ns"] <= above["end_ns"]
    totals = summary("trace")
    ((name, count, time),) = [(k["name"], k["count"], k["device_ns"]) for k in totals["kernels"]]
    assert ("scale<int>" in name, count) == (True, 3)
    # The second adapter gives a command's event to the next command at once.
    assert (time, len(notices())) == ((None, 1) if is_second_adapter else (3 * 2000, 0))
    assert sum(row["count"] for row in totals["transfers"]) == 2


@pytest.mark.parametrize(
    ("scenario", "rule"), [("missing_dependency", "race"), ("leaked_shared_memory", "memory-leak")]
)
def test_a_fault_of_a_sycl_program_is_found_once(scenario, rule):
    flags = ("-g", "-O0", "-Wall", "-Wextra", "-Werror", "-rdynamic", "-lOpenCL")
    command = compile_sycl("faults_sycl.cpp", *flags), scenario, "faulty"
    report, _ = check_json("--", *command, env=over_level_zero(), status=1)
    assert [(each["rule"], each["api"], each["count"]) for each in faults(report)] == [
        (rule, "ur", 1)
    ]


def test_its_old_recordings_are_replaced():
    for _ in range(3):
        record("trace", *work("compute"), env=level_zero_environment())
    assert calls("trace.old")
