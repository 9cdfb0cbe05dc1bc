"""The summary's figures, for a program whose counts and sizes are known."""

import csv
import math
import re
from collections import Counter

import pytest
from support import calls, compile_program, record, summary, xputrace

KIB = 1024
COUNTS = {
    "clCreateBuffer": (3, 0),
    "clEnqueueWriteBuffer": (3, 0),
    "clEnqueueReadBuffer": (3, 1),
    "clEnqueueNDRangeKernel": (7, 0),
    "clFlush": (1000, 0),
}
KERNELS = {"first": 5, "second": 2}
TRANSFERS = {
    "host-to-device": (3, 12 * KIB),
    "device-to-host": (2, 2 * KIB),
    "device-to-device": (1, 8 * KIB),
}
PEAK = 80 * KIB


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    record(folder, compile_program("opencl_known_work.c"))
    return folder


def test_json(recording):
    figures = summary(recording)
    counts = {row["name"]: (row["count"], row["errors"]) for row in figures["calls"]}
    assert {name: counts[name] for name in COUNTS} == COUNTS
    assert {row["name"]: row["count"] for row in figures["kernels"]} == KERNELS
    assert {r["direction"]: (r["count"], r["bytes"]) for r in figures["transfers"]} == TRANSFERS
    assert figures["memory"]["peak_bytes"] == PEAK
    assert (figures["complete"], figures["lost_calls"]) == (True, 0)


def test_the_summary_counts_the_calls_of_the_export(recording):
    figures, exported = summary(recording), calls(recording)
    counts = {row["name"]: row["count"] for row in figures["calls"]}
    assert counts == Counter(call["name"] for call in exported)
    (process,) = figures["processes"]
    assert (process["pid"], process["calls"]) == (exported[0]["pid"], len(exported))
    assert process["command"].endswith("opencl_known_work")


def test_times_are_those_of_the_exported_calls(recording):
    exported = calls(recording)
    for row in summary(recording)["calls"]:
        times = sorted(c["end_ns"] - c["begin_ns"] for c in exported if c["name"] == row["name"])
        assert (row["total_ns"], row["min_ns"], row["max_ns"]) == (sum(times), times[0], times[-1])
        assert row["mean_ns"] == pytest.approx(sum(times) / len(times), abs=1)
        for key, share in (("median_ns", 0.5), ("p99_ns", 0.99)):
            # Quantiles come from a histogram, so that memory does not grow with the run.
            exact = times[math.ceil(share * len(times)) - 1]
            assert row[key] == pytest.approx(exact, rel=0.02, abs=1), (row["name"], key)


def test_csv(recording):
    text = xputrace("summary", "--format", "csv", recording).stdout
    rows = {(row["kind"], row["name"]): row for row in csv.DictReader(text.splitlines())}

    def numbers(kind, name, *columns):
        return tuple(int(rows[kind, name][column]) for column in columns)

    assert not any(None in row or None in row.values() for row in rows.values())
    assert {name: numbers("call", name, "count", "errors") for name in COUNTS} == COUNTS
    assert {name: numbers("kernel", name, "count")[0] for name in KERNELS} == KERNELS
    assert {name: numbers("transfer", name, "count", "bytes") for name in TRANSFERS} == TRANSFERS
    assert numbers("peak-memory", "all", "bytes") == (PEAK,)


@pytest.mark.parametrize(
    "row",
    [
        "count errors total mean min median p99 max function",
        "1,000 0 (TIME ){6}clFlush",
        "3 1 (TIME ){6}clEnqueueReadBuffer",
        "5 (TIME ){4}first",
        r"3 12 KiB [\d.]+ .iB/s (TIME ){3}host-to-device",
        "Peak memory: 80 KiB.*",
    ],
)
def test_text(recording, row):
    text = xputrace("summary", recording).stdout
    pattern = row.replace("TIME", r"[\d.]+ [num]?s")
    assert any(re.fullmatch(pattern, " ".join(line.split())) for line in text.splitlines()), text
