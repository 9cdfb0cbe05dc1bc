"""A race in PyTorch, and PyTorch's own profiler beside xputrace."""

from functools import cache
from pathlib import Path

import pytest
from gpu_support import SOURCES, errors, needs_gpu_or_replay, script, trace

pytestmark = needs_gpu_or_replay

RACE = "torch_race.py"
CONSUMERS = ("product", "sum", "matmul")


def line_of(name):
    lines = (SOURCES / RACE).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# line: {name}"))
    return RACE, number


def place(location):
    return location and (Path(location["file"] or "").name, location["line"])


@cache
def race(form):
    return trace(f"torch-race-{form}", *script(RACE, form))


@pytest.mark.xdist_group("race")
@pytest.mark.parametrize("consumer", CONSUMERS)
def test_a_missing_wait_stream_is_found_at_its_line(consumer):
    report = race("faulty").check()
    races = {place(each["location"]): each for each in report["findings"] if each["rule"] == "race"}
    assert line_of(consumer) in races, errors(report)
    found = races[line_of(consumer)]
    assert found["severity"] == "error"
    assert line_of("copy") in [place(item["location"]) for item in found["related"]]


@pytest.mark.xdist_group("race")
def test_a_missing_wait_stream_gives_no_other_error():
    race("faulty").output()
    found = errors(race("faulty").check())
    assert len(found) == len(CONSUMERS), found


def test_with_wait_stream_it_is_clean():
    assert race("correct").output() == "2.0 262144.0 512.0\n"
    assert errors(race("correct").check()) == []


@cache
def profiled():
    return trace("torch-profiler", *script("torch_workloads.py", "profiled"))


@pytest.mark.xdist_group("profiler")
def test_the_programs_own_profiler_gets_all_its_kernels():
    assert profiled().output() == "the profiler saw 200 kernels\nchecksum 350\n"


@pytest.mark.xdist_group("profiler")
def test_the_summary_says_that_cupti_was_handed_over():
    assert "CUPTI" in profiled().view("summary").stderr


@pytest.mark.xdist_group("profiler")
def test_all_launches_are_counted_and_the_earlier_ones_timed():
    kernels = profiled().summary()["kernels"]
    assert sum(row["count"] for row in kernels) == 1 + 100 + 250
    assert sum(row["count"] for row in kernels if row["device_ns"]) >= 1 + 100
