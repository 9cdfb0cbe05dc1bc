"""The CUDA hook and the rules on the test driver, which stands in for a GPU; see drivers/cuda."""

import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from checking import check, check_json, fault_rules, faults, place
from cuda_driver import (
    cuda_environment,
    cuda_program,
    cupti,
    cupti_flags,
    driver,
    include_flags,
    library,
)
from support import (
    ROOT,
    XPUTRACE,
    calls,
    environment,
    line_of,
    record,
    records,
    run,
    shell_status,
    started,
    summary,
    tool,
    wait_until,
    xputrace,
)
from test_rules import findings_of, outline, scenarios

KILLED = 128 + signal.SIGKILL


def work(scenario):
    return cuda_program("cuda_work.c"), scenario, "clean"


def traced(scenario, *options, status=0, **variables):
    env = cuda_environment(**variables)
    return record("trace", *work(scenario), options=options, env=env, status=status)


def named(*prefixes):
    return [call for call in calls("trace") if call["name"].startswith(prefixes)]


def counts():
    return {row["name"]: row["count"] for row in summary("trace")["calls"]}


def kernel_times():
    return {
        row["short_name"]: (row["count"], row["device_ns"]) for row in summary("trace")["kernels"]
    }


# Arguments


@pytest.mark.parametrize("options", [[], ["--stacks=all"], ["--api", "level-zero"]], ids=str)
def test_arguments_results_and_errno_pass_unchanged(options):
    assert traced("odd_signatures", *options).stdout.splitlines() == 2 * [
        "1 2 3 4 5 6 7 0x1 1 0 errno=2: 0 33",
        "0x10 1.5 -2.25 errno=2: 0 33",
        f"{'h' * 64} 1 errno=2: 0 33",
        f"1 2 3 4 5 6 7 8.5 {'u' * 16} 9.25 errno=2: 801 33",
    ]


def test_odd_arguments_are_recorded():
    traced("odd_signatures")
    launch, clamp, opening = (
        named(name)[0]["args"] for name in ("cuLaunchKernel", "cuTexRef", "cuIpcOpen")
    )
    assert [launch[f"{part}Dim{axis}"] for part in ("grid", "block") for axis in "XYZ"] == [
        *range(1, 7)
    ]
    assert (launch["sharedMemBytes"], launch["hStream"]) == (7, "0x1")
    assert (clamp["minMipmapLevelClamp"], clamp["maxMipmapLevelClamp"]) == (1.5, -2.25)
    assert opening["handle"] == {"reserved": (b"h" * 64).hex()}


def test_a_function_without_a_description_is_named():
    traced("odd_signatures")
    assert "cuFutureFunction" in xputrace("log", "trace").stdout


def test_a_version_that_the_driver_does_not_export_runs_and_gives_no_false_leak():
    report, ended = check_json(
        "--", *work("unexported_version"), env=cuda_environment(), status=None
    )
    assert "a version of cuMemFree that it does not export" in ended.stderr
    assert (faults(report), report["complete"]) == ([], False)


def test_what_the_driver_cupti_and_the_hook_call_for_themselves_is_not_recorded():
    traced("parameters")
    own = {"cuDriverGetVersion", "cuDeviceGetAttribute", "cuDeviceGetName", "cuCtxPushCurrent_v2"}
    assert not [name for name in counts() if name in own or name.endswith(("Name", "ParamInfo"))]


def test_parameters_are_the_same_however_they_are_passed():
    traced("parameters")
    launches = [call["args"] for call in named("cuLaunchKernel")]
    nodes = [call["args"]["nodeParams"] for call in named("cuGraphAdd")]
    nodes[-1] = nodes[-1]["params"]
    passed = [each["kernelParams"] or each["extra"] for each in launches + nodes]
    both = (0x44).to_bytes(8, "little") + (0x55).to_bytes(8, "little")
    assert passed == [["0x11", "0x22222222", "0x3333333333333333", both.hex(), "0x66"]] * 11
    assert {name: count for name, (count, _) in kernel_times().items()} == {
        "mixed": 4 + 2,
        "of_library": 4 + 1,
    }


def test_a_parameter_of_any_size_has_its_own_bytes_and_no_others():
    def shown(value):
        return hex(int.from_bytes(value, "little")) if len(value) in (1, 2, 4, 8) else value.hex()

    traced("parameters_of_every_size")
    memory = bytes(1 + i % 251 for i in range(64 << 10))
    assert [call["args"]["kernelParams"] for call in named("cuLaunchKernel")] == [
        [shown(memory[-size:]), shown(memory[1 : 1 + size]), "0x7"]
        for size in (*range(1, 131), 1000, 4095, 4096, 4097, 16000)
    ]


def test_wild_parameters_do_no_harm():
    assert traced("wild_parameters").stdout == "90\n"
    assert sum(call["result"] != "CUDA_SUCCESS" for call in calls("trace")) == 90
    assert "cuLaunchKernelEx" in xputrace("log", "trace").stdout
    assert "failed-call" in fault_rules(check_json("trace", status=None)[0])


def test_a_launch_whose_name_was_dropped_is_counted_once():
    traced("large_launches", "--max-size=16M", "--no-compress")
    launches = counts()["cuLaunchKernel"]
    assert launches < 3000
    assert kernel_times() == {
        "(unnamed)": (1, 1000),
        "large": (launches - 1, (launches - 1) * 1000),
    }


@pytest.mark.parametrize("size", ["20M", "24M", "28M"])
def test_launches_have_names_where_the_dropped_part_ends_with_a_thread(size):
    traced("large_launches", f"--max-size={size}", "--no-compress", "--no-device-times")
    launches = counts()["cuLaunchKernel"]
    assert launches - 1 <= kernel_times()["large"][0] <= launches < 3000


def test_a_handle_that_comes_to_name_another_kernel():
    traced("handle_used_again")
    passed = [call["args"]["kernelParams"] for call in named("cuLaunchKernel")]
    assert passed == [["0x1"], ["0x2", "0x1"]]
    assert kernel_times() == {"earlier": (1, 1000), "later": (1, 1000)}
    assert faults(check_json("trace")[0]) == []


# Folding

THREADS = 4
GETTERS = {
    "cuCtxGetCurrent": THREADS * 30000,
    "cuCtxGetDevice": THREADS * 30100,
    "cuStreamQuery": THREADS * 300,
    "cuDeviceGet": THREADS * 3000,
}


@pytest.mark.parametrize(("scenario", "status"), [("getters", 0), ("getters_and_a_kill", KILLED)])
def test_folded_calls_are_counted_exactly(scenario, status):
    assert shell_status(traced(scenario, status=None)) == status
    rows = {row["name"]: row for row in summary("trace")["calls"]}
    assert {name: rows[name]["count"] for name in GETTERS} == GETTERS
    recorded = Counter((call["name"], call["result"]) for call in calls("trace"))
    assert recorded["cuCtxGetCurrent", "CUDA_SUCCESS"] < 100
    assert recorded["cuCtxGetDevice", "CUDA_ERROR_INVALID_CONTEXT"] >= THREADS
    assert recorded["cuStreamQuery", "CUDA_ERROR_NOT_READY"] < 100
    # A poll that succeeds orders later work.
    assert recorded["cuStreamQuery", "CUDA_SUCCESS"] == THREADS * 3


def test_no_fold_records_each():
    traced("getters_and_a_fork", "--no-fold")
    assert len(named("cuCtxGetCurrent")) == counts()["cuCtxGetCurrent"] == 1010


def test_a_forked_child_has_counts_of_its_own():
    traced("getters_and_a_fork")
    per_process = Counter()
    for line in records("trace"):
        if line.get("name") == "cuCtxGetCurrent":
            per_process[line["pid"]] += line.get("count", 1)
    assert sorted(per_process.values()) == [10, 1000]


def test_the_live_log_gives_the_count():
    command = ("log", "-o", "log", "--", *work("getters"))
    xputrace(*command, env=cuda_environment())
    lines = [line for line in Path("log").read_text().splitlines() if "cuCtxGetCurrent" in line]
    counted = [int(line.split()[1].replace(",", "")) for line in lines if "counted only" in line]
    assert sum(counted) + len(lines) - len(counted) == GETTERS["cuCtxGetCurrent"]


# Device times. The test's CUPTI gives a block a microsecond, and a byte a nanosecond.

THOUSAND_LAUNCHES = {"inspect": (1000, 3_000_000)}


def about(times):
    """The recording's clock is calibrated against another."""
    return {name: pytest.approx(row, rel=0.01) for name, row in times.items()}


def test_kernels_copies_fills_graphs_and_batches_are_timed():
    traced("timed_work")
    assert kernel_times() == about(THOUSAND_LAUNCHES | {"modify": (20, 100_000)})
    figures = summary("trace")
    rows = figures["transfers"] + figures["other_commands"]
    transfers = {
        row.get("direction") or row["name"]: (row["bytes"], row["device_ns"]) for row in rows
    }
    expected = {"host-to-device": 4000, "fill": 3000, "device-to-host": 2500}
    assert transfers == about({direction: (size, size) for direction, size in expected.items()})


@pytest.mark.parametrize(
    "scenario",
    ["timed_threads", "child_that_exits", "signal_that_it_waits_for"],
)
def test_timing_does_not_disturb_threads_children_or_signals(scenario):
    traced(scenario)
    assert kernel_times() == about(THOUSAND_LAUNCHES)


def test_times_reach_the_recording_while_the_program_runs_and_survive_a_kill():
    command = (XPUTRACE, "record", "-o", "trace", "--", *work("waits_with_a_kernel_running"))
    with started(*command, env=cuda_environment()) as process:
        assert process.stdout.readline() == "launched\n"
        wait_until(
            lambda: sum(line.get("name") == "device_time" for line in records("trace")) >= 1000
        )
    assert kernel_times() == about(THOUSAND_LAUNCHES) | {"endless": (1, None)}


@pytest.mark.parametrize("from_the_start", [False, True])
def test_cupti_is_handed_to_the_programs_own_profiler(from_the_start):
    program = cuda_program("cuda_profiler.c", *cupti_flags(), libraries=(driver(), cupti()))
    env = cuda_environment(**{"PROFILE_FROM_THE_START": 1} if from_the_start else {})
    ended = record("trace", program, "profiled", "clean", env=env)
    assert ended.stdout == ("30\n" if from_the_start else "20\n")
    assert "the program took CUPTI over" in xputrace("summary", "trace").stderr
    earlier = (10, None if from_the_start else pytest.approx(10_000, rel=0.01))
    assert kernel_times() == {"inspect": earlier, "modify": (20, None)}
    assert check_json("trace")[0]["complete"]


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        # No CUPTI is old enough for this driver, whichever the machine has.
        ({"TEST_DRIVER_VERSION": 11080}, "libcupti was not found"),
        ({"TEST_CUPTI_IS_TAKEN": 1}, "another tool has CUPTI"),
        ({"TEST_CUPTI_REFUSES": 1}, "CUPTI refuses"),
    ],
)
def test_without_cupti_all_else_works_and_the_reason_is_given(variables, reason):
    traced("timed_work", **variables)
    assert reason in xputrace("summary", "trace").stderr
    assert kernel_times() == {"inspect": (1000, None), "modify": (20, None)}
    report = check_json("trace")[0]
    assert (faults(report), report["complete"]) == ([], True)


@pytest.mark.parametrize(
    ("name", "folder"),
    [("CUDA_HOME", "lib64"), ("CUDA_HOME", "extras/CUPTI/lib64"), ("CUDA_PATH", "lib64")],
)
def test_cupti_is_found_in_cuda_home(name, folder):
    Path(folder).mkdir(parents=True)
    shutil.copy(cupti(), f"{folder}/libcupti.so.99")
    variables = {name: Path.cwd(), "LD_LIBRARY_PATH": driver().parent}
    traced("timed_threads", TEST_DRIVER_VERSION=99000, **variables)
    assert kernel_times() == about(THOUSAND_LAUNCHES)


def test_no_device_times_does_not_load_cupti():
    ended = traced("timed_threads", "--no-device-times", LD_DEBUG="files")
    assert "libcuda.so.1" in ended.stderr and "libcupti" not in ended.stderr
    assert kernel_times() == {"inspect": (1000, None)}
    assert "CUPTI" not in xputrace("summary", "trace").stderr


LAYOUTS = {
    "struct cupti_call": {"CUpti_CallbackData": "site=callbackSite correlation=correlationId"},
    "struct cupti_activity": {
        "CUpti_ActivityMemcpy6": "copy_kind=copyKind bytes start end "
        "copy.correlation=correlationId",
        "CUpti_ActivityMemset4": "kind bytes start end copy.correlation=correlationId",
        "CUpti_ActivityMemcpyPtoP4": "copy_kind=copyKind bytes start end "
        "peer_copy.correlation=correlationId",
        # CUDA 12 gives the ninth, and 13.0 the tenth.
        **dict.fromkeys(
            [f"CUpti_ActivityKernel{version}" for version in (9, 10, 11)],
            "kind start end kernel.correlation=correlationId kernel.name=name",
        ),
    },
}
CONSTANTS = {
    "CUPTI_DRIVER_DOMAIN": "CUPTI_CB_DOMAIN_DRIVER_API",
    "CUPTI_ENTER": "CUPTI_API_ENTER",
    "CUPTI_FLUSH_FORCED": "CUPTI_ACTIVITY_FLAG_FLUSH_FORCED",
    "CUPTI_IS_TAKEN": "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED",
    "CUPTI_COPY": "CUPTI_ACTIVITY_KIND_MEMCPY",
    "CUPTI_FILL": "CUPTI_ACTIVITY_KIND_MEMSET",
    "CUPTI_KERNEL": "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL",
    "CUPTI_PEER_COPY": "CUPTI_ACTIVITY_KIND_MEMCPY2",
}


def test_the_hooks_view_of_cupti_agrees_with_its_headers():
    claims = [f"(int){ours} == (int){theirs}" for ours, theirs in CONSTANTS.items()]
    for ours, layouts in LAYOUTS.items():
        for theirs, fields in layouts.items():
            for pair in (field.split("=") for field in fields.split()):
                claims += [
                    f"offsetof({ours}, {pair[0]}) == offsetof({theirs}, {pair[-1]})",
                    f"sizeof (({ours} *)0)->{pair[0]} == sizeof (({theirs} *)0)->{pair[-1]}",
                ]
    lines = ["#include <cupti_activity.h>", '#include "recorder/cuda/cupti.h"']
    lines += [f'_Static_assert({claim}, "{claim}");' for claim in claims]
    flags = ("-fsyntax-only", "-I", ROOT / "src", *include_flags(), *cupti_flags())
    run(tool("gcc"), *flags, "-x", "c", "-", input="\n".join(lines))


# The command line


@pytest.mark.parametrize("apis", ["cuda", "opencl,cuda", "opencl", "level-zero"])
def test_api_chooses_whether_cuda_is_recorded(apis):
    traced("timed_threads", "--api", apis)
    assert counts().get("cuLaunchKernel") == (1000 if "cuda" in apis else None)


def test_doctor_names_the_driver_and_its_devices():
    text = xputrace("doctor", env=cuda_environment(), status=None).stdout
    expected = [str(driver()), "Test Device 0", "Test Device 1"]
    assert [each for each in expected if each not in text] == [], text


# Rules

FAULTS = "faults_cuda.c"
SCENARIOS = list(scenarios(FAULTS))


def checked(name, form, *options, pool="libc10_cuda.so"):
    """The pool's library is called as PyTorch's is."""
    stand_in = library(pool, ["cuda_pool.c"], *include_flags(), driver())
    program = cuda_program(FAULTS, libraries=(stand_in, driver()))
    command = (*options, "--keep", "recording", "--", program, name, form)
    return check_json(*command, env=cuda_environment(stand_in), status=None)


@pytest.mark.parametrize("scenario", [each for each in SCENARIOS if each.rule], ids=str)
def test_fault_is_found_at_its_line(scenario):
    report, process = checked(scenario.name, "faulty")
    found = findings_of(scenario, report)
    expected = (scenario.rule, scenario.severity, (FAULTS, scenario.line, scenario.name))
    assert [outline(finding) for finding in found] == [expected], process.stderr
    (finding,) = found
    assert finding["count"] == scenario.count
    assert scenario.related.keys() <= {item["location"]["line"] for item in finding["related"]}
    assert (scenario.says or "") in finding["message"]
    assert process.returncode == (scenario.severity == "error"), process.stderr


@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
def test_correct_program_is_clean(scenario):
    report, process = checked(scenario.name, "correct" if scenario.rule else "clean")
    assert [(*outline(finding), finding["message"]) for finding in faults(report)] == []
    assert process.returncode == 0, process.stderr


def test_after_a_kernels_fault_the_frees_that_fail_still_count():
    found = faults(checked("fault_in_a_kernel", "clean")[0])
    assert [finding["rule"] for finding in found] == ["failed-call"]
    assert found[0]["location"]["line"] == line_of(FAULTS, "after the fault")
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in found[0]["message"]


def test_thousands_of_unawaited_streams_are_forgotten_without_a_false_race():
    report, _ = checked("stream_for_each_task", "clean")
    assert faults(report) == []
    assert report["forgotten_commands"] > 0


def test_after_a_wait_for_a_value_a_race_is_no_error():
    report, process = checked("order_by_a_value", "clean")
    assert fault_rules(report) in ([], ["possible-race"])
    assert process.returncode == 0


def test_reading_along_finds_what_reading_afterwards_does():
    report, _ = checked("slow_refusals", "clean")
    expected = {"too large": "failed-call", "wrong kind": "invalid-free"}
    expected |= {"empty grid": "failed-call", "too long": "out-of-bounds"}
    found = [(each["location"]["line"], each["rule"], each["count"]) for each in faults(report)]
    assert sorted(found) == [(line_of(FAULTS, name), rule, 2) for name, rule in expected.items()]
    assert faults(check_json("recording", status=1)[0]) == faults(report)


def test_halting_stops_the_program_before_the_faulty_call():
    report, process = checked("use_after_a_context_is_destroyed", "faulty", "--halt-on-error")
    assert (fault_rules(report), process.returncode) == (["use-after-free"], 1)
    last = calls("recording")[-1]
    assert (last["name"], last.get("result")) == ("cuMemcpyDtoH_v2", None)


@pytest.mark.parametrize("scenario", ["timed_work", "getters_and_a_fork", "timed_threads"])
def test_halting_lets_a_correct_program_end(scenario):
    report, _ = check_json("--halt-on-error", "--", *work(scenario), env=cuda_environment())
    assert (faults(report), report["complete"]) == ([], True)


def test_what_a_framework_keeps_is_hidden_but_not_its_extensions_leak():
    report, _ = checked("leak_of_an_extension", "clean")
    where = (FAULTS, line_of(FAULTS, "extension"), "extension")
    assert [(each["rule"], place(each["location"])) for each in faults(report)] == [
        ("memory-leak", where)
    ]
    assert report["suppressed"] == 2


def test_the_default_suppressions_can_be_turned_off_or_given_as_a_file():
    report, _ = checked("leak_of_an_extension", "clean", "--no-default-suppressions")
    assert fault_rules(report) == ["memory-leak", "memory-leak", "object-leak"]
    shipped = ("--suppressions", ROOT / "share" / "default-suppressions.txt")
    report, _ = check_json("--no-default-suppressions", *shipped, "recording", status=1)
    assert fault_rules(report) == ["memory-leak"]


@pytest.mark.parametrize(("key", "left"), [("caller", 1), ("module", 0)])
def test_caller_matches_only_the_library_that_made_the_call(key, left):
    Path("own").write_text(f"memory-leak {key}=libown.so\nobject-leak {key}=libown.so\n")
    report, _ = checked("leak_of_an_extension", "clean", "--suppressions", "own", pool="libown.so")
    assert fault_rules(report) == ["memory-leak"] * left


def test_outside_a_known_pool_two_kernels_on_one_block_may_race():
    checked("tensors_of_one_pool_on_two_streams", "clean", pool="libown.so")
    assert "[possible-race]" in check("recording", env=environment(), status=1).stdout
