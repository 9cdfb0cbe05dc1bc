"""What one call costs: programs that loop over it take turns under each tool."""

import mmap
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bench import lttng, programs
from bench.estimates import UNTRACED, Round, adds, estimate, share, time_of, times
from bench.options import RECORDING, Options
from bench.runs import output_of, shuffled, with_variables
from bench.table import duration, show
from bench.targets import Target, figure_of, show_costs
from bench.turns import Setup, play

TURNS = 20
# A turn of these fills several segments, so it has its share of what is rare and slow.
CHEAP_CALLS = 200_000
SUBMITS = 5_000
SUSTAINED_CALLS = 10_000_000

UNTIMED = "record --no-device-times"
TIMED = "record"
PROFILING = "untraced, with its own profiling events"
FLOOR, LTTNG, CLILOADER = "floor", "LTTng-UST", "cliloader -c"
UR_TRACE, SYCL_TRACE = "sycl-trace --ur.call", "sycl-trace --ur.call --sycl"


def warm_memory() -> None:
    """A virtual machine may give its free memory back to the host. Whichever set-up touches that
    next would pay several times a page's price, so this does."""
    size = 64 << 20
    with mmap.mmap(-1, size, mmap.MAP_PRIVATE) as pages:
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
        for at in range(0, size, mmap.PAGESIZE):
            pages[at] = 1


def play_round(options: Options, setups: list[Setup], function: str) -> Round:
    """With new processes, whose recordings must then hold every call of the function."""
    setups = [replace(setup, players=[]) for setup in setups if setup.command]
    prepare: Callable[[], None] = warm_memory if options.warms_memory else lambda: None
    with programs.scratch() as folder:
        play(setups, folder, TURNS, prepare=prepare)
        players = [player for setup in setups for player in setup.players]
        for player in players:
            if player.has_failed or player.process.returncode:
                sys.exit(f"{player.setup.name} failed")
            if player.setup.command and player.setup.command[0] == options.xputrace:
                calls = player.steps_done * player.setup.threads
                options.verify(player.folder / RECORDING, function, calls)
    return [{p.setup.name: p.nanoseconds[turn] for p in players} for turn in range(TURNS)]


def measure(options: Options, work: str, setups: list[Setup], function: str) -> list[Round]:
    rounds = []
    for _ in range(options.rounds):
        with lttng.session(next((s.variables for s in setups if s.name == LTTNG), {})):
            rounds.append(play_round(options, setups, function))
    show_costs(work, [setup.name for setup in setups], rounds)
    return rounds


def against(work: str, rounds: list[Round], peer: str, most: float) -> Target:
    figure = figure_of(share(adds(UNTIMED), adds(peer)), rounds, peer)
    return Target(work, f"adds, ÷ what {peer} adds", figure, most)


def device_times(work: str, rounds: list[Round]) -> Target:
    figure = figure_of(share(adds(TIMED, UNTIMED), adds(PROFILING)), rounds)
    return Target(work, "device times add, ÷ what its own events add", figure, 1.2)


def opencl_setups(options: Options, loop: str, steps: int, in_lttng: dict[str, str]) -> list[Setup]:
    command = programs.opencl_loop(loop)
    cliloader = os.environ.get("CLILOADER") or shutil.which("cliloader")
    logging = [cliloader, "-c", "-f", "--dump-dir", ".", *command] if cliloader else None
    return [
        Setup(UNTRACED, command, 1, steps),
        Setup(UNTIMED, options.record(command, "--no-device-times", "--no-fold"), 1, steps),
        Setup(FLOOR, command, 1, steps, variables=programs.opencl_layer("floor_layer.c")),
        Setup(LTTNG, command if in_lttng else None, 1, steps // 3, variables=in_lttng),
        Setup(CLILOADER, logging, 1, steps // 10),
    ]


def opencl_call(options: Options, loop: str, name: str, in_lttng: dict[str, str]) -> list[Target]:
    rounds = measure(options, name, opencl_setups(options, loop, CHEAP_CALLS, in_lttng), name)
    bounds = {FLOOR: 1.2, LTTNG: 1 / 5, CLILOADER: 1 / 12}
    return [against(name, rounds, peer, most) for peer, most in bounds.items()]


def opencl_submit(options: Options, work: str, in_lttng: dict[str, str]) -> list[Target]:
    setups = [
        *opencl_setups(options, "submit", SUBMITS, in_lttng),
        Setup(TIMED, options.record(programs.opencl_loop("submit")), 1, SUBMITS),
        Setup(PROFILING, programs.opencl_loop("profile"), 1, SUBMITS),
    ]
    rounds = measure(options, work, setups, "clEnqueueNDRangeKernel")
    untimed = Target(work, "× untraced", estimate(times(UNTIMED), rounds), 1.10)
    return [untimed, device_times(work, rounds)]


def time_own_loop(options: Options, command: list[str]) -> float:
    with programs.scratch() as folder:
        nanoseconds = float(b"".join(output_of(command, folder)).split()[0])
        if command[0] == options.xputrace:
            options.verify(folder / RECORDING, "clGetDeviceInfo", SUSTAINED_CALLS)
    return nanoseconds


def sustained(options: Options, work: str) -> Target:
    """With no pause in which a tool could catch up, and with memory as it comes."""
    command = [*programs.opencl_loop("query"), str(SUSTAINED_CALLS)]
    commands = {
        UNTRACED: command,
        UNTIMED: options.record(command, "--no-device-times", "--no-fold"),
        "record --no-compress": options.record(command, "--no-compress", "--no-fold"),
        FLOOR: with_variables(programs.opencl_layer("floor_layer.c"), command),
    }
    rounds = [
        [{name: time_own_loop(options, words) for name, words in shuffled(commands)}]
        for _ in range(options.rounds)
    ]
    show_costs(work, list(commands), rounds)
    return against(work, rounds, FLOOR, 1.2)


def opencl(options: Options) -> list[Target]:
    targets = []
    with lttng.daemon() as in_lttng:
        for name, loop in (("clSetKernelArg", "set-argument"), ("clGetDeviceInfo", "query")):
            if options.wants(name):
                targets += opencl_call(options, loop, name, in_lttng)
        if options.wants(work := "OpenCL submit"):
            targets += opencl_submit(options, work, in_lttng)
    if options.wants(work := "clGetDeviceInfo, sustained"):
        targets.append(sustained(options, work))
    return targets


def measure_sycl(options: Options, work: str, loop: str, function: str) -> list[Round]:
    command, sycl_trace = programs.sycl_loop(loop), programs.sycl_tool("sycl-trace")
    if not command:
        return []
    is_cheap = loop == "query"
    steps, peer = (CHEAP_CALLS, UR_TRACE) if is_cheap else (SUBMITS, SYCL_TRACE)
    traced = [sycl_trace, *peer.split()[1:], *command] if sycl_trace else None
    setups = [
        Setup(UNTRACED, command, 1, steps),
        Setup(UNTIMED, options.record(command, "--no-device-times", "--no-fold"), 1, steps),
        Setup(peer, traced, 1, steps // (10 if is_cheap else 2)),
    ]
    if not is_cheap:
        setups += [
            Setup("record --api ur", options.record(command, "--api", "ur"), 1, steps),
            Setup(TIMED, options.record(command), 1, steps),
            Setup(PROFILING, programs.sycl_loop("profile"), 1, steps),
        ]
    setups = [replace(setup, variables=programs.sycl_variables()) for setup in setups]
    return measure(options, work, setups, function)


def sycl(options: Options) -> list[Target]:
    targets = []
    if options.wants(work := "urContextGetInfo"):
        targets += [against(work, measure_sycl(options, work, "query", work), UR_TRACE, 1 / 10)]
    if options.wants(work := "SYCL submit"):
        rounds = measure_sycl(options, work, "submit", "urEnqueueKernelLaunch")
        targets += [against(work, rounds, SYCL_TRACE, 1 / 6), device_times(work, rounds)]
    return targets


def thread_counts() -> list[int]:
    cores = len(os.sched_getaffinity(0))
    return [*(1 << power for power in range((cores - 1).bit_length())), cores]


def in_threads(options: Options, work: str, loop: str, steps: int, function: str) -> Target:
    """Each thread has a core. What the runtime itself loses to its threads is not counted."""
    counts, setups = thread_counts(), []
    for count in counts:
        command = programs.opencl_loop(loop, count)
        for name, whole in ((UNTRACED, command), (TIMED, options.record(command))):
            setups.append(Setup(f"{name} {count}", whole, 1, steps, threads=count))
    rounds = [play_round(options, setups, function) for _ in range(options.rounds)]
    added = {count: adds(f"{TIMED} {count}", f"{UNTRACED} {count}") for count in counts}
    rows = [
        [
            str(count),
            duration(estimate(time_of(f"{UNTRACED} {count}"), rounds).value),
            duration(estimate(added[count], rounds).value),
        ]
        for count in counts
    ]
    show(work, ["threads", "untraced", "record adds"], rows)
    figure = estimate(share(added[counts[-1]], added[1]), rounds)
    return Target(work, f"adds with {counts[-1]} threads, ÷ with 1", figure, 1.2)


def threads(options: Options) -> list[Target]:
    works = [
        ("clGetDeviceInfo in threads", "query", CHEAP_CALLS, "clGetDeviceInfo"),
        ("OpenCL submit in threads", "submit", SUBMITS // 2, "clEnqueueNDRangeKernel"),
    ]
    return [in_threads(options, *work) for work in works if options.wants(work[0])]
