"""The reader's shortcuts give what reading one record at a time from plain segments gives."""

import json
import os
import shutil

import pytest
from support import BUILD, XPUTRACE, compile_program, record, run, xputrace

CALLS = 400_000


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
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    assert summary(plain)["processes"][0]["calls"] >= CALLS
    assert summary(plain) == summary(packed) == summary(packed, command=one_core)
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
