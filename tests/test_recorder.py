"""The recorder keeps every call, and the program never notices it."""

import os
import re
import signal
import struct
from collections import defaultdict
from pathlib import Path

import pytest
from support import (
    RECORDER,
    XPUTRACE,
    calls,
    compile_program,
    exports,
    pocl_environment,
    record,
    run,
    shell_status,
    started,
    summary,
    tool,
    xputrace,
)

# Enough to pass through every size of chunk, and into a second segment.
MANY = 100_000


@pytest.fixture(scope="module")
def program():
    return compile_program("opencl_processes.c")


def marks(recording):
    """The numbers that each thread of each process marked, in order."""
    found = defaultdict(list)
    for call in calls(recording):
        if call["name"] == "clGetPlatformInfo":
            found[call["pid"], call["tid"]].append(call["args"]["param_value_size"])
    return found


def assert_all_marks(recording, count):
    assert list(marks(recording).values()) == [list(range(count))]


def test_sigkill_loses_no_call(program):
    result = record("trace", program, "killed", MANY, status=None)
    assert shell_status(result) == 128 + signal.SIGKILL
    assert_all_marks("trace", MANY)
    figures = summary("trace")
    assert (figures["complete"], figures["lost_calls"]) == (False, 0)


def test_sigkill_of_the_launcher_too_loses_no_call(program):
    command = (XPUTRACE, "record", "-o", "trace", "--", program, "endless", 5000)
    with started(*command, env=pocl_environment()) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        os.killpg(launcher.pid, signal.SIGKILL)
        launcher.communicate()
    (finished,) = struct.unpack("Q", Path("progress").read_bytes())
    (numbers,) = marks("trace").values()
    assert numbers in (list(range(finished)), list(range(finished + 1)))


def test_the_call_that_crashes_is_shown_in_flight(program):
    result = record("trace", program, "crash", 3, status=None)
    assert shell_status(result) == 128 + signal.SIGSEGV
    last = calls("trace")[-1]
    assert (last["name"], last["end_ns"]) == ("clGetDeviceInfo", None)
    assert (last["args"]["param_name"], last["args"]["param_value"]) == ("CL_DEVICE_TYPE", "0x8")
    call, ending = xputrace("log", "trace").stdout.splitlines()[-2:]
    assert re.search(r"clGetDeviceInfo\(device#1, CL_DEVICE_TYPE, .*<unfinished \.\.\.>", call)
    assert "killed by signal 11" in ending


def test_an_end_without_destructors_loses_no_call(program):
    record("trace", program, "quick_end", 100)
    assert_all_marks("trace", 100)
    assert not summary("trace")["complete"]


def test_a_forked_child_has_its_own_calls(program):
    parent, child = map(int, record("trace", program, "forks", 5000).stdout.split())
    own = list(range(5000))
    assert marks("trace") == {(parent, parent): [1_000_000, *own], (child, child): own}


def test_both_images_of_an_exec_are_kept(program):
    record("trace", program, "execs", 2)
    assert list(marks("trace").values()) == [[0, 1, 0, 1, 2]]
    assert summary("trace")["processes"][1]["command"] == "again marks 3"


def test_children_of_a_shell_are_recorded(program):
    record("trace", "sh", "-c", '"$0" marks 2 & "$0" marks 3; wait', program)
    assert sorted(marks("trace").values()) == [[0, 1], [0, 1, 2]]
    assert summary("trace")["complete"]


def test_threads_are_merged_in_order_of_entry(program):
    record("trace", program, "threads", 300)
    assert list(marks("trace").values()) == [list(range(300))] * 200
    entries = [call["begin_ns"] for call in calls("trace")]
    assert entries == sorted(entries)


def test_a_call_from_a_callback_is_nested(program):
    record("trace", program, "calls_back", 1)
    by_name = {call["name"]: call for call in calls("trace")}
    inner, outer = by_name["clGetPlatformInfo"], by_name["clReleaseMemObject"]
    assert (inner["depth"], inner["parent"]) == (1, outer["sequence"])


def test_a_program_may_close_its_descriptors_and_leave_its_folder(program):
    record("trace", program, "daemonises", MANY)
    assert_all_marks("trace", MANY)


def test_errno_is_kept(program):
    record("trace", program, "keeps_errno", MANY, options=["--stacks=all"])


def test_a_file_size_limit_loses_calls_and_says_so(program):
    result = record("trace", program, "limits_files", MANY)
    assert result.stdout == "survived\n"
    assert "could not be recorded: File too large" in result.stderr
    figures = summary("trace")
    made = 4 + MANY + MANY // 1000 + 2
    assert not figures["complete"]
    # A call whose entry was the last thing to fit is both shown and counted as lost.
    assert figures["processes"][0]["calls"] + figures["lost_calls"] in (made, made + 1)
    xputrace("check", "trace", status=125)
    xputrace("check", "--allow-incomplete", "trace")


def test_a_process_that_cannot_make_its_files_runs_and_is_reported(program):
    result = record("trace", "sh", "-c", 'ulimit -f 1; exec "$0" marks 5', program, status=None)
    assert "was not recorded: File too large" in result.stderr
    assert shell_status(result) == shell_status(
        run("sh", "-c", 'ulimit -f 1; exec "$0" marks 5', program, status=None)
    )


def test_wild_pointers_and_absurd_counts_are_not_followed():
    program = compile_program("opencl_wild_arguments.c")
    untraced = run(program, env=pocl_environment())
    assert record("trace", program).stdout == untraced.stdout
    names = [c["args"]["kernel_name"] for c in calls("trace") if c["name"] == "clCreateKernel"]
    assert names[:3] == ["0x8", "0xdeadbeefdeadbeef", "0xfffffffffffffffc"]
    assert names[4] == "xxxxx"
    assert summary("trace")["complete"]
    assert len(xputrace("log", "trace").stdout.splitlines()) == len(calls("trace"))


def test_the_recorder_needs_only_libc():
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", RECORDER).stdout)
    of_glibc = ("libc.so", "libdl.so", "libpthread.so", "ld-linux")
    assert needed and all(name.startswith(of_glibc) for name in needed)


def test_the_recorder_exports_only_its_hooks():
    others = {name for name in exports(RECORDER) if not re.match("xpti[A-Z]", name)}
    others = {name for name in others if not name.startswith("InitializeInjectionNvtx")}
    assert others == {"clGetLayerInfo", "clInitLayer", "xputrace_bind"}


def system_calls(program, count):
    strace = (tool("strace"), "--summary-only", "--summary-columns=calls", "--output=counted")
    record(f"trace-{count}", *strace, program, "marks", count)
    assert summary(f"trace-{count}")["processes"][0]["calls"] == count + 6
    return int(Path("counted").read_text().split()[-2])


def test_a_call_makes_no_system_call(program):
    """What is left is a handful for each chunk."""
    assert system_calls(program, 500_000) - system_calls(program, 1) < 500


@pytest.mark.parametrize("command", ["record", "check"])
def test_the_launcher_sleeps_while_the_program_does(command):
    strace = (tool("strace"), "-f", "--trace=futex", "--output=waits")
    run(*strace, XPUTRACE, command, "--", "sleep", 0.3, status=None)
    waits = Path("waits").read_text()
    assert "FUTEX_WAIT" in waits or len(os.sched_getaffinity(0)) == 1
    assert "EINVAL" not in waits


def test_a_child_that_inherits_the_loaders_lock_takes_stacks(program):
    record("trace", program, "forks_under_lock", 5)
    assert len(summary("trace")["processes"]) == 6


def test_address_sanitizer_does_not_blame_the_program_for_the_recorders_reads():
    program = compile_program("opencl_processes.c", "-g", "-fsanitize=address")
    env = pocl_environment(ASAN_OPTIONS="detect_leaks=0")
    record("trace", program, "oversized_argument", env=env)
    (call,) = (call for call in calls("trace") if call["name"] == "clSetKernelArg")
    assert call["args"]["arg_value"].startswith("01000000")
