"""What is measured. Each group gives its cases; what they need lives until `stack` closes."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from bench import lttng, programs
from bench.measure import Case
from bench.programs import POCL, XPUTRACE

RECORD = [XPUTRACE, "record", "--"]
UNTIMED = [XPUTRACE, "record", "--no-device-times", "--"]
CHEAP_CALLS = 2_000_000
SUBMITS = 50_000
RECORDED_CALLS = 2_000_000


def lttng_case(workload: str, command: list[str], home: str | None) -> Case:
    if not home:
        return Case(workload, "LTTng-UST", None)
    layer = programs.opencl_layer("lttng_layer.c", "-llttng-ust", "-ldl")
    variables = POCL | {"OPENCL_LAYERS": layer, "LTTNG_HOME": home}
    return Case(workload, "LTTng-UST", command, variables, session=partial(lttng.session, home))


def cliloader_case(workload: str, command: list[str]) -> Case:
    cliloader = os.environ.get("CLILOADER") or shutil.which("cliloader")
    logging = [cliloader, "-c", "-f", "--dump-dir", ".", *command] if cliloader else None
    return Case(workload, "cliloader -c", logging, POCL)


def opencl(stack: ExitStack) -> list[Case]:
    floor = {"OPENCL_LAYERS": programs.opencl_layer("floor_layer.c")}
    home = stack.enter_context(lttng.daemon()) if lttng.is_installed() else None
    cases = []
    for workload, loop, count in [
        ("clSetKernelArg", "set-argument", CHEAP_CALLS),
        ("clGetDeviceInfo", "query", CHEAP_CALLS),
        ("OpenCL submit", "submit", SUBMITS),
    ]:
        command = [programs.opencl_program(), loop, str(count)]
        cases += [
            Case(workload, "untraced", command, POCL),
            Case(workload, "floor", command, POCL | floor),
            Case(workload, "xputrace", UNTIMED + command, POCL),
            *[Case(workload, "xputrace, timed", RECORD + command, POCL)] * (loop == "submit"),
            lttng_case(workload, command, home),
            cliloader_case(workload, command),
        ]
    return cases


def sycl_cases(workload: str, loop: str, count: int) -> list[Case]:
    program, sycl_trace = programs.sycl_program(), programs.sycl_tool("sycl-trace")
    if not program:
        return [Case(workload, "icpx", None)]
    command = [program, loop, str(count)]
    only_ur = [XPUTRACE, "record", "--api", "ur", "--", *command]
    setups: dict[str, list[str] | None] = {
        "untraced": command,
        # The like of sycl-trace --ur.call. By default the layers above and below are recorded too.
        "xputrace --api ur": only_ur,
        "xputrace": [*UNTIMED, *command],
        **({"xputrace, timed": [*RECORD, *command]} if loop == "submit" else {}),
        "sycl-trace --ur.call": [sycl_trace, "--ur.call", *command] if sycl_trace else None,
    }
    return [Case(workload, *setup, programs.sycl_variables()) for setup in setups.items()]


def sycl(_: ExitStack) -> list[Case]:
    query = sycl_cases("urContextGetInfo", "query", CHEAP_CALLS // 2)
    return query + sycl_cases("SYCL submit", "submit", SUBMITS)


def startup(_: ExitStack) -> list[Case]:
    shortest = [programs.opencl_program(), "query", "1"]
    check = [XPUTRACE, "check", "--"]
    setups: dict[str, list[str]] = {"untraced": [], "xputrace": RECORD, "xputrace check": check}
    return [
        Case(workload, setup, prefix + command, POCL, calls=1)
        for workload, command in [("run of `true`", ["true"]), ("short OpenCL run", shortest)]
        for setup, prefix in setups.items()
    ]


def reading(stack: ExitStack) -> list[Case]:
    command = [programs.opencl_program(), "mixed", str(RECORDED_CALLS)]
    recording = stack.enter_context(tempfile.TemporaryDirectory(dir=programs.OUTPUT))
    record = [XPUTRACE, "record", "-o", recording, "--", *command]
    subprocess.run(record, env=os.environ | POCL, check=True, capture_output=True)
    workload = f"reading {RECORDED_CALLS:,} calls"
    return [
        Case(
            workload,
            view,
            [XPUTRACE, *view.split(), recording],
            calls=RECORDED_CALLS,
            keeps_output=False,
        )
        for view in ("summary", "check", "log", "export --format jsonl")
    ]


GROUPS: dict[str, Callable[[ExitStack], list[Case]]] = {
    "opencl": opencl,
    "sycl": sycl,
    "startup": startup,
    "reading": reading,
}
