"""Whatever goes wrong, the user's own files stay, and no gate passes unchecked."""

import os
import signal
from pathlib import Path

import pytest
from support import (
    XPUTRACE,
    compile_program,
    compile_sycl,
    record,
    run,
    started,
    summary,
    sycl_environment,
    xputrace,
)


@pytest.fixture(scope="module")
def marks():
    return compile_program("opencl_processes.c"), "marks", 1


@pytest.mark.parametrize("name", ["robot.launch", "findings.schema", "PROCESS/notes.txt"])
def test_a_file_put_into_a_recording_is_never_deleted(marks, name):
    record("trace", *marks)
    name = name.replace("PROCESS", next(Path("trace").glob("*.process")).name)
    Path("trace", name).write_text("mine")
    record("trace", *marks)
    assert name in record("trace", *marks, status=125).stderr
    assert Path("trace.old", name).read_text() == "mine"


def test_a_mistyped_program_costs_no_earlier_output():
    Path("out.txt").write_text("earlier")
    xputrace("check", "-o", "out.txt", "--", "./typo", status=127)
    assert Path("out.txt").read_text() == "earlier"


def test_the_working_folder_as_the_recording(marks):
    os.mkdir("work")
    for _ in range(2):
        record(".", *marks, cwd="work")
    assert [len(summary(name)["processes"]) for name in ("work", "work.old")] == [1, 1]


def test_somebody_elses_lock_on_the_folder_is_no_hang():
    run("flock", ".", XPUTRACE, "record", "--", "true")
    assert Path("xputrace.data/format").exists()


def test_an_interrupt_ends_xputrace_as_it_ended_the_program():
    assert (
        xputrace("record", "--", "sh", "-c", "kill -INT $$", status=None).returncode
        == -signal.SIGINT
    )


def test_output_that_the_program_closes_is_closed():
    command = (XPUTRACE, "record", "--", "sh", "-c", "exec >&-; exec sleep 600")
    with started(*command) as launcher:
        assert launcher.stdout.read() == ""
        assert launcher.poll() is None


def test_check_fails_where_another_tool_has_the_sycl_hook():
    program = compile_sycl("sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel")
    env = sycl_environment(XPTI_FRAMEWORK_DISPATCHER="libm.so.6")
    result = xputrace("check", "--", program, "usm", env=env, status=125)
    assert "XPTI_FRAMEWORK_DISPATCHER" in result.stderr


def test_a_name_that_is_kept_for_a_command_runs_no_program():
    assert "cannot open the recording job" in xputrace("pause", "job", status=125).stderr
