"""Files that a release wrote must open for good. Never make them again.

keep_released_files.py makes a released-N.tar.xz for each version of the format. format-1.tar.xz has
more of the first: a recording of examples/demo.c, and a Python program, each with its baseline and
suppressions.
"""

import json
import tarfile
from pathlib import Path

import pytest
from checking import check_json, faults
from keep_released_files import RECIPES, archive_for
from support import ROOT, record, records, summary, xputrace

RECORDINGS = ROOT / "tests" / "recordings"
KEPT = [(archive, api) for archive in sorted(RECORDINGS.glob("released-*")) for api in RECIPES]
BENEATH = {"sycl": {"ur", "opencl"}, "nvtx": {"opencl"}}


def unpack(archive):
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall()


@pytest.fixture(params=KEPT, ids=lambda pair: f"{pair[0].name.split('.')[0]}-{pair[1]}")
def kept(request, monkeypatch, _in_own_folder):
    """The name of an API, whose folder is the current one."""
    archive, api = request.param
    unpack(archive)
    monkeypatch.chdir(api)
    return api


def stored(name):
    return json.loads(Path(name).read_text())


def reduced(new, old):
    """`new` without the keys that were added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: reduced(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [reduced(*pair) for pair in zip(new, old, strict=True)]
    return new


def key_paths(value, path=""):
    if isinstance(value, list):
        return {each for item in value for each in key_paths(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in items))


def outline(report):
    return [
        (each["rule"], each["severity"], each["api"], each["call"], each["count"], each["location"])
        for each in faults(report)
    ]


def test_the_format_that_is_written_has_its_files():
    record("trace", "true")
    assert archive_for("trace").exists(), "run tests/keep_released_files.py"


def test_every_call_and_note_reads_as_it_did(kept):
    old = [json.loads(line) for line in Path("calls.jsonl").read_text().splitlines()]
    assert {each["api"] for each in old} == {kept, *BENEATH.get(kept, ())}
    assert reduced(records("recording"), old) == old


def test_the_summary_has_all_that_it_had(kept):
    old, new = stored("summary.json"), summary("recording")
    assert key_paths(old) <= key_paths(new)
    assert old["complete"] and old["calls"] and old["memory"]
    for key in ("complete", "lost_calls", "processes", "calls", "kernels", "transfers", "memory"):
        assert reduced(new[key], old[key]) == old[key]


def test_the_faults_are_the_same(kept):
    old, new = stored("baseline.json"), check_json("recording", status=1)[0]
    assert key_paths(faults(old)) <= key_paths(faults(new))
    assert outline(reduced({"findings": faults(new)}, {"findings": faults(old)})) == outline(old)
    assert "memory-leak" in [each["rule"] for each in faults(old)]


@pytest.mark.parametrize("option", ["--baseline=baseline.json", "--suppressions=suppressions.txt"])
def test_what_was_accepted_stays_hidden(kept, option):
    report = check_json(option, "recording", status=0)[0]
    assert faults(report) == []
    assert report["suppressed"] + report["in_baseline"] >= len(faults(stored("baseline.json")))


def test_every_view_opens_it(kept):
    exports = ("perfetto", "chrome", "sqlite", "folded", "dot")
    views = [["log"], ["summary"], ["report"], *(["export", "--format", each] for each in exports)]
    for view in [*views, ["diff", "--fail-if=parting,calls,new-findings", "recording"]]:
        assert xputrace(*view, "-o", view[-1] + ".out", "recording").stderr.count("warning") == 0
        assert Path(view[-1] + ".out").stat().st_size > 0


@pytest.mark.parametrize(
    "source", [("demo.data",), ("--", "/usr/bin/python3", "leak.py")], ids=["demo", "python"]
)
@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
def test_the_first_baselines_and_suppressions_still_hide(source, option):
    unpack(RECORDINGS / "format-1.tar.xz")
    file = Path(source[-1]).with_suffix(".json" if option == "--baseline" else ".txt")
    assert check_json(*source, status=1)[0]["findings"]
    assert check_json(option, file, *source, status=0)[0]["findings"] == []
