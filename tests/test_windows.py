"""The window: what is recorded with --paused, --delay, --duration, --capture-range, `pause` and
`resume`, and what is said about a recording that has gaps.

XPUTRACE_WHOLE_SWEEP=1 runs every window over every scenario, in place of a sample.
"""

import os
import random
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from checking import check_json, fault_rules, faults, place
from cuda_driver import cuda_environment, cuda_program, include_flags
from level_zero import level_zero_environment
from support import (
    XPUTRACE,
    calls,
    compile_program,
    compile_sycl,
    line_of,
    pocl_environment,
    record,
    records,
    started,
    summary,
    sycl_environment,
    xputrace,
)
from test_rules import scenarios
from window_sweep import SOURCES, STEPS, all_runs, record_runs, stretches


def command(scenario):
    flags = ("-g", "-rdynamic", *STEPS, *include_flags())
    return compile_program("opencl_window.c", *flags), scenario, "clean"


def marks():
    asked = (call["args"] for call in calls("trace") if call["name"] == "clGetDeviceInfo")
    return [each["param_value_size"] for each in asked]


def kernels():
    """By name: how many launches, and whether they have a time on the device."""
    rows = summary("trace")["kernels"]
    return {row["name"]: (row["count"], row["device_ns"] is not None) for row in rows}


def transfers():
    return {row["direction"]: row["count"] for row in summary("trace")["transfers"]}


@contextmanager
def running(*options, scenario="on_demand", through=()):
    arguments = (XPUTRACE, "record", "-o", "trace", *options, "--", *through, *command(scenario))
    with started(*arguments, env=pocl_environment(), stdin=subprocess.PIPE) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        yield launcher
        launcher.communicate()


def mark(launcher, number):
    print(number, file=launcher.stdin, flush=True)
    assert launcher.stdout.readline() == "done\n"


def test_pause_and_resume_take_effect_before_they_return_also_in_a_child():
    with running(through=("sh", "-c", '"$@"; true', "sh")) as launcher:
        for number, order in enumerate(["resume", "pause", "pause", "resume", "pause"], 1):
            assert xputrace(order, "trace").stdout == ""
            mark(launcher, number)
    assert marks() == [1, 4]
    assert summary("trace")["lost_calls"] == 0
    assert faults(check_json("trace")[0]) == []


@pytest.mark.parametrize("option", ["--paused", "--delay=1h"])
def test_resume_opens_a_window_that_began_closed(option):
    with running(option) as launcher:
        mark(launcher, 1)
        xputrace("resume", "trace")
        mark(launcher, 2)
    assert marks() == [2]
    assert calls("trace")[0]["name"] == "clGetDeviceInfo"


def test_pause_reaches_every_launcher_of_a_job_and_a_program_that_has_lost_its_own():
    with running("--job=one") as first, running("--job=one") as second:
        mark(first, 1)
        second.send_signal(signal.SIGKILL)
        second.wait()
        xputrace("pause", "trace")
        mark(first, 2)
        mark(second, 3)
        xputrace("resume", "trace")
        mark(second, 4)
    assert marks() == [1, 4]


def test_a_launcher_on_another_host_is_asked_through_the_folder():
    with running() as launcher:
        (launch,) = Path("trace").glob("*.launch")
        with launch.open("r+b") as page:
            page.seek(page.read().index(os.uname().nodename.encode() + b"\0"))
            page.write(b"elsewhere\0")
        for number, order in enumerate(["pause", "resume"], 1):
            xputrace(order, "trace")
            mark(launcher, number)
        assert not list(Path("trace").glob("*.launch.[pr]*"))
    assert marks() == [2]


@pytest.mark.parametrize("order", ["pause", "resume"])
def test_what_cannot_be_paused_is_refused(order):
    record("trace", "true")
    Path("foreign").mkdir()
    assert "trace is finished" in xputrace(order, "trace", status=125).stderr
    assert "recording" in xputrace(order, "foreign", status=125).stderr
    assert "absent" in xputrace(order, "absent", status=125).stderr
    assert "needs the folder" in xputrace(order, status=125).stderr
    assert not list(Path("foreign").iterdir())


@pytest.mark.parametrize("kills_launcher", [False, True])
def test_the_duration_counts_from_the_delay_and_the_program_runs_on(kills_launcher):
    with running("--delay=1s", "--duration=1s", scenario="until_over") as launcher:
        if kills_launcher:
            launcher.send_signal(signal.SIGKILL)
        last = int(launcher.stdout.readline())
    seen = marks()
    assert seen == list(range(last + 1 - len(seen), last + 1)) or seen[-1] == last - 1
    assert all(call["begin_ns"] >= 10**9 for call in calls("trace"))


def test_the_duration_counts_from_the_first_opening_and_is_final():
    with running("--paused", "--duration=1ms") as launcher:
        mark(launcher, 1)
        while xputrace("resume", "trace", status=None).returncode == 0:
            pass
        assert "has run out" in xputrace("resume", "trace", status=125).stderr
        mark(launcher, 2)
    assert marks() == []


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("step*", [2, 3, 4, 6, 8, 9]),
        ("step[1]", [2, 3, 4]),
        ("inner", [3]),
        ("aside", [2]),
        ("[wi]*", list(range(1, 11))),
        ("absent", []),
    ],
)
def test_a_capture_range_opens_the_window_each_time(pattern, expected):
    record("trace", *command("ranges"), options=["--capture-range", pattern])
    assert marks() == expected
    notes = Counter(note["name"] for note in records("trace") if note.get("api") == "nvtx")
    assert (notes["push"], notes["start"]) == (notes["pop"], notes["end"])


def test_a_window_without_a_call_gets_a_warning():
    with running("--paused") as launcher:
        mark(launcher, 1)
    assert "no call inside the chosen window" in xputrace("check", "trace").stderr
    xputrace("check", "--require-calls", "trace", status=125)


def test_a_pause_outweighs_a_range():
    record("trace", *command("ranges"), options=["--capture-range=step*", "--paused"])
    assert calls("trace") == []


def test_each_process_follows_its_own_ranges():
    record("trace", *command("forks_in_a_range"), options=["--capture-range=step"])
    assert marks() == [2, 4]


def record_cuda(scenario, form):
    program = cuda_program("cuda_window.c")
    options = ["--capture-range=cuda"]
    record("trace", program, scenario, form, options=options, env=cuda_environment())


def test_cudas_profiler_calls_open_and_close_the_window():
    record_cuda("profiled", "clean")
    assert kernels() == {"modify(char*)": (10, True)}
    assert transfers() == {"device-to-device": 2}
    assert {row["name"]: row["count"] for row in summary("trace")["calls"]}["cuCtxGetCurrent"] == 10
    times = [each for each in records("trace") if each.get("name") == "device_time"]
    assert len(times) == 12


@pytest.mark.parametrize(("form", "rules"), [("faulty", ["race"]), ("correct", [])])
def test_earlier_streams_and_events_still_give_order(form, rules):
    record_cuda("race_on_earlier_streams", form)
    assert fault_rules(check_json("trace", status=None)[0]) == rules


def test_a_kernel_from_the_gap_has_its_name_and_times_and_profiling_stays_hidden():
    profiling_info_not_available = "-7\n"
    assert record("trace", *command("kernels_round_a_gap")).stdout == profiling_info_not_available
    assert kernels() == {"modify": (1, True), "inspect": (4, True)}
    log = xputrace("log", "trace").stdout.splitlines()
    launches = [line for line in log if "clEnqueueNDRangeKernel" in line]
    assert ['"inspect"' in line for line in launches] == [False] + 4 * [True]
    assert all("queue#1," in line for line in launches)


def test_the_log_names_an_earlier_kernel_from_its_first_launch_on():
    record("trace", *command("arguments_of_an_earlier_kernel"))
    log = xputrace("log", "trace").stdout.splitlines()
    settings = [line for line in log if "clSetKernelArg" in line]
    assert ['"inspect"' in line for line in settings[-3:]] == [False, True, True]


def test_only_a_delay_above_zero_needs_a_program():
    record("trace", *command("kernels_round_a_gap"))
    assert xputrace("log", "--delay", "0", "trace").stdout == xputrace("log", "trace").stdout
    refusal = xputrace("log", "--delay", "1s", "trace", status=125).stderr
    assert "--delay is for running a program" in refusal


def test_a_kernel_keeps_its_name_when_the_start_is_dropped():
    options = ["--max-size=16M", "--no-compress"]
    record("trace", *command("kernel_from_long_ago"), options=options)
    ((name, (count, _)),) = kernels().items()
    assert name == "modify" and count < 100
    assert faults(check_json("--allow-incomplete", "trace")[0]) == []


def test_level_zero_names_and_times_what_was_made_earlier():
    libraries = ("-lze_loader", "-pthread")
    program = compile_program("level_zero_window.c", "-g", "-rdynamic", *STEPS, libraries=libraries)
    env = level_zero_environment()
    record("trace", program, "earlier_kernels", "clean", options=["--paused"], env=env)
    assert kernels()["modify"] == (2, True)
    assert kernels()["inspect"][1]
    assert transfers() == {"device-to-host": 1}


def test_sycl_knows_earlier_kernels_and_memory():
    program = compile_sycl("sycl_windows.cpp", "-g", "-O0", "-lOpenCL")
    resume = f"{XPUTRACE} resume trace"
    record("trace", program, "earlier", resume, options=["--paused"], env=sycl_environment())
    ((name, figures),) = kernels().items()
    assert "Increment" in name and figures == (3, True)
    assert transfers() == {"host-to-device": 3, "device-to-host": 3}
    launches = [call for call in calls("trace") if call["name"] == "urEnqueueKernelLaunch"]
    line = line_of("sycl_windows.cpp", "launch")
    assert [call["location"]["line"] for call in launches] == 3 * [line]
    assert faults(check_json("trace")[0]) == []


@pytest.mark.parametrize(
    ("scenario", "rules"),
    [
        ("double_free_inside", ["double-free"]),
        ("overrun_inside", ["out-of-bounds"]),
        ("race_inside", ["race"]),
        ("leak_to_the_end", ["memory-leak"]),
        ("leak_before_a_pause_without_calls", ["memory-leak"]),
        ("leak_before_a_gap", []),
        ("leak_before_the_close", []),
    ],
)
def test_a_fault_is_found_if_it_lies_inside_one_window(scenario, rules):
    report, _ = check_json("--paused", "--", *command(scenario), status=len(rules))
    assert fault_rules(report) == rules
    assert all(finding["count"] == 1 for finding in faults(report))


def sampled_runs(source):
    chance = random.Random(source)
    count = {"cuda": 150, "level-zero": 75, "opencl": 8}.get(SOURCES[source], 4)
    chosen = chance.choices(list(scenarios(source)), k=count)
    # Few scenarios have more steps, and a stretch past the end does no harm.
    yield [(each, *chance.choice(list(stretches(40)))) for each in chosen]
    # These turn on one call that a gap can hide, and are quick enough to be swept whole.
    yield from all_runs(source, "context_destroyed|destroying_a_context|where_a_freed_block")


@pytest.mark.parametrize("source", SOURCES)
def test_no_window_makes_a_correct_program_look_faulty(source):
    found = {}
    for runs in (all_runs if os.environ.get("XPUTRACE_WHOLE_SWEEP") else sampled_runs)(source):
        record_runs("trace", source, runs)
        report, _ = check_json("trace", status=None)
        # Some scenarios leave by _exit.
        assert set(report["skipped_rules"]) <= {"memory-leak", "object-leak"}
        for finding in faults(report):
            found[finding["rule"], *place(finding["location"])] = finding["message"]
        if SOURCES[source] == "sycl":
            beneath = ("clEnqueueNDRangeKernel", "clBuildProgram", "clSetKernelExecInfo")
            assert all(call["depth"] for call in calls("trace") if call["name"] in beneath)
    assert not found, "\n".join(map(str, found.items()))
