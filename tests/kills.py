"""Kills a traced program, xputrace or both at random instants, and checks what is left.

Usage: kills.py ROUNDS [FIRST_SEED]
"""

import ctypes
import mmap
import os
import random
import re
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from support import (
    TIMEOUT,
    XPUTRACE,
    compile_program,
    pocl_environment,
    started,
    wait_until,
    xputrace,
)

COMMANDS = (
    ("record", "-o", "trace"),
    ("record", "-o", "trace", "--stacks=all"),
    ("record", "-o", "trace", "--job", "kills"),
    ("check", "--keep", "trace"),
    ("check", "--keep", "trace", "--halt-on-error"),
    ("log", "--keep", "trace", "-o", "/dev/null"),
    ("summary",),
)
VICTIMS = ("program", "xputrace", "both")
MOMENTS = ("start", "middle", "middle", "end")
# A tid, and the calls begun and finished, for each role of opencl_victim.c.
PROGRESS = struct.Struct("12Q")
CALL = re.compile(
    r'"name": ?"(clGetPlatformInfo|clReleaseMemObject)".*?"tid": ?(\d+).*?"end_ns": ?(\w+)'
    r'(?:.*?"param_value_size": ?(\d+))?'
)
PR_SET_CHILD_SUBREAPER = 36


def roles(progress):
    words = PROGRESS.unpack(progress)
    return [words[at : at + 3] for at in range(0, len(words), 3)]


# In seconds, so that a kill comes close to its moment.
BRIEFLY = 0.0002


def await_moment(moment, chance, progress, count):
    mark = {"start": 0, "middle": chance.randrange(count), "end": count}[moment]
    wait_until(lambda: roles(progress)[0][2] >= mark, pause=BRIEFLY)
    time.sleep(0.1 * chance.random() ** 4 if moment != "middle" else 0)


def kill(victim, launcher):
    def children():
        return Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()

    with suppress(ProcessLookupError):
        if victim == "both":
            os.killpg(launcher.pid, signal.SIGKILL)
        elif victim == "xputrace":
            launcher.kill()
        else:
            wait_until(lambda: launcher.poll() is not None or children(), pause=BRIEFLY)
            for child in children() if launcher.returncode is None else []:
                os.kill(int(child), signal.SIGKILL)


def no_process_is_left():
    """Orphans come to this process, since it is a subreaper."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return True
    return False


def check_calls(progress):
    """Returns how many marks it found."""
    export = xputrace("export", "--format", "jsonl", "trace")
    assert "warning" not in export.stderr, export.stderr
    found = defaultdict(list)
    for _, tid, end, number in CALL.findall(export.stdout):
        found[int(tid)].append((number, end != "null"))
    *markers, (stuck, has_entered, has_left) = roles(progress)
    for tid, begun, finished in markers:
        assert finished <= len(found[tid]) <= begun, (len(found[tid]), begun, finished)
        assert [int(number) for number, _ in found[tid]] == list(range(len(found[tid])))
        assert all(has_returned for _, has_returned in found[tid][:finished])
    if has_entered and not has_left:
        assert found[stuck] == [("", False)], "the call in flight is not shown so"
    return sum(len(found[tid]) for tid, _, _ in markers)


def check_files(env):
    """The next runs must take over the recording's path, and sweep the temporary folder."""
    for _ in range(2):
        xputrace("record", "-o", "trace", "--", "true", env=env)
    xputrace("summary", "--", "true", env=env)
    assert not os.listdir(env["TMPDIR"])


def play(seed, program, tally):
    chance = random.Random(seed)
    command, victim, moment = (chance.choice(each) for each in (COMMANDS, VICTIMS, MOMENTS))
    count = chance.choice([100] if "--halt-on-error" in command else [100, 3000, 50_000])
    Path("progress").write_bytes(bytes(mmap.PAGESIZE))
    os.mkdir("temporary")
    env = pocl_environment(TMPDIR=Path("temporary").resolve())
    if "--job" in command:
        env["OMPI_COMM_WORLD_RANK"] = "1"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        open("progress", "r+b") as file,
        mmap.mmap(file.fileno(), PROGRESS.size) as progress,
        started(XPUTRACE, *command, "--", program, "works", count, env=env, **quiet) as launcher,
    ):
        await_moment(moment, chance, progress, count)
        kill(victim, launcher)
        assert launcher.wait(TIMEOUT) in (0, -signal.SIGKILL, 128 + signal.SIGKILL)
        wait_until(no_process_is_left)
        if victim == "xputrace" and roles(progress)[0][0]:
            assert roles(progress)[0][2] == count, "the program did not run to its end"
        has_begun = any(tid for tid, _, _ in roles(progress))
        if "trace" in command and (has_begun or any(Path("trace").glob("*.launch"))):
            tally["calls compared"] += check_calls(progress)
    check_files(env)
    tally[f"kills of {victim}" if launcher.returncode else "kills that came too late"] += 1


def shared_memory():
    segments = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    return {line.split()[1] for line in segments} | set(os.listdir("/dev/shm"))


def main(rounds, first_seed=0):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    program, before, tally = compile_program("opencl_victim.c"), shared_memory(), Counter()
    for seed in range(first_seed, first_seed + rounds):
        with tempfile.TemporaryDirectory(prefix="kills.") as folder:
            os.chdir(folder)
            try:
                play(seed, program, tally)
            except AssertionError as error:
                raise AssertionError(f"seed {seed}") from error
    tally["shared memory left"] = len(shared_memory() - before)
    for name, number in sorted(tally.items()):
        print(f"{name}: {number}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
