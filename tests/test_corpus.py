"""Other people's programs run unchanged, and each function's count equals an independent one."""

import os
import re
import struct
from pathlib import Path

import pytest
from support import (
    PROGRAMS,
    compile_program,
    pocl_environment,
    record,
    run,
    summary,
    tool,
    xputrace,
)

FFMPEG = (
    "ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi"
    " -i testsrc=s=160x120:r=25:d=2"
    " -vf format=yuv420p,hwupload,avgblur_opencl,hwdownload,format=yuv420p -f md5 -"
)
PIGLIT = f"/usr/lib/{os.uname().machine}-linux-gnu/piglit/bin"

# A name, a command, and a pattern for what differs between any two of its runs.
QUICK = [
    ("clinfo", ["clinfo"], None),
    ("clpeak", ["clpeak", "--kernel-latency"], r"[\d.]+ us"),
    ("clblast", ["clblast_test_xaxpy"], None),
    ("pyopencl", ["/usr/bin/python3", PROGRAMS / "pyopencl_sum.py"], None),
    ("ffmpeg", FFMPEG.split(), None),
]
HASHCAT = "hashcat -b -m 0 -D 1 --force --quiet -n 64 -u 64"
SLOW = [
    ("hashcat", HASHCAT.split(), r"(?<=: ) *[\d.]+ .?H/s \([\d.]+ms\)"),
    ("piglit-kernel", [f"{PIGLIT}/cl-custom-run-simple-kernel"], None),
    ("piglit-flags", [f"{PIGLIT}/cl-custom-buffer-flags"], None),
    ("piglit-buffer", [f"{PIGLIT}/cl-api-enqueue-read_write-buffer"], None),
]
CORPUS = QUICK + (SLOW if os.environ.get("XPUTRACE_WHOLE_CORPUS") else [])


def counting_environment():
    layer = compile_program("counting_layer.c", "-O2", "-shared", "-fPIC", libraries=[])
    return pocl_environment(OPENCL_LAYERS=layer, COUNTS=Path.cwd() / "counts")


def take_counts():
    """What the counting layer saw, named by the fields of the system's dispatch table."""
    header = Path("/usr/include/CL/cl_icd.h").read_text()
    table = header[header.index("struct _cl_icd_dispatch {") :]
    names = dict.fromkeys(re.findall(r"\b(cl[A-Z]\w+);", table))
    counts = [count for (count,) in struct.iter_unpack("Q", Path("counts").read_bytes())]
    Path("counts").unlink()
    return {name: count for name, count in zip(names, counts, strict=False) if count}


def recorded_counts(recording):
    figures = summary(recording)
    assert (figures["complete"], figures["lost_calls"]) == (True, 0)
    return {row["name"]: row["count"] for row in figures["calls"]}


def outputs(result, varying):
    return [
        re.sub(varying, "", text) if varying else text for text in (result.stdout, result.stderr)
    ]


@pytest.mark.parametrize(("name", "command", "varying"), CORPUS, ids=[row[0] for row in CORPUS])
def test_output_status_and_counts_are_unchanged(name, command, varying, monkeypatch):
    tool(command[0])
    if name == "clinfo":
        # pocl otherwise sizes its device by the memory that is free just now.
        monkeypatch.setenv("POCL_MEMORY_LIMIT", "1")
    alone = pocl_environment()
    # Built kernels are kept, and a run that finds them makes other calls and prints no warnings.
    run(*command, env=alone, timeout=600)
    untraced = run(*command, env=counting_environment())
    traced = record("trace", *command, env=alone)
    assert outputs(traced, varying) == outputs(untraced, varying)
    assert recorded_counts("trace") == take_counts()


@pytest.mark.parametrize("command", [row[1] for row in QUICK], ids=[row[0] for row in QUICK])
def test_check_finds_no_error(command):
    tool(command[0])
    xputrace("check", "--", *command, env=pocl_environment())


def test_a_layer_of_the_user_stays_in_place():
    command = (compile_program("opencl_processes.c"), "marks", 100)
    record("trace", *command, env=counting_environment())
    assert take_counts()["clGetPlatformInfo"] == 100
    assert recorded_counts("trace")["clGetPlatformInfo"] == 100
