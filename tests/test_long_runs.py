"""Segments are packed, dropped and moved while a program runs, and no call is lost by it."""

import os
import random
import re
import signal
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    TIMEOUT,
    XPUTRACE,
    compile_program,
    environment,
    pocl_environment,
    record,
    run,
    started,
    summary,
    wait_until,
    xputrace,
)

MIB = 1 << 20
# Marks that fill several segments. Six more calls set up and clean up.
MANY = 400_000
BUFFERED = ["--buffer-dir", "node"]
EITHER_WAY = pytest.mark.parametrize("options", [[], BUFFERED], ids=["in place", "buffered"])


@pytest.fixture(scope="module")
def program():
    return compile_program("opencl_processes.c")


def files(folder, suffix):
    return sorted(Path(folder).glob(f"**/*{suffix}"))


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


def calls_in(recording):
    return sum(process["calls"] for process in summary(recording)["processes"])


def marks_in(recording):
    return sum(r["count"] for r in summary(recording)["calls"] if r["name"] == "clGetPlatformInfo")


def dropped_from(recording):
    note = xputrace("summary", recording).stderr
    return int(
        re.search(r"start of the run was dropped.*: ([\d,]+) calls", note)[1].replace(",", "")
    )


@contextmanager
def running(*command, options=()):
    """The launcher of a command that has said "ready"."""
    words = (XPUTRACE, "record", "-o", "trace", *options, "--", *command)
    with started(*words, env=pocl_environment(), stdin=subprocess.PIPE) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        yield launcher


def kill_all(launcher):
    os.killpg(launcher.pid, signal.SIGKILL)
    launcher.communicate(timeout=TIMEOUT)


def marks_made():
    return struct.unpack("N", Path("progress").read_bytes())[0]


@EITHER_WAY
def test_a_kept_recording_is_packed(program, options):
    record("trace", program, "marks", MANY, options=options)
    assert len(files("trace", ".packed")) > 3
    assert files("trace", ".schema") == []
    assert files(".", ".segment") + files(".", ".draft") + files(".", ".spare") == []
    assert (calls_in("trace"), summary("trace")["complete"]) == (MANY + 6, True)
    assert size_of("trace") <= 8 * MANY


@EITHER_WAY
def test_no_compress_leaves_segments_plain(program, options):
    record("trace", program, "marks", MANY, options=[*options, "--no-compress"])
    assert files("trace", ".packed") == []
    assert calls_in("trace") == MANY + 6


def test_a_file_of_the_user_s_is_not_packed():
    record("trace", "sh", "-c", "seq 9999 >trace/my.schema")
    assert Path("trace/my.schema").read_text().endswith("9999\n")


def test_a_view_packs_what_it_keeps(program):
    xputrace("summary", "--keep", "kept", "--", program, "marks", 5, env=pocl_environment())
    assert (files("kept", ".segment"), calls_in("kept")) == ([], 11)


def test_segments_are_packed_while_the_program_runs_and_a_follower_misses_nothing(program):
    with running(program, "endless", MANY) as launcher:
        command = (XPUTRACE, "log", "--follow", "-o", "log", "trace")
        with started(*command) as follower:
            wait_until(lambda: len(files("trace", ".segment")) == 1)
            launcher.terminate()
            assert follower.communicate(timeout=TIMEOUT)[1] == ""
    assert Path("log").read_text().count("  clGetPlatformInfo(") == marks_in("trace")
    assert marks_in("trace") - marks_made() in (0, 1)


def test_a_kill_of_both_while_packing_loses_no_call(program):
    chance = random.Random(1)
    for _ in range(4):
        with running(program, "endless", chance.randrange(MANY // 2, MANY)) as launcher:
            time.sleep(chance.random() / 50)
            kill_all(launcher)
        assert "damaged" not in xputrace("summary", "trace").stderr
        assert marks_in("trace") - marks_made() in (0, 1)


def test_a_daemon_keeps_the_segment_that_it_writes_to(program):
    script = f"mkfifo out; {program} endless {MANY} >out 2>&1 & read word <out; echo $word"
    with running("sh", "-c", script) as launcher:
        assert launcher.wait(TIMEOUT) == 0
        assert len(files("trace", ".segment")) >= 1
        made = marks_made()
        wait_until(lambda: marks_made() > made + 100)
        kill_all(launcher)
    assert marks_in("trace") >= made + 100


def test_a_segment_that_cannot_be_packed_stays_plain(program):
    with running(program, "endless", 9) as launcher:
        (process,) = files("trace", ".process")
        (process / "000001.packed.draft").mkdir()
        launcher.terminate()
        launcher.wait(TIMEOUT)
    assert files("trace", ".segment") == [process / "000001.segment"]
    assert marks_in("trace") - marks_made() in (0, 1)


@pytest.mark.parametrize("name", ["table.packed", ".schema.packed"])
def test_a_damaged_packed_table_or_schema_is_told(name):
    record("trace", "/usr/bin/python3", PROGRAMS / "pyopencl_sum.py")
    assert summary("trace")["complete"]
    (path,) = files("trace", name)
    os.truncate(path, path.stat().st_size - 9)
    assert "damaged" in xputrace("check", "trace", status=125).stderr


@EITHER_WAY
def test_max_size_keeps_the_newest_calls_and_counts_the_rest(program, options):
    record("trace", program, "marks", 5 * MANY, options=[*options, "--max-size", "1M"])
    assert size_of("trace") <= 1.25 * MIB
    assert calls_in("trace") + dropped_from("trace") == 5 * MANY + 6
    log = xputrace("log", "trace").stdout
    numbers = [int(number) for number in re.findall(r"param_value_size=(\d+)", log)]
    assert numbers == list(range(numbers[0], 5 * MANY))
    assert "clReleaseContext" in log
    assert (summary("trace")["complete"], summary("trace")["lost_calls"]) == (False, 0)
    assert "error" not in xputrace("check", "trace").stdout.replace("0 errors", "")


def test_max_size_holds_while_the_program_runs_and_after_a_kill(program):
    with running(
        program, "endless", 5 * MANY, options=["--max-size=8M", "--no-compress"]
    ) as launcher:
        wait_until(lambda: len(files("trace", ".segment")) <= 3)
        kill_all(launcher)
    assert "damaged" not in xputrace("summary", "trace").stderr
    assert marks_in("trace") > 0
    assert calls_in("trace") + dropped_from("trace") >= marks_made()


def test_max_size_with_threads_that_come_and_go_beside_a_quiet_one(program):
    record("trace", program, "threads", 10_000, options=["--max-size=1M"])
    assert size_of("trace") <= 2 * MIB
    assert marks_in("trace") > 10_000
    assert calls_in("trace") + dropped_from("trace") == 200 * 10_000 + 6
    assert "warning" not in xputrace("check", "trace").stderr


def test_max_size_drops_old_processes_whole(program):
    script = f"for i in 1 2 3 4 5 6; do {program} marks 60000; done"
    record("trace", "sh", "-c", script, options=["--max-size=8M", "--no-compress"])
    assert 1 <= len(files("trace", ".process")) < 6
    assert calls_in("trace") + dropped_from("trace") == 6 * 60_006


def test_processes_that_are_dropped_while_a_view_reads_them_are_no_damage(program):
    script = f"echo ready; while :; do {program} marks {MANY}; done"
    with running("sh", "-c", script, options=["--max-size", "1M"]) as launcher:
        wait_until(lambda: "dropped" in xputrace("summary", "trace").stderr)
        for _ in range(6):
            assert "damaged" not in xputrace("log", "-o", "/dev/null", "trace").stderr
        kill_all(launcher)


def test_a_daemon_gets_a_warning_that_it_has_no_size_limit(program):
    script = f"mkfifo out; {program} endless 9 >out 2>&1 & read word <out; echo $word"
    with running("sh", "-c", script, options=["--max-size", "1M"]) as launcher:
        assert launcher.wait(TIMEOUT) == 0
        assert "--max-size no longer limits" in xputrace("summary", "trace").stderr
        kill_all(launcher)


def test_max_size_that_is_not_reached_changes_nothing(program):
    record("trace", program, "marks", 5, options=["--max-size=1M"])
    assert (summary("trace")["complete"], xputrace("log", "trace").stderr) == (True, "")


@pytest.mark.parametrize("options", [["--max-size=900K"], ["--max-size=4M", "--no-compress"]])
def test_a_size_that_is_too_small_is_refused(options):
    assert "at least" in record("trace", "true", options=options, status=125).stderr
    assert os.listdir() == []


def test_a_buffer_is_left_empty_and_has_all_processes_moved(program):
    script = f"{program} forks 3; {program} execs 2; {program} killed 1; true"
    record("trace", "sh", "-c", script, options=BUFFERED)
    record("in_place", "sh", "-c", script)
    assert os.listdir("node") == []
    moved, in_place = ([p["calls"] for p in summary(r)["processes"]] for r in ("trace", "in_place"))
    assert (len(moved), moved) == (5, in_place)
    assert "still running" not in xputrace("summary", "trace").stdout


def test_a_buffered_run_is_seen_as_running_and_what_a_kill_leaves_can_be_added(program):
    with running(program, "endless", MANY, options=BUFFERED) as launcher:
        wait_until(lambda: files("trace", ".packed") and files("trace", "control"))
        seen = xputrace("summary", "trace")
        assert ("still running" in seen.stdout, seen.stderr) == (True, "")
        assert "still being recorded" in record("trace", "true", status=125).stderr
        kill_all(launcher)
    warning = xputrace("check", "trace", status=125).stderr
    run("sh", "-c", re.search(r"`(cp .*)`", warning)[1])
    assert "warning" not in xputrace("summary", "trace").stderr
    assert marks_in("trace") - marks_made() in (0, 1)


def test_a_buffer_that_cannot_be_made_costs_no_recording(program):
    record("trace", program, "marks", 1)
    result = record("trace", "true", options=["--buffer-dir", "no/such"], status=125)
    assert "no/such" in result.stderr
    assert os.listdir() == ["trace"]


def test_many_ranks_replace_one_recording_at_once():
    def rank(job, number):
        env = environment(SLURM_JOB_ID=job, SLURM_STEP_ID=0, SLURM_PROCID=number)
        xputrace("record", "-o", "trace", "--", "true", env=env)

    for job in (1, 2, 3):
        with ThreadPoolExecutor(32) as pool:
            list(pool.map(rank, [job] * 32, range(32)))
    assert sorted(os.listdir()) == ["trace", "trace.old"]
    assert [len(files(name, ".launch")) for name in ("trace", "trace.old")] == [32, 32]


def test_what_a_kill_leaves_in_a_recording_is_not_taken_for_the_user_s(program):
    os.mkdir("trace")
    Path("trace/format").touch()
    record("trace", program, "marks", 1)
    (launch,), (process,) = files("trace", ".launch"), files("trace", ".process")
    leftovers = (".0.spare", ".draft", ".lines.draft", ".pause")
    for path in (*(f"{launch}{end}" for end in leftovers), process / "000002.packed.draft"):
        Path(path).write_text("part")
    Path("trace/host.1.1.launch").touch()
    for _ in range(2):
        record("trace", program, "marks", 1)


def test_the_claim_of_a_killed_launcher_is_no_obstacle():
    with started("true") as dead:
        dead.wait()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    space = os.stat("/proc/self/ns/pid").st_ino
    Path(".trace.xputrace-claim").write_text(f"{boot}{space}\n{dead.pid}\n")
    xputrace("record", "-o", "trace", "--", "true", timeout=50)
    assert os.listdir() == ["trace"]


def test_ranks_that_are_not_chosen_run_untraced(program):
    for rank in range(3):
        env = pocl_environment(SLURM_JOB_ID=1, SLURM_STEP_ID=0, SLURM_PROCID=rank)
        script = f"{program} marks {rank}; echo ${{XPUTRACE_LAUNCH:+traced}}; exit 3"
        result = record("trace", "sh", "-c", script, options=["--ranks=0,2"], env=env, status=3)
        assert (result.stdout, result.stderr) == ("\n" if rank == 1 else "traced\n", "")
    assert [process["calls"] for process in summary("trace")["processes"]] == [6, 8]
    assert "--ranks" in record("other", "true", options=["--ranks=0"], status=125).stderr
