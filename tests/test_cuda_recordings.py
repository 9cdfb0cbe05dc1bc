"""The rules and the summary on recordings from a real GPU, which gpu/keep_recordings.py made.

They are judged by the sources that are kept with them, so lines may move in gpu/programs. They are
also the stored recordings of format 1: a release must go on reading them.
"""

import json
import re
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from checking import check_json, faults
from support import ROOT, environment, records, summary, xputrace
from test_rules import scenarios

sys.path.append(str(ROOT / "tests" / "gpu"))

from cuda_scenarios import ALL, forms, mismatches  # noqa: E402
from keep_recordings import PLACE  # noqa: E402

ARCHIVE = ROOT / "tests" / "recordings" / "cuda.tar.xz"
STALE = "the recordings need making again: see tests/gpu/keep_recordings.py"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The archive's files, with PLACE changed to a path as long that means the current folder."""
    folder = tmp_path_factory.mktemp("cuda")
    with tarfile.open(ARCHIVE) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    place = bytes(PLACE)
    for table in folder.glob("recordings/*/*/table"):
        here = b"/proc/self/cwd".ljust(len(place), b"/")
        table.write_bytes(table.read_bytes().replace(place, here))
    return folder


@pytest.fixture(scope="module")
def kept_scenarios(unpacked):
    sources = unpacked.glob("sources/faults_*.cu")
    return {str(scenario): scenario for source in sources for scenario in scenarios(source)}


@pytest.fixture(autouse=True)
def _beside_the_programs(unpacked, _in_own_folder):
    for name in ("programs", "sources", "recordings"):
        Path(name).symlink_to(unpacked / name)


def report(name, *options):
    found, process = check_json(*options, f"recordings/{name}", env=environment(), status=None)
    assert process.returncode == any(each["severity"] == "error" for each in found["findings"])
    assert (found["complete"], found["skipped_rules"]) == (True, [])
    return found


def expectations(scenario):
    return replace(scenario, source=None, line=None, related=list(scenario.related.values()))


@pytest.mark.parametrize("current", ALL, ids=str)
def test_scenario(current, kept_scenarios):
    scenario = kept_scenarios.get(str(current))
    assert scenario and expectations(scenario) == expectations(current), STALE
    wrong = {
        each: mismatches(scenario, each, report(f"{scenario}-{each}")) for each in forms(current)
    }
    assert not any(wrong.values()), json.dumps(wrong, indent=1)


def test_pytorch_without_wait_stream_races_at_each_use():
    lines = enumerate(Path("sources/torch_race.py").read_text().splitlines(), 1)
    marked = {line.split("# line: ")[1]: number for number, line in lines if "# line: " in line}

    def line(location):
        assert Path(location["file"]).name == "torch_race.py"
        return location["line"]

    found = [
        (each["rule"], each["severity"], line(each["location"]), line(earlier["location"]))
        for each in faults(report("torch-race-faulty"))
        for earlier in each["related"][:1] or [each]
    ]
    uses = ("product", "sum", "matmul")
    assert sorted(found) == [("race", "error", marked[use], marked["copy"]) for use in uses]


def test_pytorch_with_wait_stream_is_clean():
    assert faults(report("torch-race-correct")) == []


def test_what_pytorch_keeps_shows_without_the_default_suppressions():
    assert report("torch-race-correct")["suppressed"] > 0
    unsuppressed = report("torch-race-correct", "--no-default-suppressions")
    assert unsuppressed["suppressed"] == 0
    assert {each["rule"] for each in faults(unsuppressed)} == {"memory-leak", "object-leak"}


WORKLOAD = "recordings/static-runtime"


def test_known_work_is_summed_up_and_clean():
    figures = summary(WORKLOAD)
    (kernel,) = figures["kernels"]
    assert (kernel["name"], kernel["count"]) == ("advance(unsigned int*, unsigned int)", 1000)
    transfers = {row["direction"]: (row["count"], row["bytes"]) for row in figures["transfers"]}
    assert transfers == {"host-to-device": (1, 128 << 10), "device-to-host": (1, 128 << 10)}
    counts = {row["name"]: row["count"] for row in figures["calls"]}
    # Ten of the launches are captured in the graph.
    assert (counts["cuLaunchKernel"], counts["cuGraphLaunch"]) == (900 + 10, 10)
    assert (figures["complete"], figures["lost_calls"]) == (True, 0)
    assert faults(report("static-runtime")) == []


def test_the_device_times_add_up_to_what_cupti_gave():
    kinds = ("device_time", "kernel_time")
    times = [line["args"] for line in records(WORKLOAD) if line.get("name") in kinds]
    figures = summary(WORKLOAD)
    rows = figures["kernels"] + figures["transfers"]
    assert len(times) == sum(row["count"] for row in rows) == 1002
    assert all(row["device_ns"] for row in rows)
    total = sum(time["end"] - time["begin"] for time in times)
    assert sum(row["device_ns"] for row in rows) == pytest.approx(total, rel=0.01)


@pytest.mark.parametrize("view", ["log", "summary --by range"])
def test_nvtx_ranges_are_shown(view):
    text = xputrace(*view.split(), WORKLOAD).stdout
    assert "whole-run" in text and "replayed-part" in text


def test_the_log_names_the_runtimes_calls():
    log = xputrace("log", "recordings/memory-copy_past_the_end-faulty").stdout
    assert re.search(r"\bcudaMemcpy\b", log)
