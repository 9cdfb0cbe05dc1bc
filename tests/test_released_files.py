"""Files that a release wrote must open for good. Never make them again.

keep_released_files.py makes the archives released-*.tar.xz. format-1.tar.xz has more of version 1:
a recording of examples/demo.c, and a Python program, each with its baseline and suppressions.
"""

import json
import tarfile
from pathlib import Path

import output_keys
import pytest
from checking import check_json, faults
from keep_released_files import CALLS_KEPT, archives_for
from support import ROOT, XPUTRACE, record, summary, xputrace

RECORDINGS = ROOT / "tests" / "recordings"
APIS = {
    "opencl": {"opencl"},
    "sycl": {"sycl", "ur", "opencl"},
    "cuda": {"cuda"},
    "level-zero": {"level-zero"},
    "nvtx": {"nvtx", "opencl"},
}
RUNS = ("job", "ranges", "window", "dropped-start", "crash", "polls", "python")
OF_APIS = [f"released-{version}/{api}" for version in (1, 2) for api in APIS]
OF_RUNS = [f"released-2-runs/{run}" for run in RUNS]
WITH_A_LEAK = [*OF_APIS, *(f"released-2-runs/{run}" for run in ("job", "ranges", "python"))]


def unpack(archive, folder="."):
    with tarfile.open(RECORDINGS / f"{archive}.tar.xz") as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for archive in {Path(each).parent for each in OF_APIS + OF_RUNS}:
        unpack(archive, folder / archive)
    return folder


@pytest.fixture(params=OF_APIS + OF_RUNS)
def kept(request, unpacked, monkeypatch, _in_own_folder):
    """The name of a kept folder, which is the current one."""
    monkeypatch.chdir(unpacked / request.param)
    return Path(request.param).name


def stored(name):
    return json.loads(Path(name).read_text())


def first_records(text):
    return [json.loads(line) for line in text.splitlines()[:CALLS_KEPT]]


def reduced(new, old):
    """`new` without the keys that were added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: reduced(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [reduced(*pair) for pair in zip(new, old, strict=True)]
    return new


def outline(findings):
    keys = ("rule", "severity", "api", "call", "count", "location", "ranks")
    return [[finding.get(key) for key in keys] for finding in findings]


def test_the_format_that_is_written_has_its_files():
    record("trace", "true")
    for archive, folders in archives_for("trace").items():
        assert archive.exists(), "run tests/keep_released_files.py"
        name = archive.name.removesuffix(".tar.xz")
        assert {f"{name}/{folder}" for folder in folders} <= {*OF_APIS, *OF_RUNS}


def test_every_call_and_note_reads_as_it_did(kept):
    old = first_records(Path("calls.jsonl").read_text())
    new = first_records(xputrace("export", "--format=jsonl", "recording").stdout)
    assert {each["api"] for each in old} >= APIS.get(kept, {"opencl"})
    assert reduced(new, old) == old


def test_the_summary_has_all_that_it_had(kept):
    old, new = stored("summary.json"), summary("recording")
    assert output_keys.of_json(old) <= output_keys.of_json(new)
    assert old["calls"] and old["complete"] == (kept not in ("window", "dropped-start", "crash"))
    counted = "complete lost_calls dropped_calls processes calls kernels transfers memory ranks"
    for key in old.keys() & counted.split():
        assert reduced(new[key], old[key]) == old[key], key


def test_the_faults_are_the_same(kept):
    old, new = faults(stored("baseline.json")), faults(check_json("recording", status=None)[0])
    assert output_keys.of_json(old) <= output_keys.of_json(new)
    assert outline(reduced(new, old)) == outline(old)


@pytest.mark.parametrize("kept", WITH_A_LEAK, indirect=True)
@pytest.mark.parametrize("option", ["--baseline=baseline.json", "--suppressions=suppressions.txt"])
def test_what_was_accepted_stays_hidden(kept, option):
    accepted = faults(stored("baseline.json"))
    assert "memory-leak" in [each["rule"] for each in accepted]
    report = check_json(option, "recording", status=0)[0]
    assert faults(report) == []
    assert report["suppressed"] + report["in_baseline"] >= len(accepted)


@pytest.mark.parametrize("kept", OF_RUNS, indirect=True)
def test_each_output_keeps_its_keys_and_columns(kept):
    for arguments, keys in stored("keys.json").items():
        assert set(keys) - output_keys.of_view(XPUTRACE, arguments, ".") == set(), arguments


def test_every_view_opens_it(kept, tmp_path):
    exports = ("perfetto", "chrome", "sqlite", "folded", "dot")
    views = [["log"], ["summary"], ["report"], *(["export", "--format", each] for each in exports)]
    same = ["diff", "--allow-incomplete", "--fail-if=parting,calls,new-findings", "recording"]
    for view in [*views, same]:
        output = tmp_path / view[-1]
        assert "warning" not in xputrace(*view, "-o", output, "recording").stderr
        assert output.stat().st_size > 0


@pytest.mark.parametrize(
    "source", [("demo.data",), ("--", "/usr/bin/python3", "leak.py")], ids=["demo", "python"]
)
@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
def test_the_first_baselines_and_suppressions_still_hide(source, option):
    unpack("format-1")
    file = Path(source[-1]).with_suffix(".json" if option == "--baseline" else ".txt")
    assert check_json(*source, status=1)[0]["findings"]
    assert check_json(option, file, *source, status=0)[0]["findings"] == []
