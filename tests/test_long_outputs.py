"""Views of runs so long that they use a second thread, or a temporary file."""

import json
import os
import signal
import sqlite3
from pathlib import Path

import pytest
from exporting import TIMELINE, export, recorded
from support import (
    TIMEOUT,
    XPUTRACE,
    compile_program,
    environment,
    pocl_environment,
    record,
    run,
    started,
    summary,
    tool,
    xputrace,
)

ROUNDS = 5000


@pytest.mark.parametrize("format", ["perfetto", "sqlite"])
def test_one_core_writes_the_same_bytes_as_several(format):
    recording = recorded("long_run", ROUNDS=ROUNDS)
    one_core = [tool("taskset"), "--cpu-list", min(os.sched_getaffinity(0))]
    run(*one_core, XPUTRACE, "export", "--format", format, "-o", "alone", recording)
    written = Path(export(format, recording)).read_bytes()
    assert len(written) > 1 << 20
    assert written == Path("alone").read_bytes()


def test_the_database_has_every_call():
    recording = recorded("long_run", ROUNDS=ROUNDS)
    database = sqlite3.connect(export("sqlite", recording))
    counts = dict(database.execute("select name, count(*) from calls group by name"))
    assert counts == {row["name"]: row["count"] for row in summary(recording)["calls"]}


@pytest.mark.parametrize("format", ["perfetto", "sqlite"])
def test_a_full_disk_is_an_error(format):
    recording = recorded("long_run", ROUNDS=ROUNDS)
    process = xputrace("export", "--format", format, "-o", "/dev/full", recording, status=125)
    assert "No space left on device" in process.stderr


def test_a_closed_pipe_ends_the_export():
    recording = recorded("long_run", ROUNDS=ROUNDS)
    with started(XPUTRACE, "export", "--format", "perfetto", recording) as process:
        process.stdout.close()
        assert process.wait(TIMEOUT) == -signal.SIGPIPE


def test_a_database_passes_through_a_relative_temporary_folder():
    recording = recorded("long_run", ROUNDS=ROUNDS)
    os.mkdir("file:odd")
    with open("piped", "wb") as piped:
        env = environment(TMPDIR="file:odd")
        xputrace("export", "--format", "sqlite", recording, stdout=piped, env=env)
    assert Path("piped").read_bytes() == Path(export("sqlite", recording)).read_bytes()
    assert os.listdir("file:odd") == []


def test_diff_finds_a_late_parting():
    old, new = (recorded("long_run", ROUNDS=rounds) for rounds in (ROUNDS, 2 * ROUNDS))
    options = ["diff", "--format", "json", "--function", "clSetKernelArg,clEnqueueFillBuffer"]
    parting = json.loads(xputrace(*options, old, new).stdout)["parting"]
    # The fill comes after seven in eleven rounds, and one argument is set before the first.
    assert parting["equal_calls"] == ROUNDS * 7 // 11 + 2
    assert (parting["old"]["name"], parting["new"]["name"]) == (
        "clEnqueueFillBuffer",
        "clSetKernelArg",
    )
    assert json.loads(xputrace("diff", "--format", "json", old, old).stdout)["parting"] is None

    process = xputrace("diff", old, new, status=125, env=environment(TMPDIR="/absent"))
    assert "cannot make a temporary file like /absent/" in process.stderr


def test_the_log_shows_where_calls_were_dropped():
    options, env = ["--max-size=8M", "--no-compress"], pocl_environment(ROUNDS=16 * ROUNDS)
    record("trace", compile_program(TIMELINE), "long_run", options=options, env=env)
    pid = summary("trace")["processes"][0]["pid"]
    lines = xputrace("log", "trace").stdout.splitlines()
    assert lines.count(f"+++ calls of process {pid} are missing here +++") == 1
