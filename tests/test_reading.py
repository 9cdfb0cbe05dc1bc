"""The reader's shortcuts give what reading one record at a time from plain segments gives."""

import json
import os
import re
import shutil
import struct
import sys
from collections import defaultdict

import pytest
from checking import check_json, faults
from support import BUILD, ROOT, XPUTRACE, compile_program, record, run, xputrace

from bench.ranks import CONTROL_PID, patch

CALLS = 400_000
ONE_CORE = ("taskset", "-c", min(os.sched_getaffinity(0)))


@pytest.fixture(scope="module", params=[("marks", CALLS), ("threads", CALLS // 200)])
def twins(request, tmp_path_factory):
    """One recording of several whole segments, plain and packed."""
    plain = tmp_path_factory.mktemp("twins") / "plain"
    record(plain, compile_program("opencl_processes.c"), *request.param, options=["--no-compress"])
    packed = shutil.copytree(plain, plain.with_name("packed"))
    for segment in packed.glob("*.process/*.segment"):
        with segment.open("rb") as source, segment.with_suffix(".packed").open("wb") as sink:
            run(BUILD / "tests/unit/segment_packer", stdin=source, stdout=sink)
        segment.unlink()
    return plain, packed


def summary(*arguments, command=()):
    return json.loads(run(*command, XPUTRACE, "summary", "--format", "json", *arguments).stdout)


def test_packed_segments_read_the_same_on_any_number_of_cores(twins):
    plain, packed = twins
    assert summary(plain)["processes"][0]["calls"] >= CALLS
    assert summary(plain) == summary(packed) == summary(packed, command=ONE_CORE)
    assert xputrace("log", plain).stdout == xputrace("log", packed).stdout


def test_calls_in_batches_count_as_they_do_one_by_one(twins):
    # A choice of APIs makes the summary look at each call.
    assert summary(twins[1])["calls"] == summary("--api", "opencl", twins[1])["calls"]


def test_a_damaged_block_loses_only_the_rest_of_its_chunk(twins, tmp_path):
    copy = shutil.copytree(twins[1], tmp_path / "copy")
    victim = max(copy.glob("*.process/*.packed"), key=lambda path: path.stat().st_size)
    data = bytearray(victim.read_bytes())
    # One bit may make a match start elsewhere in a run of zeros, which is no damage.
    data[len(data) // 2 : len(data) // 2 + 256] = b"\xff" * 256
    victim.write_bytes(data)
    process = xputrace("summary", "--format", "json", copy)
    assert "the recording is damaged" in process.stderr
    assert CALLS * 3 // 4 < json.loads(process.stdout)["processes"][0]["calls"] < CALLS


def test_check_passes_over_no_question_that_matters():
    record("trace", compile_program("opencl_questions.c"))
    report, _ = check_json("trace", status=1)
    assert [(fault["rule"], fault["count"]) for fault in faults(report)] == [("use-after-free", 3)]
    assert report["findings"] == check_json("--api", "opencl", "trace", status=1)[0]["findings"]


def record_mixed_calls(recording, count):
    record(recording, compile_program(ROOT / "bench" / "opencl_calls.c"), "mixed", 1, count)


def peak_kib(*arguments):
    """From a small parent, since a child's peak starts at its parent's."""
    weigh = "import os, sys; os.posix_spawn(sys.argv[1], sys.argv[1:], {}); "
    weigh += "print(os.wait3(0)[2].ru_maxrss)"
    command = (sys.executable, "-S", "-c", weigh, XPUTRACE, *arguments)
    return int(run(*ONE_CORE, *command).stdout.split()[-1])


def test_the_summary_takes_no_more_memory_for_a_longer_run():
    record_mixed_calls("short", 100_000)
    record_mixed_calls("long", 500_000)
    assert peak_kib("summary", "long") < 1.25 * peak_kib("summary", "short")


def lines_by_process(recording):
    lines = defaultdict(list)
    for line in xputrace("log", recording).stdout.splitlines():
        time, pid, rest = re.match(r"(\S+) +(\[pid \d+\] )?(?:\[tid \d+\] )?(.*)", line).groups()
        lines[pid].append((time, rest))
    return lines


def test_each_of_a_crowd_of_processes_reads_as_it_does_alone(tmp_path):
    record_mixed_calls("trace", 1000)
    (alone,) = lines_by_process("trace").values()
    (process,) = (tmp_path / "trace").glob("*.process")
    assert list(process.glob("*.packed"))
    for pid in range(1, 300):
        copy = shutil.copytree(process, process.with_name(f"copy.{pid}.process"))
        patch(copy / "control", CONTROL_PID, struct.pack("=i", pid))
    crowd = lines_by_process("trace")
    assert len(crowd) == 300
    assert all(lines == alone for lines in crowd.values())
