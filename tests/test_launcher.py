"""A program behaves under xputrace as it does alone, and statuses are those of the contract."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    XPUTRACE,
    compile_program,
    pocl_environment,
    run,
    shell_status,
    started,
    xputrace,
)

COMMANDS = ["run", "record", "log", "summary", "check"]


@pytest.fixture(scope="module")
def program():
    return compile_program("opencl_processes.c")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_program_s_failure_is_the_status(command):
    xputrace(command, "--", "sh", "-c", "exit 7", status=7)


@pytest.mark.parametrize("command", COMMANDS)
def test_streams_are_the_program_s_own(command):
    result = xputrace(command, "--", "sh", "-c", "cat; echo error >&2", input="input\n")
    assert result.stdout == "input\n"
    assert result.stderr.startswith("error\n")


def test_a_program_needs_no_command_and_keeps_its_options():
    assert xputrace("printf", "%s,", "--help", "-o", "", "a b").stdout == "--help,-o,,a b,"


def test_a_program_s_death_by_signal_is_the_status():
    result = xputrace("record", "--", "sh", "-c", "kill -USR1 $$", status=None)
    assert shell_status(result) == 128 + signal.SIGUSR1


@pytest.mark.parametrize(("name", "status"), [("no-such-program", 127), ("./not-executable", 126)])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_program_that_cannot_start(command, name, status):
    Path("not-executable").touch()
    (line,) = xputrace(command, "--", name, status=status).stderr.splitlines()
    assert name in line


@pytest.mark.parametrize("name", ["TERM", "HUP", "USR1"])
def test_a_signal_to_xputrace_reaches_the_program(name):
    script = f"trap 'exit 9' {name}; echo ready; while :; do sleep 0.05; done"
    with started(XPUTRACE, "record", "--", "sh", "-c", script) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        launcher.send_signal(signal.Signals[f"SIG{name}"])
        assert launcher.wait(60) == 9


def test_an_interrupt_ends_the_program_and_the_view_is_still_printed(program):
    command = (XPUTRACE, "summary", "--", program, "endless", 10)
    with started(*command, env=pocl_environment()) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        os.killpg(launcher.pid, signal.SIGINT)
        assert "clGetPlatformInfo" in launcher.communicate(timeout=60)[1]
    assert shell_status(launcher) == 128 + signal.SIGINT


@pytest.mark.parametrize("command", ["record", "log"])
def test_the_program_inherits_signal_settings_and_descriptors_unchanged(command):
    def change_signals():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for show in (["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        alone = run(*show, preexec_fn=change_signals)
        assert xputrace(command, "--", *show, preexec_fn=change_signals).stdout == alone.stdout


def test_an_inherited_ignored_sigchld_does_not_hide_the_status():
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    xputrace("record", "--", "sh", "-c", "exit 7", status=7, preexec_fn=ignore)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_program_without_gpu_calls_gets_one_line(command):
    result = xputrace(command, "--", "true")
    (line,) = result.stderr.splitlines()
    assert "no GPU call" in line
    assert result.stdout == ""


def test_require_calls_fails_a_program_without_any(program):
    assert xputrace("check", "--require-calls", "--", "true", status=None).returncode != 0
    xputrace("check", "--require-calls", "--", program, "marks", env=pocl_environment())


def test_a_static_program_is_told_why_no_hook_attached(tmp_path):
    (tmp_path / "static.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "-static", "static.c", "-o", "static")
    (line,) = xputrace("record", "--", "./static").stderr.splitlines()
    assert "static" in line.replace("./static", "")


def test_a_live_log_shows_a_call_that_has_not_returned(program):
    command = (XPUTRACE, "log", "--", program, "waits")
    with started(*command, env=pocl_environment(), stdin=subprocess.PIPE) as launcher:
        waiting = next(line for line in launcher.stderr if "clWaitForEvents" in line)
        assert "clWaitForEvents(event_list=[event#1]) <unfinished ...>" in waiting
        launcher.stdin.close()
        rest = launcher.stderr.read()
        assert launcher.wait() == 0
    assert "<... clWaitForEvents resumed>() = CL_SUCCESS" in rest
    assert "clReleaseContext(context#1)" in rest.splitlines()[-1]


def test_a_live_log_has_every_call_of_every_thread_once(program):
    command = ("log", "--keep", "kept", "-o", "live", "--", program, "threads", 100)
    xputrace(*command, env=pocl_environment())

    def entries(log):
        return [line.split("(")[0].split("  ", 1)[1] for line in log if "resumed>" not in line]

    later = entries(xputrace("log", "kept").stdout.splitlines())
    assert len(later) == 200 * 100 + 6
    assert sorted(entries(Path("live").read_text().splitlines())) == sorted(later)
