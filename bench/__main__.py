"""Measures what recording costs a program and how fast a recording is read, against the targets."""

import argparse
import os
import signal
import sys

from bench import loops, programs, reading, whole_programs
from bench.options import Options
from bench.targets import show_targets

USUAL = {
    "opencl": loops.opencl,
    "sycl": loops.sycl,
    "threads": loops.threads,
    "startup": whole_programs.startup,
    "programs": whole_programs.real_programs,
    "memory": whole_programs.memory,
    "reading": reading.reading,
}
GROUPS = USUAL | {"billion": reading.long_run}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all but the last by default")
    add("--rounds", type=int, default=5, help="each with new processes")
    add("--only", metavar="TEXT", default="", help="the work that has this in its name")
    add("--xputrace", metavar="PATH", default=programs.XPUTRACE, help="such as a packed tree's")
    add("--calls", type=int, default=10**9, help="for the group `billion`")
    add("--cold-memory", action="store_true", help="do not touch free memory before each turn")
    given = parser.parse_args()
    if unknown := set(given.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    if given.rounds < 1 or given.calls < 100:
        parser.error("--rounds must be at least 1, and --calls at least 100")
    if not os.access(given.xputrace, os.X_OK):
        parser.error(f"{given.xputrace} cannot be run")
    return given


def main() -> None:
    given = parse()
    # So that the programs that run are ended, and their recordings deleted.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    xputrace = os.path.abspath(given.xputrace)
    options = Options(xputrace, given.rounds, given.only, given.calls, not given.cold_memory)
    programs.choose_opencl(xputrace)
    show_targets([target for name in given.groups or USUAL for target in GROUPS[name](options)])


main()
