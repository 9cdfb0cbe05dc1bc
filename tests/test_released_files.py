"""Files that the first release wrote, in format 1, must open for good. Never make them again.

The archive has a recording of examples/demo.c on pocl with that release's own summary, findings and
suppressions of it, and a baseline and suppressions of the Python program beside them.
"""

import json
import tarfile
from pathlib import Path

import pytest
from checking import check_json
from support import ROOT, calls, summary


@pytest.fixture(autouse=True)
def _unpacked():
    with tarfile.open(ROOT / "tests" / "recordings" / "format-1.tar.xz") as archive:
        archive.extractall()


def stored(name):
    return json.loads(Path(name).read_text())


def test_the_summary_has_all_that_it_had():
    old, new = stored("summary.json"), summary("demo.data")
    assert new["complete"] and len(calls("demo.data")) == old["processes"][0]["calls"] > 0
    for table in ("calls", "kernels", "transfers"):
        pairs = zip(old[table], new[table], strict=True)
        assert all(before.items() <= after.items() for before, after in pairs)


def test_the_findings_are_the_same():
    def outline(report):
        return [(each["rule"], each["call"], each["count"]) for each in report["findings"]]

    assert outline(check_json("demo.data", status=1)[0]) == outline(stored("demo.json")) != []


@pytest.mark.parametrize(
    "source", [("demo.data",), ("--", "/usr/bin/python3", "leak.py")], ids=["demo", "python"]
)
@pytest.mark.parametrize("option", ["--baseline", "--suppressions"])
def test_what_was_accepted_stays_hidden(source, option):
    file = Path(source[-1]).with_suffix(".json" if option == "--baseline" else ".txt")
    assert check_json(*source, status=1)[0]["findings"]
    assert check_json(option, file, *source, status=0)[0]["findings"] == []
