"""Times the views on a job of many simulated ranks: `python3 -m bench.ranks [RANKS [CALLS]]`.

One run on pocl is recorded. For each rank a real launcher then starts a program that only waits,
and is given a copy of that run's process. So it ends, and leaves its cache, as a rank's does.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import programs
from bench.programs import POCL, XPUTRACE

RANKS_PER_HOST = 8
# Offsets in the pages of src/format/layout.h.
LAUNCH_REALTIME, LAUNCH_HOST, CONTROL_PID, CONTROL_LAUNCH, NAME_SIZE = 40, 96, 8, 64, 256
VIEWS = [
    "summary",
    "summary --no-cache",
    "check",
    "check --no-cache",
    "log",
    "report",
    "export --format perfetto",
]


def patch(path: Path, offset: int, data: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def name_field(name: str) -> bytes:
    return name.encode().ljust(NAME_SIZE, b"\0")


def copy_process(template: Path, launch: Path, pid: int) -> None:
    """All ranks start when the template did, so that they run at the same time."""
    (process,) = template.glob("*.process")
    (original,) = template.glob("*.launch")
    copy = launch.parent / f"{os.uname().nodename}.{pid}.1.rank.process"
    for shared in template.glob("*.schema*"):
        if not (launch.parent / shared.name).exists():
            shutil.copy(shared, launch.parent)
    shutil.copytree(process, copy)
    patch(copy / "control", CONTROL_PID, struct.pack("=i", pid))
    patch(copy / "control", CONTROL_LAUNCH, name_field(launch.name))
    patch(launch, LAUNCH_REALTIME, original.read_bytes()[LAUNCH_REALTIME:][:8])


def add_rank(template: Path, job: Path, rank: int) -> None:
    slurm = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank)}
    waiting = ["sh", "-c", 'echo $$ "$XPUTRACE_LAUNCH"; cat']
    with subprocess.Popen(
        [XPUTRACE, "record", "-o", job, "--", *waiting],
        env=os.environ | slurm,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as launcher:
        assert launcher.stdout
        pid, path = launcher.stdout.readline().rstrip("\n").split(" ", 1)
        copy_process(template, Path(path), int(pid))
    if launcher.returncode:
        raise SystemExit(f"rank {rank} ended with status {launcher.returncode}")
    patch(job / Path(path).name, LAUNCH_HOST, name_field(f"node{rank // RANKS_PER_HOST}"))


def make_job(template: Path, job: Path, ranks: int) -> None:
    """`template` is a recording of one process."""
    for rank in range(ranks):
        add_rank(template, job, rank)


def measure(view: str, job: Path) -> str:
    """The memory is that of the largest process: the view's own, or a worker's."""
    command = [XPUTRACE, *view.split(), "-o", str(job.with_name("output")), str(job)]
    start = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawn(XPUTRACE, command, os.environ), 0)
    seconds = time.monotonic() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{view} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return f"| `{view}` | {seconds:.2f} s | {cpu:.2f} s | {usage.ru_maxrss / 1024:.0f} MiB |"


def main(ranks: int = 1000, calls: int = 10_000) -> None:
    program = [*programs.opencl_loop("mixed"), str(calls)]
    with tempfile.TemporaryDirectory(dir=programs.OUTPUT) as folder:
        template, job = Path(folder) / "template", Path(folder) / "job"
        record = [XPUTRACE, "record", "-o", str(template), "--stacks=commands", "--", *program]
        subprocess.run(record, env=os.environ | POCL, check=True, capture_output=True)
        start = time.monotonic()
        make_job(template, job, ranks)
        each = (time.monotonic() - start) / ranks
        cores = len(os.sched_getaffinity(0))
        print(f"{ranks:,} ranks of {calls:,} calls, on {cores} cores.")
        print(f"A rank's launcher, with its cache, took {each * 1000:.0f} ms.\n")
        print("| View | Time | CPU time | Peak memory |\n| --- | --- | --- | --- |")
        for view in VIEWS:
            print(measure(view, job), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
