"""Where recordings and views are written, and what is refused as a recording."""

import os
import re
import socket
import subprocess
from pathlib import Path

import pytest
from support import (
    XPUTRACE,
    compile_program,
    pocl_environment,
    record,
    started,
    summary,
    xputrace,
)

VIEWS = [["log"], ["summary"], ["check"], ["export", "--format", "jsonl"]]


@pytest.fixture(scope="module")
def program():
    return compile_program("opencl_processes.c")


def marks_in(recording):
    """How many marks each of its processes made. Six calls set up and clean up."""
    return [process["calls"] - 6 for process in summary(recording)["processes"]]


def test_record_prints_nothing_and_writes_the_default_folder(program):
    result = xputrace("record", "--", program, "marks", 1, env=pocl_environment())
    assert (result.stdout, result.stderr) == ("", "")
    assert marks_in("xputrace.data") == [1]


def test_an_empty_folder_is_taken(program):
    os.mkdir("trace")
    record("trace", program, "marks", 1)
    assert marks_in("trace") == [1]


def test_a_finished_recording_is_renamed(program):
    for count in (1, 2, 3):
        record("trace", program, "marks", count)
    assert (marks_in("trace"), marks_in("trace.old")) == ([3], [2])


def test_a_live_recording_is_refused(program):
    command = (XPUTRACE, "record", "-o", "trace", "--", "sh", "-c", "echo ready; cat")
    with started(*command, stdin=subprocess.PIPE) as first:
        assert first.stdout.readline() == "ready\n"
        assert "trace" in record("trace", program, "marks", status=125).stderr
    assert os.listdir() == ["trace"]


@pytest.mark.parametrize("precious", ["trace", "trace/notes", "trace.old", "trace.old/notes"])
def test_what_is_no_recording_is_never_deleted(program, precious):
    if precious.startswith("trace.old"):
        record("trace", program, "marks")
    Path(precious).parent.mkdir(exist_ok=True)
    Path(precious).write_text("precious")
    record("trace", program, "marks", status=125)
    assert Path(precious).read_text() == "precious"


def test_a_file_that_the_user_put_in_a_recording_is_never_deleted(program):
    record("trace", program, "marks")
    Path("trace/notes").write_text("precious")
    for _ in range(2):
        record("trace", program, "marks", status=None)
    assert [path.read_text() for path in Path().glob("*/notes")] == ["precious"]


@pytest.mark.parametrize(
    ("options", "variables"),
    [(["--job", "one"], {}), ([], {"SLURM_JOB_ID": 5, "SLURM_STEP_ID": 0})],
)
def test_launchers_of_one_job_share_a_recording(program, options, variables):
    for count in (1, 2):
        record("trace", program, "marks", count, options=options, env=pocl_environment(**variables))
    assert marks_in("trace") == [1, 2]
    record("trace", program, "marks", 3, options=["--job", "two"])
    assert (marks_in("trace"), marks_in("trace.old")) == ([3], [1, 2])


def test_output_paths_are_expanded(program):
    env = pocl_environment(OMPI_COMM_WORLD_RANK=3, WHO="me")
    record("%h+%r+%q{WHO}+%p", program, "marks", env=env)
    (name,) = os.listdir()
    assert re.fullmatch(rf"{re.escape(socket.gethostname())}\+3\+me\+\d+", name)
    xputrace("log", "-o", "log.%q{WHO}", name, env=env)
    assert "clCreateContext" in Path("log.me").read_text()


def test_a_view_of_a_program_goes_to_standard_error_and_leaves_nothing(program, tmp_path):
    result = xputrace("summary", "--", program, "marks", env=pocl_environment(TMPDIR=tmp_path))
    assert result.stdout == ""
    assert "clCreateContext" in result.stderr
    assert os.listdir() == []


def test_a_view_of_a_program_needs_a_file_for_other_formats(program):
    assert "-o" in xputrace("summary", "--format", "json", "--", program, status=125).stderr
    options = ("--format", "json", "-o", "out", "--keep", "kept")
    xputrace("summary", *options, "--", program, "marks", 4, env=pocl_environment())
    assert Path("out").read_text() == xputrace("summary", "--format", "json", "kept").stdout


def test_run_prints_one_screen_and_the_path_of_its_recording():
    result = xputrace(compile_program("opencl_known_work.c"), env=pocl_environment())
    assert len(result.stderr.splitlines()) <= 40
    assert "first" in result.stderr
    (path,) = set(re.findall(r"xputrace log (\S+)", result.stderr))
    assert summary(path)["complete"]


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view[0])
@pytest.mark.parametrize("path", ["absent", "file", "folder"])
def test_a_path_that_is_no_recording(view, path):
    Path("file").write_text("text")
    os.mkdir("folder")
    result = xputrace(*view, path, status=125)
    (line,) = result.stderr.splitlines()
    assert path in line
    assert result.stdout == ""


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view[0])
def test_a_newer_format_is_refused(program, view):
    record("trace", program, "marks")
    title = Path("trace/format")
    title.write_text(re.sub(r"\d+", "99", title.read_text(), count=1))
    assert "newer" in xputrace(*view, "trace", status=125).stderr


def test_a_moved_recording_reads_the_same(program):
    record("trace", program, "marks", 3)
    before = xputrace("log", "trace").stdout
    os.rename("trace", "moved")
    assert xputrace("log", "moved").stdout == before


def test_a_failed_write_of_a_view_is_an_error(program):
    record("trace", program, "marks")
    assert "No space" in xputrace("log", "-o", "/dev/full", "trace", status=125).stderr
