"""The recorder keeps every call, and the program never notices it."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from support import (
    BUILD,
    PROGRAMS,
    RECORDER,
    ROOT,
    TIMEOUT,
    XPUTRACE,
    calls,
    compile_program,
    exports,
    line_of,
    pocl_environment,
    record,
    run,
    shell_status,
    started,
    summary,
    system_calls,
    tool,
    wait_until,
    xputrace,
)

OWN_MOUNTS = ("unshare", "--map-root-user", "--mount", "--ipc")
# Enough to pass through every size of chunk, and into a second segment.
MANY = 100_000


@pytest.fixture(scope="module")
def program():
    return compile_program("opencl_processes.c")


def may_mount():
    return run(*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", "/dev/shm", status=None).returncode == 0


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


def test_kills_at_random_instants_lose_no_call_and_leave_nothing():
    """Other tests make shared memory too, so that is judged only where it can be kept apart."""
    command, is_alone = (sys.executable, ROOT / "tests" / "kills.py", 24), may_mount()
    apart = (*OWN_MOUNTS, "sh", "-c", 'mount -t tmpfs none /dev/shm && exec "$@"', "sh")
    lines = run(*apart * is_alone, *command, timeout=900).stdout.splitlines()
    tally = {name: int(number) for name, number in (line.split(": ") for line in lines)}
    assert tally["calls compared"] and tally["kills of both"] and tally["kills of xputrace"]
    assert not (is_alone and tally["shared memory left"])


def test_abort_loses_no_call(program):
    assert (
        shell_status(record("trace", program, "aborts", 100, status=None)) == 128 + signal.SIGABRT
    )
    assert_all_marks("trace", 100)


def test_the_log_of_a_hung_program_shows_where_each_thread_is(program):
    def stuck():
        lines = xputrace("log", "trace", status=None).stdout.splitlines()
        return sorted(re.findall(r"(cl\w+)\(.*<unfinished \.\.\.> +at (\S+)", "\n".join(lines)))

    def place(name):
        return f"opencl_processes.c:{line_of('opencl_processes.c', name)}"

    command = (XPUTRACE, "record", "-o", "trace", "--stacks=all", "--", program, "hangs")
    with started(*command, env=pocl_environment()):
        wanted = [("clFinish", place("stuck main")), ("clWaitForEvents", place("stuck thread"))]
        wait_until(lambda: stuck() == wanted)
        assert "is still running" in xputrace("log", "trace").stdout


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


def test_a_fork_while_other_threads_are_in_the_recorder(program):
    record("trace", program, "forks_among_threads", 3)
    found = marks("trace")
    assert len({pid for pid, _ in found}) == 1 + 50
    assert all(numbers == [0, 1, 2] for numbers in found.values())


def test_children_of_vfork_and_posix_spawn_are_recorded(program):
    record("trace", program, "spawns", 3)
    assert list(marks("trace").values()) == [[0], [0, 1], [0, 1, 2]]
    assert summary("trace")["complete"]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_each_worker_of_multiprocessing_is_checked_by_itself(method):
    script = PROGRAMS / "python_workers.py"
    result = record("trace", sys.executable, script, method)
    made = [call["pid"] for call in calls("trace") if call["name"] == "clCreateBuffer"]
    assert sorted(made) == sorted(map(int, result.stdout.split()))
    report = json.loads(xputrace("check", "--format", "json", "trace", status=1).stdout)
    assert [(each["rule"], each["count"]) for each in report["findings"]] == [("out-of-bounds", 1)]


def outlive_the_launcher(program, *command):
    command = (XPUTRACE, *command, "--", program, "leaves_a_daemon", MANY)
    Path("temporary").mkdir()
    env = pocl_environment(TMPDIR=Path("temporary").resolve())
    with started(*command, env=env, stdin=subprocess.PIPE) as launcher:
        assert launcher.wait(TIMEOUT) == 0
        assert launcher.communicate("go on\n", TIMEOUT)[0] == "done\n"
    assert not os.listdir("temporary")


def test_a_daemon_that_outlives_the_launcher_is_recorded(program):
    outlive_the_launcher(program, "record", "-o", "trace")
    assert list(marks("trace").values()) == [list(range(MANY))] * 2


def test_a_daemon_runs_on_when_its_temporary_recording_is_removed(program):
    outlive_the_launcher(program, "summary")


def test_a_sweep_spares_what_run_kept_and_what_is_in_use(program):
    Path("temporary").mkdir()
    env = pocl_environment(TMPDIR=Path("temporary").resolve())
    xputrace("run", "--", program, "marks", 1, env=env)
    with started(XPUTRACE, "summary", "--", program, "endless", 10, env=env) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        xputrace("summary", "--", "true", env=env)
        assert len(os.listdir("temporary")) == 2
    xputrace("summary", "--", "true", env=env)
    (kept,) = Path("temporary").iterdir()
    assert_all_marks(kept, 1)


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


def test_thousands_of_short_threads_with_the_smallest_stack(program):
    record("trace", program, "short_threads", 2)
    numbers = [number for thread in marks("trace").values() for number in thread]
    assert numbers == [0, 1] * 5000


def test_calls_from_the_runtimes_thread_and_from_destructors(program):
    record("trace", program, "calls_at_ends")
    assert sorted(marks("trace").values()) == [[0], [1, 2, 3, 4, 5], [6, 7]]
    assert summary("trace")["complete"]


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


def test_signals_limits_descriptors_and_umask_are_as_untraced(program):
    untraced = run(program, "shows_state", MANY, env=pocl_environment())
    assert "Umask:\t0777" in untraced.stdout
    assert record("trace", program, "shows_state", MANY).stdout == untraced.stdout
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in Path("trace").rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def assert_loss_is_exact(result, cause):
    assert f"could not be recorded: {cause}" in result.stderr
    figures = summary("trace")
    recorded = sum(process["calls"] for process in figures["processes"])
    assert recorded and figures["lost_calls"] and not figures["complete"]
    assert recorded + figures["lost_calls"] == int(result.stdout)
    xputrace("check", "trace", status=125)
    assert "damaged" not in xputrace("check", "--allow-incomplete", "trace").stderr


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("limits_files", "File too large"),
        ("is_refused_space", "No space left on device"),
        ("fills_descriptors", "Too many open files"),
    ],
)
def test_calls_that_cannot_be_stored_are_counted_exactly(scenario, cause):
    program = compile_program("opencl_shortages.c")
    assert_loss_is_exact(record("trace", program, scenario, 1000), cause)


def test_recording_goes_on_when_a_descriptor_is_free_again():
    result = record("trace", compile_program("opencl_shortages.c"), "fills_descriptors", 1000)
    assert "was not recorded" not in result.stderr
    assert [numbers[-1] for numbers in marks("trace").values()] == [999, 999]


@pytest.mark.parametrize("size", ["200k", "1m", "3m"])
def test_a_full_disk(size):
    program = compile_program("opencl_shortages.c")
    if may_mount():
        script = f'mount -t tmpfs -o size={size} small disk && "$@" && cp -r disk/trace .'
        Path("disk").mkdir()
        command = (XPUTRACE, "record", "-o", "disk/trace", "--", program, "works", 1000)
        result = run(*OWN_MOUNTS, "sh", "-c", script, "sh", *command, env=pocl_environment())
    else:
        result = record("trace", program, "is_refused_space", 1000)
    assert_loss_is_exact(result, "No space left on device")


def test_calls_from_signal_handlers_are_recorded_or_counted():
    made = record("trace", compile_program("opencl_shortages.c"), "is_interrupted", 300).stdout
    figures = summary("trace")
    assert sum(each["calls"] for each in figures["processes"]) + figures["lost_calls"] == int(made)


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


def cost_of_marks(program, count):
    cost = system_calls(f"trace-{count}", program, "marks", count)
    assert summary(f"trace-{count}")["processes"][0]["calls"] == count + 6
    return cost


def test_a_call_makes_no_system_call(program):
    """What is left is a handful for each chunk."""
    assert cost_of_marks(program, 500_000) - cost_of_marks(program, 1) < 500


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


def test_thread_sanitizer_finds_no_race_in_the_recorder():
    for path in (XPUTRACE, RECORDER.with_name("libxputrace-gate.so")):
        shutil.copy(path, ".")
    shutil.copy(BUILD / "tests" / "unit" / "librecorder-watched.so", RECORDER.name)
    program = compile_program("opencl_crowd.c", "-g", "-fsanitize=thread")
    env = pocl_environment(TSAN_OPTIONS="ignore_noninstrumented_modules=1")
    # Older sanitizers cannot start among addresses that are as random as newer kernels make them.
    fixed = ("setarch", "-R") if run("setarch", "-R", "true", status=None).returncode == 0 else ()
    command = ("./xputrace", "record", "-o", "trace", "--stacks=all", "--", program, "crowd", 200)
    assert run(*fixed, *command, env=env).stderr == ""
    assert sum(call["name"] == "clWaitForEvents" for call in calls("trace")) == 18 * 25


@pytest.mark.parametrize(
    ("scenario", "count"),
    [
        ("marks", 1_000_000),
        ("new_stacks", 70_000),
        ("new_strings", 70_000),
        ("new_objects", 10_000),
        ("new_threads", 3000),
    ],
)
def test_the_added_memory_is_small_and_stays_flat(scenario, count):
    command = (compile_program("opencl_endurance.c"), scenario, count)
    alone = run(*command, env=pocl_environment())
    traced = record("trace", *command, options=["--stacks=commands"])
    shutil.rmtree("trace")
    added = [
        int(a) - int(b) for a, b in zip(traced.stdout.split(), alone.stdout.split(), strict=True)
    ]
    private, mappings, peak = added[0::3], added[1::3], added[2::3]
    assert private[0] < 1024 and private[2] - private[1] < 512
    assert mappings[2] - mappings[1] < 16
    # Within one run, since how much of the libraries is resident differs from run to run. The table
    # of strings and stacks has up to 3 MiB.
    assert peak[2] - peak[0] < (9 if scenario in ("new_stacks", "new_strings") else 6) * 1024


def test_address_sanitizer_does_not_blame_the_program_for_the_recorders_reads():
    program = compile_program("opencl_processes.c", "-g", "-fsanitize=address")
    env = pocl_environment(ASAN_OPTIONS="detect_leaks=0")
    record("trace", program, "oversized_argument", env=env)
    (call,) = (call for call in calls("trace") if call["name"] == "clSetKernelArg")
    assert call["args"]["arg_value"].startswith("01000000")
