"""What a whole run costs: the start and end, real programs, and memory."""

import shutil
import subprocess
import sys

from bench import programs
from bench.estimates import UNTRACED, Round, Turn, adds, share, times
from bench.options import RECORDING, Options
from bench.runs import peak_mib, run, run_in_slices, shuffled, weighed
from bench.table import show
from bench.targets import Target, figure_of, show_costs

FFMPEG = (
    "ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi"
    " -i testsrc=s=640x360:r=25:d=8"
    " -vf format=yuv420p,hwupload,avgblur_opencl,hwdownload,format=yuv420p -f null -"
)
# Its benchmark mode runs for a fixed time, so this is a search. The word is the last that it tries.
HASHCAT = (
    "hashcat -m 0 -a 3 -O -D 1 -n 64 -u 64 --force --quiet --potfile-disable --restore-disable"
    " --logfile-disable --markov-disable 453e41d218e071ccfb2d1c99ce23906a ?l?l?l?l?l?l"
)
# Each takes several seconds on two cores.
REAL_PROGRAMS = {
    "ffmpeg": FFMPEG.split(),
    "hashcat": HASHCAT.split(),
    "CLBlast": ["clblast_test_xger", "-full_test"],
    "pyopencl": [sys.executable, str(programs.SOURCES / "pyopencl_steps.py")],
}


def setups(options: Options, command: list[str]) -> dict[str, list[str]]:
    return {UNTRACED: command, "record": options.record(command), "check": options.check(command)}


def run_each(commands: dict[str, list[str]]) -> Turn:
    with programs.scratch() as folder:
        return {name: run(command, folder) for name, command in shuffled(commands)}


def startup(options: Options) -> list[Target]:
    idle, targets = "run of `true`", []
    works = {idle: ["true"], "short OpenCL run": [*programs.opencl_loop("query"), "1"]}
    for work in filter(options.wants, works):
        commands = setups(options, works[work])
        run_each(commands)
        rounds = [[run_each(commands)] for _ in range(5 * options.rounds)]
        show_costs(work, list(commands), rounds)
        for name in ("record", "check") if work == idle else ():
            milliseconds = figure_of(share(adds(name), lambda _: 1e6), rounds)
            targets.append(Target(work, f"`{name}` adds, ms", milliseconds, 10))
    return targets


def is_installed(command: list[str]) -> bool:
    if command[0] != sys.executable:
        return bool(shutil.which(command[0]))
    return not subprocess.run([command[0], "-c", "import pyopencl"], capture_output=True).returncode


def measure_program(options: Options, work: str, command: list[str]) -> list[Round]:
    commands, rounds = setups(options, command), []
    if work == "hashcat":
        # It refuses to run twice at once under one name.
        commands = {name: [*words, f"--session=bench-{name}"] for name, words in commands.items()}
    # The first run builds its kernels, and keeps them.
    run_each({UNTRACED: command})
    for _ in range(options.rounds):
        with programs.scratch() as folder:
            rounds.append([run_in_slices(commands, folder)])
            calls = options.verify(folder / "record" / RECORDING)
    show_costs(f"{work}, {calls:,} calls", list(commands), rounds)
    return rounds


def real_programs(options: Options) -> list[Target]:
    targets = []
    for work in filter(options.wants, REAL_PROGRAMS):
        command = REAL_PROGRAMS[work]
        rounds = measure_program(options, work, command) if is_installed(command) else []
        for name, most in (("record", 1.02), ("check", 1.10)):
            figure = figure_of(times(name), rounds)
            targets.append(Target(work, f"`{name}`, × untraced", figure, most))
    return targets


def added_mib(options: Options, threads: int) -> float:
    """The program's own peak, without the launcher's. Each thread fills several segments."""
    command = weighed([*programs.opencl_loop("query", threads), "500000"])
    with programs.scratch() as folder:
        run(command, folder)
        untraced = peak_mib(folder)
        run(options.record(command), folder)
        return peak_mib(folder) - untraced


def memory(options: Options) -> list[Target]:
    added = {threads: added_mib(options, threads) for threads in (1, 16)}
    rows = [[str(threads), f"{mib:.1f} MiB"] for threads, mib in added.items()]
    show("the traced program's memory", ["threads", "record adds"], rows)
    return [
        Target(f"memory, threads: {threads}", "MiB a traced thread", mib / threads, 8)
        for threads, mib in added.items()
    ]
