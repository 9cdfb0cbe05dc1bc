"""Device times of OpenCL and of SYCL over it, and what `summary` and `run` make of them."""

import csv
import json
import os
import pty
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from support import (
    CACHE,
    XPUTRACE,
    compile_program,
    compile_sycl,
    line_of,
    missing,
    pocl_environment,
    record,
    records,
    run,
    started,
    summary,
    sycl_environment,
    xputrace,
)

SOURCE = "opencl_times.c"


@pytest.fixture(scope="module")
def program():
    return compile_program(SOURCE)


@pytest.fixture(params=[pocl_environment, sycl_environment], ids=["pocl", "intel"])
def runtime(request):
    return request.param()


def on_device(**variables):
    layer = compile_program("device_layer.c", "-shared", "-fPIC", libraries=[])
    return pocl_environment(OPENCL_LAYERS=layer, **variables)


def work(figures):
    rows = figures["kernels"] + figures["transfers"] + figures["other_commands"]
    return {row.get("name") or row["direction"]: row for row in rows}


def told(output):
    """What the `profiled` scenario says of each command: name, length, submission, wait's end."""
    return [(name, *map(int, numbers)) for name, *numbers in map(str.split, output.splitlines())]


def assert_times_are_the_programs(output):
    notes = [note["args"] for note in records("trace") if note["name"] == "device_times"]
    lengths = Counter()
    for (name, length, submitted, awaited), note in zip(told(output), notes, strict=True):
        assert note["end"] - note["begin"] == length
        assert submitted <= note["begin"] <= note["end"] <= awaited
        lengths[name] += length
    figures = summary("trace")
    assert {name: row["device_ns"] for name, row in work(figures).items()} == lengths
    assert figures["dropped_device_times"] == 0


def test_times_are_those_that_the_program_is_told(program, runtime):
    assert_times_are_the_programs(record("trace", program, "profiled", env=runtime).stdout)


@pytest.mark.parametrize("habit", ["fast", "slow", "never-queued"])
def test_a_timer_with_its_own_epoch_and_pace(program, habit):
    result = record("trace", program, "profiled-with-pauses", env=on_device(DEVICE_HABIT=habit))
    assert_times_are_the_programs(result.stdout)


@pytest.mark.parametrize("habit", ["zero", "backwards", "early", "late"])
def test_times_that_cannot_be_right_are_dropped_and_counted(program, habit):
    record("trace", program, "profiled", env=on_device(DEVICE_HABIT=habit))
    figures = summary("trace")
    assert {row["device_ns"] for row in work(figures).values()} == {None}
    assert (figures["dropped_device_times"], figures["devices"]) == (20, [])
    assert "20 device times that cannot be right" in xputrace("summary", "trace").stdout


@pytest.mark.parametrize(
    ("scenario", "launches", "timed"),
    [
        ("questions", 5, 5),
        ("callbacks", 400, 400),
        ("gated", 201, 201),
        ("threads", 2400, 2400),
        ("forked", 1, 1),
        ("pending-at-exit", 2, 1),
    ],
)
def test_the_program_cannot_tell(program, runtime, scenario, launches, timed):
    untraced = run(program, scenario, env=runtime)
    assert record("trace", program, scenario, env=runtime).stdout == untraced.stdout
    figures = summary("trace")
    assert sum(row["count"] for row in figures["kernels"]) == launches
    assert sum(row["timed"] for row in figures["kernels"]) == timed
    assert figures["dropped_device_times"] == 0


def test_work_that_outlives_its_queue_is_timed_and_keeps_nothing_alive(program, runtime):
    record("trace", program, "released", env=runtime)
    assert work(summary("trace"))["spin"]["timed"] == 2


def test_the_recording_has_the_answers_that_the_program_got(program):
    record("trace", program, "questions")
    asked = [call for call in records("trace") if call["name"] == "clGetEventProfilingInfo"]
    assert {call["result"] for call in asked[:20]} == {"CL_PROFILING_INFO_NOT_AVAILABLE"}


def test_who_takes_device_times(program):
    def asks(*command):
        env = on_device(DEVICE_HABIT="tells")
        return "asked" in xputrace(*command, "--", program, "shapes", env=env).stdout

    assert asks("check", "--keep", "trace")
    assert not asks("check")
    assert not asks("record", "-o", "trace", "--no-device-times")
    assert summary("trace")["kernels"][0]["device_ns"] is None


def test_work_under_sycl_is_counted_once_at_its_line():
    source = "sycl_workloads.cpp"
    options = {"options": ["--stacks=commands"], "env": sycl_environment()}
    record("trace", compile_sycl(source, "-fsycl-device-code-split=per_kernel"), "usm", **options)
    figures = summary("trace")
    assert {name: (row["count"], row["timed"]) for name, row in work(figures).items()} == {
        "kernels::scale<int>": (3, 3),
        "host-to-device": (1, 1),
        "device-to-host": (1, 1),
        "fill": (1, 1),
    }
    (line,) = (row for row in figures["lines"] if row["kind"] == "kernel")
    assert line["file"].endswith(source)
    assert line["device_ns"] == figures["kernels"][0]["device_ns"]


def test_lines_bandwidth_and_the_device_s_share(program):
    command = ("summary", "--format=json", "-o", "out", "--", program, "profiled")
    xputrace(*command, env=pocl_environment())
    figures = json.loads(Path("out").read_text())
    (line,) = (row for row in figures["lines"] if row["kind"] == "kernel")
    assert (line["line"], line["count"]) == (line_of(SOURCE, "launch"), 5)
    for row in figures["transfers"]:
        assert row["bytes_per_second"] == row["bytes"] * 10**9 // row["device_ns"]
    (device,) = figures["devices"]
    assert device["busy_ns"] == sum(row["device_ns"] for row in work(figures).values())
    waits = ("clWaitForEvents", "clEnqueueReadBuffer")
    assert figures["host_wait_ns"] == sum(
        row["total_ns"] for row in figures["calls"] if row["name"] in waits
    )


@pytest.mark.parametrize(
    ("scenario", "bound"),
    [(name, name) for name in ("kernels", "transfers", "host", "builds")]
    + [("callbacks", "launches")],
)
def test_the_verdict(program, scenario, bound):
    env = on_device(DEVICE_HABIT="slow-launches" if bound == "launches" else "")
    screen = xputrace("run", "--keep", "trace", program, scenario, env=env).stderr
    verdict = summary("trace")["verdict"]
    assert verdict["steady_bound_by"] == bound
    steady = ("kernels", "transfers", "builds", "waits", "launches", "host")
    assert sum(verdict[f"{use}_ns"] for use in steady) == verdict["steady_ns"]
    assert verdict["start_up_ns"] > verdict["start_up_builds_ns"] > 0
    assert all(line in screen for line in verdict["text"])
    assert len(screen.splitlines()) <= 40


def test_the_hosts_time_before_the_first_command_can_decide_the_verdict(program):
    run(program, "nameless", env=pocl_environment())
    record("trace", "sh", "-c", 'sleep 5; exec "$0" nameless', program)
    verdict = summary("trace")["verdict"]
    assert verdict["bound_by"] == "host"
    assert verdict["start_up_ns"] > 5 * 10**9


def test_run_names_the_costliest_advice(program):
    screen = xputrace(program, "shapes", env=pocl_environment()).stderr
    assert re.search(r"costliest advice: pageable-transfer, .* at \S*opencl_times.c:\d+", screen)


def test_a_needless_wait_costs_the_pause_after_it_and_not_the_work(program):
    record("trace", program, "waits")
    report = json.loads(xputrace("check", "--format=json", "trace").stdout)
    (advice,) = (each for each in report["findings"] if each["rule"] == "redundant-sync")
    made = [c for c in records("trace") if c["name"] in ("clFinish", "clEnqueueNDRangeKernel")]
    pairs = zip(made[1::2], made[2::2], strict=False)
    pauses = [launch["begin_ns"] - wait["end_ns"] for wait, launch in pairs]
    assert advice["cost"]["time_ns"] == sum(pauses)


def split(by):
    return json.loads(xputrace("summary", "--format=json", "--by", by, "trace").stdout)


def test_rows_are_split(program):
    record("trace", program, "shapes")

    def parts(table, by):
        assert all(row["timed"] == row["count"] for row in split(by)[table])
        return {row[by]: row["count"] for row in split(by)[table]}

    assert parts("kernels", "shape") == {"8x4 / 2x2": 3, "8": 1}
    assert parts("kernels", "size") == {"32 items": 3, "8 items": 1}
    assert parts("transfers", "size") == {"1 MiB": 1, "64 bytes": 1}
    assert parts("kernels", "queue") == {"queue#1": 3, "queue#2": 1}
    assert parts("kernels", "device") == {summary("trace")["devices"][0]["name"]: 4}
    assert "tiny  [8x4 / 2x2]" in xputrace("summary", "--by=shape", "trace").stdout


def test_ranges():
    headers = CACHE / "cuda" / "targets" / "x86_64-linux" / "include"
    if not (headers / "nvtx3").exists():
        missing("NVTX", "install micromamba, mamba or conda, then run `make test`")
    record("trace", compile_program("opencl_in_ranges.c", "-idirafter", headers))
    figures = split("range")
    kernels = {row["range"]: row for row in figures["kernels"]}
    ranges = {row["name"]: row for row in figures["ranges"]}
    assert {name: row["count"] for name, row in kernels.items()} == {
        None: 1,
        "step": 3,
        "step / inner": 6,
    }
    assert {name: (row["count"], row["launches"]) for name, row in ranges.items()} == {
        "step": (3, 9),
        "step / inner": (3, 6),
        "never closed": (1, 0),
    }
    inside = kernels["step"]["device_ns"] + kernels["step / inner"]["device_ns"]
    assert ranges["step"]["device_ns"] == inside
    assert ranges["never closed"]["host_ns"] > 0


def test_a_kernel_s_name_stays_text(program):
    name = '=1+1,"<b>\x1b[2J\n\udcff'
    record(
        "trace", program, "nameless", options=["--stacks=commands"], env=on_device(KERNEL_NAME=name)
    )
    record("other", program, "shapes")
    for command in (("summary",), ("summary", "-v"), ("diff", "other")):
        assert r'=1+1,"<b>\x1b[2J\n\xff' in xputrace(*command, "trace").stdout
    as_json = name.replace("\udcff", "\ufffd")
    assert summary("trace")["kernels"][0]["name"] == as_json
    changes = json.loads(xputrace("diff", "--format=json", "other", "trace").stdout)
    assert as_json in [row["name"] for row in changes["kernels"]]
    rows = csv.DictReader(xputrace("summary", "--format=csv", "trace").stdout.splitlines())
    names = [row["name"] for row in rows if row["kind"] in ("kernel", "line")]
    assert names == ["'" + r'=1+1,"<b>\x1b[2J\n\xff'] * 2


def is_asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"


def test_a_slow_view_shows_a_bar_and_takes_it_away(program):
    """The view is held up by an output that nobody reads yet."""
    record("trace", program, "shapes")
    os.mkfifo("out")
    master, terminal = pty.openpty()
    shown = b""
    options = {"stderr": terminal, "env": pocl_environment(TERM="xterm")}
    with started(XPUTRACE, "summary", "-o", "out", "trace", **options) as view:
        os.close(terminal)
        while not is_asleep(view.pid):
            time.sleep(0.01)
        time.sleep(1.1)
        assert "Kernels" in Path("out").read_text()
        # A terminal ends with an error, not with an empty read.
        with suppress(OSError):
            while part := os.read(master, 4096):
                shown += part
    os.close(master)
    assert re.fullmatch(rb"(\rreading \[[#.]+\] +\d+%[^\r\n]*)+\r\x1b\[K", shown)
