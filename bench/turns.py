"""Long-lived processes that take turns, for costs that are smaller than the machine's noise.

A program is given two FIFOs. When it is warm it writes a line to the second, with the ids of the
threads that do its work, the main one first. Then, for each line `WARM COUNT` of the first, it does
WARM steps, times COUNT more, and writes their nanoseconds. It ends when the first is closed.
"""

import os
import random
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

# Only so that a hang ends.
PATIENCE = 60


@dataclass
class Setup:
    """One row of the table. It has no command if its tool is not installed."""

    name: str
    command: list[str] | None
    processes: int
    steps: int
    # The tool works on after the program's end, and that is part of its cost.
    has_aftermath: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    threads: int = 1  # each does every step
    players: list["Player"] = field(default_factory=list)


class Player:
    """One process of a set-up. One that fails drops out, and the others go on."""

    def __init__(self, setup: Setup, command: list[str], folder: Path) -> None:
        self.setup, self.folder = setup, folder
        self.has_failed = False
        self.pid = self.steps_done = self.aftermath = 0
        self.nanoseconds: list[float] = []  # of a step, in each round
        folder.mkdir()
        fifos = [folder / "requests", folder / "replies"]
        for fifo in fifos:
            os.mkfifo(fifo)
        # Opened both ways, so as not to wait for a program that may never start.
        self.requests, self.replies = (open(fifo, "r+b", buffering=0) for fifo in fifos)  # noqa: SIM115
        with open(folder / "output", "w") as output:
            self.process = subprocess.Popen(
                [*command, *fifos],
                cwd=folder,
                env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"} | setup.variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def fail(self, what: str) -> None:
        self.has_failed = True
        output = (self.folder / "output").read_text(errors="replace")
        print(f"{self.setup.name} {what}:\n{output[-2000:]}", file=sys.stderr)

    def listen(self) -> list[int]:
        for _ in range(PATIENCE):
            if select.select([self.replies], [], [], 1)[0]:
                return [int(word) for word in self.replies.readline().split()]
            if self.process.poll() is not None:
                break
        self.fail("gave no answer")
        return []

    def await_start(self, core: int | None) -> None:
        """Pins the threads that work. A tool's own keep the other cores, as they would in use."""
        threads = self.listen()
        self.pid = threads[0] if threads else 0
        if core is not None:
            for thread in threads:
                os.sched_setaffinity(thread, {core})

    def take_turn(self) -> None:
        # The first steps refill the caches, and wait for the GPU to change over.
        count = self.setup.steps
        warm = max(1, count // 6)
        self.requests.write(f"{warm} {count}\n".encode())
        self.nanoseconds += [total / count for total in self.listen()]
        self.steps_done += warm + count

    def await_rest(self) -> None:
        """Lets a tool finish what it does in the background, which would slow the next turn."""
        tasks = Path(f"/proc/{self.process.pid}/task")
        deadline = time.monotonic() + PATIENCE
        while self.pid != self.process.pid and time.monotonic() < deadline:
            if not any(state_of(task) in "RD" for task in tasks.glob("*")):
                return
            time.sleep(0.002)

    def time_aftermath(self) -> None:
        self.requests.close()
        deadline = time.monotonic() + PATIENCE
        while state_of(Path(f"/proc/{self.pid}")) != "Z" and time.monotonic() < deadline:
            time.sleep(0.001)
        start = time.perf_counter_ns()
        while self.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
        self.aftermath = time.perf_counter_ns() - start
        if self.process.returncode != 0:
            self.fail(f"ended with status {self.process.returncode}")

    def stop(self) -> None:
        self.requests.close()
        self.replies.close()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def state_of(task: Path) -> str:
    """The kernel's letter; that of a zombie if it is gone."""
    try:
        return (task / "stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"


@contextmanager
def kept_off(core: int | None) -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {other for other in cores if other != core} or cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def play(
    setups: list[Setup],
    folder: Path,
    rounds: int,
    seconds: float = inf,
    core: int | None = None,
    prepare: Callable[[], None] = lambda: None,
) -> None:
    """Fills in each set-up's players, in so many rounds or as many as fit in the time. Without a
    core, the programs choose their own, and no tool works during another's turn. `prepare`
    comes before each turn."""
    players: list[Player] = []
    with kept_off(core), ExitStack() as stack:
        for setup in setups:
            while setup.command and len(setup.players) < setup.processes:
                player = Player(setup, setup.command, folder / str(len(players)))
                stack.callback(player.stop)
                setup.players.append(player)
                players.append(player)
        for player in players:
            player.await_start(core)
        deadline = time.monotonic() + seconds
        for _ in range(rounds):
            # In a new order each time, so that none always follows the same other.
            for player in random.sample(players, len(players)):
                if not player.has_failed:
                    prepare()
                    player.take_turn()
                    if core is None:
                        player.await_rest()
            if time.monotonic() > deadline:
                break
        for player in players:
            if player.setup.has_aftermath and not player.has_failed:
                player.time_aftermath()
        for player in players:
            player.requests.close()
        # Time to end by themselves: a tool may have helpers that a kill would leave behind.
        deadline = time.monotonic() + (PATIENCE if seconds == inf else 5)
        for player in players:
            with suppress(subprocess.TimeoutExpired):
                player.process.wait(max(0, deadline - time.monotonic()))
