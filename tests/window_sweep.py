"""Runs the correct scenario programs with the window closed over one stretch of their calls after
another. tests/programs/window_steps.h is the programs' side."""

import os
import re
import shutil
from functools import cache
from pathlib import Path

import level_zero
from cuda_driver import SOURCES as CUDA_DRIVER
from cuda_driver import cuda_environment, driver, include_flags, library
from support import (
    BUILD,
    ROOT,
    compile_program,
    compile_sycl,
    pocl_environment,
    record,
    run,
    sycl_environment,
)
from test_rules import SOURCES as RUNTIMES
from test_rules import scenarios

STEPS = ("-I", ROOT / "src")
SOURCES = {
    **RUNTIMES,
    "faults_cuda.c": "cuda",
    "faults_level_zero_lifetime.c": "level-zero",
    "faults_level_zero_order.c": "level-zero",
}
NEVER = 1 << 40


def stepping(source, header, *flags, libraries):
    """The program, with a step before each call that it makes by name."""
    flags = ("-g", "-rdynamic", *flags)
    plain = compile_program(source, *flags, libraries=libraries)
    names = re.findall(r" U ((?:cl|cu|ze)[A-Z]\w+)", run("nm", plain).stdout)
    lines = [f"#include <{header}>", '#include "window_steps.h"']
    # OpenCL's names are also those of the members of a driver's table.
    in_argument = "#define {0}(first, ...) {0}((take_step(), first), ##__VA_ARGS__)"
    in_front = "#define {0}(...) (take_step(), {0}(__VA_ARGS__))"
    lines += [(in_argument if name.startswith("cl") else in_front).format(name) for name in names]
    lines += [f'#include "{ROOT / "tests/programs" / source}"', f"// {plain.parent.name}"]
    wrapper = BUILD / "tests" / "programs" / f"stepping_{source}"
    draft = wrapper.with_suffix(f".{os.getpid()}")
    draft.write_text("\n".join(lines) + "\n")
    draft.rename(wrapper)
    own = ("-I", ROOT / "tests/programs", "-Wno-deprecated-declarations")
    return compile_program(wrapper, *flags, *STEPS, *own, libraries=libraries)


@cache
def program_and_environment(source):
    runtime = SOURCES[source]
    if runtime == "sycl":
        flags = ("-g", "-O0", "-Wall", "-Wextra", "-Werror", "-rdynamic", "-lOpenCL")
        layer = compile_program("window_layer.c", "-shared", "-fPIC", *STEPS, libraries=[])
        return compile_sycl(source, *flags), sycl_environment(OPENCL_LAYERS=layer)
    if runtime == "cuda":
        pool = library("libc10_cuda.so", ["cuda_pool.c"], *include_flags(), driver())
        header, libraries = CUDA_DRIVER / "driver.h", (pool, driver(), "-pthread")
        program = stepping(source, header, *include_flags(), libraries=libraries)
        return program, cuda_environment(pool)
    if runtime == "level-zero":
        program = stepping(source, "level_zero/ze_api.h", libraries=("-lze_loader", "-pthread"))
        return program, level_zero.level_zero_environment()
    program = stepping(source, "CL/cl_icd.h", libraries=("-lOpenCL", "-pthread"))
    if runtime == "usm":
        return program, sycl_environment()
    return program, pocl_environment(POCL_MAX_PTHREAD_COUNT=4)


def record_runs(recording, source, runs):
    """One process for each scenario and closed stretch. Returns their numbers of steps."""
    program, env = program_and_environment(source)
    script = "".join(
        f"CLOSED='{first} {end}' {program} {each.name} {'correct' if each.rule else 'clean'}"
        f" {'&& ' if index + 1 < len(runs) else ''}\n"
        for index, (each, first, end) in enumerate(runs)
    )
    shutil.rmtree(recording, ignore_errors=True)
    Path("script").write_text(script)
    Path("steps").write_text("")
    record(recording, "sh", "script", options=["--stacks=commands"], env=env)
    return [int(line) for line in Path("steps").read_text().split()]


def stretches(steps):
    """A window that opens at each step, and a gap of that one call. Closing has less to tell."""
    for step in range(1, steps + 1):
        yield from ((0, step), (step, step + 1))
    yield from ((step, NEVER) for step in range(1, steps + 1, 5))


def all_runs(source, pattern=""):
    for scenario in scenarios(source):
        if not re.search(pattern, scenario.name):
            continue
        # One that leaves by _exit or exec does not tell.
        steps = max(record_runs("whole", source, [(scenario, 0, 0)]), default=20)
        yield [(scenario, *stretch) for stretch in stretches(steps)]
