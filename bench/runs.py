"""Times and weighs whole runs of a command."""

import os
import random
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bench.estimates import Turn

SLICE_SECONDS = 0.05


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def shuffled(commands: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """In a new order each time, so that none always follows the same other."""
    return random.sample(list(commands.items()), len(commands))


def with_variables(variables: dict[str, str], command: list[str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in variables.items()), *command]


def start(command: list[str], folder: Path, output: int) -> subprocess.Popen[bytes]:
    with open(folder / "errors", "w") as errors:
        return subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )


@contextmanager
def running(
    command: list[str], folder: Path, output: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    """The block's end awaits the command, and ends the benchmark if that has failed."""
    with start(command, folder, output) as process:
        try:
            yield process
            process.wait()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        errors = (folder / "errors").read_text(errors="replace")[-2000:]
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}:\n{errors}")


def run(command: list[str], folder: Path) -> float:
    """Returns its nanoseconds."""
    begin = time.perf_counter_ns()
    with running(command, folder):
        pass
    return time.perf_counter_ns() - begin


def output_of(command: list[str], folder: Path) -> Iterator[bytes]:
    with running(command, folder, subprocess.PIPE) as process:
        while process.stdout and (block := os.read(process.stdout.fileno(), 1 << 20)):
            yield block


def weighed(command: list[str]) -> list[str]:
    """GNU time, because a child of this process would count Python's own memory in its peak."""
    return ["/usr/bin/time", "--format=%M", "--output=peak", *command]


def peak_mib(folder: Path) -> float:
    """Of the weighed command that last ran there."""
    return int((folder / "peak").read_text()) / 1024


def run_slice(process: subprocess.Popen[bytes]) -> int:
    """Lets its group run for a moment, and returns the nanoseconds of that."""
    ending = os.pidfd_open(process.pid)
    begin = time.perf_counter_ns()
    os.killpg(process.pid, signal.SIGCONT)
    select.select([ending], [], [], SLICE_SECONDS)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGSTOP)
    elapsed = time.perf_counter_ns() - begin
    os.close(ending)
    return elapsed


def run_in_slices(commands: dict[str, list[str]], folder: Path) -> Turn:
    """The machine's speed changes by more within seconds than a tool costs. So the commands run
    side by side, one at a time, each in a folder of its name."""
    elapsed = dict.fromkeys(commands, 0.0)
    with ExitStack() as stack:
        processes = {}
        for name, command in shuffled(commands):
            (folder / name).mkdir()
            processes[name] = stack.enter_context(running(command, folder / name))
            elapsed[name] += run_slice(processes[name])
        while left := [name for name, process in processes.items() if process.returncode is None]:
            name = min(left, key=lambda name: elapsed[name])
            elapsed[name] += run_slice(processes[name])
    return elapsed
