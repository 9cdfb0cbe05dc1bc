"""Prints what compute-sanitizer and xputrace each say of the same faults: `make compare-gpu`."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from checking import faults
from gpu_support import HAS_GPU, NO_GPU, execute, program, script, trace

SANITIZER = shutil.which("compute-sanitizer", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
SCENARIOS = {
    "leak": "leaked_device_memory",
    "double free": "freed_twice",
    "overrun by a copy": "copy_past_the_end",
    "freed kernel argument, touched": "freed_argument_that_is_touched",
    "freed kernel argument, not touched": "freed_argument_that_is_not_touched",
    "race between streams": "kernel_before_its_upload",
    "leaked stream": "leaked_stream",
}
# The first line of each of its reports. The lines of a stack are indented.
HEADLINE = re.compile(r"^========= (?!COMPUTE-SANITIZER|(?:LEAK|ERROR) SUMMARY)(\S.*)$", re.M)


def sanitizers_verdict(name, command):
    memcheck = (SANITIZER, "--tool", "memcheck", "--leak-check", "full")
    result = execute(f"verdict-{name}-sanitizer", *memcheck, *command)
    if "ERROR SUMMARY" not in result.stdout:
        return f"did not finish: status {result.status}"
    headlines = HEADLINE.findall(result.stdout)
    if not headlines:
        return "nothing"
    more = f" (and {len(headlines) - 1} more)" if len(headlines) > 1 else ""
    return re.sub(r" at 0x[0-9a-f]+", "", headlines[0]) + more


def our_verdict(name, command):
    verdicts = []
    for finding in faults(trace(f"verdict-{name}", *command).check()):
        location = finding["location"] or {}
        where = f"{(location.get('file') or '?').split('/')[-1]}:{location.get('line')}"
        verdicts.append(f"{finding['severity']} `{finding['rule']}` at {where}")
    return "; ".join(verdicts) or "nothing"


def main():
    if not HAS_GPU:
        sys.exit(NO_GPU)
    if not SANITIZER:
        sys.exit("compute-sanitizer is missing")
    cases = {
        fault: (name, (program("faults"), name, "faulty")) for fault, name in SCENARIOS.items()
    }
    cases["missing `wait_stream` in PyTorch"] = ("pytorch", script("torch_race.py", "faulty"))
    with ThreadPoolExecutor(2 * len(cases)) as pool:
        rows = {
            fault: [pool.submit(judge, *case) for judge in (sanitizers_verdict, our_verdict)]
            for fault, case in cases.items()
        }
    print("| Fault | compute-sanitizer memcheck --leak-check full | xputrace check |")
    print("| --- | --- | --- |")
    for fault, verdicts in rows.items():
        print(f"| {fault} | {' | '.join(verdict.result() for verdict in verdicts)} |")


if __name__ == "__main__":
    main()
