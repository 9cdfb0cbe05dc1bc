"""Measures what recording costs a program, and how fast a recording is read."""

import argparse
from contextlib import ExitStack

from bench.groups import GROUPS
from bench.measure import measure
from bench.table import format_table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--only", metavar="TEXT", default="", help="workloads with this in the name"
    )
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    with ExitStack() as stack:
        cases = [case for name in options.groups or GROUPS for case in GROUPS[name](stack)]
        cases = [case for case in cases if options.only in case.workload]
        measure(cases, options.rounds)
    print(format_table(cases))


main()
