"""Under a real shell on a terminal, keys and signals do to a traced program what they do alone."""

import fcntl
import os
import re
import select
import signal
import sys
import termios
from pathlib import Path

import pytest
from support import (
    TIMEOUT,
    XPUTRACE,
    calls,
    compile_program,
    pocl_environment,
    run,
    shell_status,
    started,
    tool,
    wait_until,
)

CONTROL_C, CONTROL_Z = "\x03", "\x1a"
TRACERS = {"alone": "", "record": f"{XPUTRACE} record --", "log": f"{XPUTRACE} log --"}
READER = "sh -c 'echo pid=$$; read line; echo got=$line; exit 7'"


class Terminal:
    def __init__(self, file):
        self.file, self.unread = file, ""

    def type(self, text):
        os.write(self.file, text.encode())

    def expect(self, pattern):
        while not (found := re.search(pattern, self.unread)):
            assert select.select([self.file], [], [], TIMEOUT)[0], self.unread
            self.unread += os.read(self.file, 65536).decode(errors="replace")
        self.unread = self.unread[found.end() :]
        return found

    def start(self, command):
        self.type(command + "\n")
        return int(self.expect(r"pid=(\d+)\r")[1])

    def status(self):
        self.expect(r"status=(?=\d)")
        return int(self.expect(r"^(\d+)>")[1])

    def finish_reader(self, pid):
        self.type("fg\n")
        wait_until(lambda: state(pid) == "S")
        self.type("text\n")
        self.expect("got=text")
        assert self.status() == 7


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


@pytest.fixture
def terminal():
    outer, inner = os.openpty()
    with started(
        *(tool("bash"), "--norc", "--noediting", "-i", "-b"),
        env=pocl_environment(PS1="status=$?>", HISTFILE="", LC_ALL="C"),
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        **dict.fromkeys(["stdin", "stdout", "stderr"], inner),
    ) as shell:
        os.close(inner)
        terminal = Terminal(outer)
        terminal.status()
        yield terminal
        # A shell that loses its terminal ends its jobs.
        os.close(outer)
        shell.wait(TIMEOUT)


@pytest.fixture(params=TRACERS)
def tracer(request):
    return TRACERS[request.param]


def test_control_z_and_fg(terminal, tracer):
    pid = terminal.start(f"{tracer} {READER}")
    terminal.type(CONTROL_Z)
    assert terminal.status() == 128 + signal.SIGTSTP
    assert state(pid) == "T"
    terminal.finish_reader(pid)


def test_a_program_that_ignores_control_z_keeps_the_terminal(terminal, tracer):
    terminal.start(f"""{tracer} sh -c 'trap "" TSTP; echo pid=$$; read line; exit 7'""")
    terminal.type(CONTROL_Z)
    terminal.expect(r"\^Z")
    terminal.type("text\n")
    assert terminal.status() == 7


def test_a_stop_of_the_program_alone_returns_to_the_shell(terminal, tracer):
    pid = terminal.start(f"{tracer} {READER}")
    os.kill(pid, signal.SIGSTOP)
    assert terminal.status() == 128 + signal.SIGSTOP
    terminal.finish_reader(pid)


def test_a_read_in_the_background_stops_the_job(terminal, tracer):
    pid = terminal.start(f"{tracer} {READER} &")
    terminal.expect("Stopped")
    terminal.type("jobs -l\n")
    terminal.expect(r"Stopped \(tty input\)")
    terminal.finish_reader(pid)


@pytest.mark.parametrize("command", ["record -o", "summary --keep"])
def test_control_c_ends_the_shells_loop_and_loses_no_call(terminal, command):
    program = compile_program("opencl_processes.c")
    terminal.type(f"while :; do {XPUTRACE} {command} trace -- {program} endless 100; done\n")
    terminal.expect("ready")
    terminal.type(CONTROL_C)
    assert terminal.status() == 128 + signal.SIGINT
    finished = int.from_bytes(Path("progress").read_bytes(), sys.byteorder)
    marks = [call for call in calls("trace") if call["name"] == "clGetPlatformInfo"]
    assert len(marks) in (finished, finished + 1)


@pytest.mark.parametrize(
    ("whom", "number", "status"),
    [("program", signal.SIGCONT, 7), ("xputrace", signal.SIGCONT, 7), ("program", 9, 128 + 9)],
)
def test_a_stopped_pair_goes_on_by_a_signal_to_either(whom, number, status):
    script = "echo $$; kill -STOP $$; exit 7"
    with started(XPUTRACE, "record", "--", "sh", "-c", script) as launcher:
        pids = {"program": int(launcher.stdout.readline()), "xputrace": launcher.pid}
        wait_until(lambda: state(launcher.pid) == "T")
        os.kill(pids[whom], number)
        assert launcher.wait(TIMEOUT) == status
        with pytest.raises(ProcessLookupError):
            os.killpg(launcher.pid, 0)


@pytest.mark.parametrize("name", ["ABRT", "XCPU", "WINCH", "URG", "PWR", "PROF", "TSTP", "RTMIN"])
def test_a_signal_from_a_scheduler_reaches_the_program(name):
    script = f"trap 'exit 9' {name}; echo ready; while :; do sleep 0.01; done"
    with started(XPUTRACE, "record", "--", "bash", "-c", script) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        launcher.send_signal(signal.Signals[f"SIG{name}"])
        assert launcher.wait(TIMEOUT) == 9


def test_an_alarm_that_was_set_before_the_start_ends_the_program():
    def set_alarm():
        signal.setitimer(signal.ITIMER_REAL, 0.5)

    result = run(XPUTRACE, "record", "--", "sleep", 1000, preexec_fn=set_alarm, status=None)
    assert shell_status(result) == 128 + signal.SIGALRM
