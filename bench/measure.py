"""Runs cases in interleaved rounds, so that a noisy minute harms them all alike."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from bench.programs import OUTPUT


@dataclass
class Case:
    """One row of the table. It has no command if its tool is not installed."""

    workload: str
    setup: str
    command: list[str] | None
    variables: dict[str, str] = field(default_factory=dict)
    # What the command's whole time is divided by. With 0, the program times its own loop.
    calls: int = 0
    keeps_output: bool = True
    session: Callable[[], AbstractContextManager[object]] = nullcontext
    nanoseconds: list[float] = field(default_factory=list)
    peak_kib: int = 0


def pin() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_once(case: Case, command: list[str], folder: Path) -> float:
    # GNU time, because a child of this process would count Python's own memory in its peak.
    timed = ["/usr/bin/time", "--format=%M", "--output=peak", *command]
    with open(folder / "output" if case.keeps_output else os.devnull, "w") as output:
        start = time.perf_counter_ns()
        result = subprocess.run(
            timed,
            cwd=folder,
            env=os.environ | case.variables,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=pin,
        )
        elapsed = time.perf_counter_ns() - start
    if result.returncode:
        sys.exit(f"{' '.join(command)} ended with status {result.returncode}:\n{result.stderr}")
    case.peak_kib = int((folder / "peak").read_text())
    if case.calls:
        return elapsed / case.calls
    return float(re.findall(r"nanoseconds per call: ([\d.]+)", result.stderr)[0])


def measure(cases: list[Case], rounds: int) -> None:
    """Fills in each case's figures. One more round comes first, to warm the kernel caches."""
    for number in range(rounds + 1):
        print(f"round {number} of {rounds}" if number else "warming up", file=sys.stderr)
        for case in cases:
            if not case.command:
                continue
            # Traces go to the build folder's disk: /tmp may be memory, which costs differently.
            with tempfile.TemporaryDirectory(dir=OUTPUT) as folder, case.session():
                nanoseconds = run_once(case, case.command, Path(folder))
            if number:
                case.nanoseconds.append(nanoseconds)
