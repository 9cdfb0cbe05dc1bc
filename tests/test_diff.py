"""`diff`, on versions of one program whose differences are known."""

import json
import shutil
from pathlib import Path

import pytest
from support import compile_program, line_of, pocl_environment, record, xputrace

SOURCE = "opencl_versions.c"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, program = tmp_path_factory.mktemp("runs"), compile_program(SOURCE)
    for change in ("base", "again", "larger", "longer", "swapped", "leaky", "encore"):
        record(folder / change, program, change, options=["--no-compress"])
    record(folder / "untimed", program, options=["--no-device-times"])
    record(folder / "stacks", program, "leaky", options=["--stacks=none"])
    record(folder / "killed", program, "killed", status=None)
    return folder


def diff(runs, old, new, *options, status=0):
    result = xputrace("diff", "--format=json", *options, runs / old, runs / new, status=status)
    return json.loads(result.stdout)


def both(pair):
    return pair["old"], pair["new"]


def test_two_runs_of_one_program_do_not_part(runs):
    changes = diff(runs, "base", "again", "--fail-if=parting,bytes,launches,new-findings")
    assert (changes["parting"], changes["findings"], changes["failed"]) == (None, [], [])
    assert "do not part" in xputrace("diff", runs / "base", runs / "again").stdout


def test_bytes_and_memory(runs):
    changes = diff(runs, "base", "larger")
    assert both(changes["totals"]["bytes"]) == (4096, 8192)
    assert both(changes["totals"]["peak_bytes"]) == (3 * 4096, 4 * 4096)
    assert [both(row["bytes"]) for row in changes["transfers"]] == [(4096, 8192)]
    parting = changes["parting"]
    assert (parting["parameter"], parting["new"]["name"]) == ("size", "clCreateBuffer")
    assert parting["old"]["location"]["line"] == line_of(SOURCE, "first")


def test_launches(runs):
    changes = diff(runs, "base", "longer")
    assert [(row["name"], both(row["count"])) for row in changes["kernels"]] == [
        ("set_fields", (4, 6))
    ]
    counts = {row["name"]: both(row["count"]) for row in changes["calls"]}
    assert counts["clEnqueueNDRangeKernel"] == (4, 6)
    names = [changes["parting"][side]["name"] for side in ("old", "new")]
    assert names == ["clEnqueueMarkerWithWaitList", "clEnqueueNDRangeKernel"]


def test_handles_are_compared_by_number(runs):
    text = xputrace("diff", runs / "base", runs / "swapped").stdout
    old, new = (line for line in text.splitlines() if "clSetKernelArg(" in line)
    assert ("buffer#1" in old, "buffer#2" in new, "at `arg_value`" in text) == (True,) * 3


@pytest.mark.parametrize(
    ("old", "new", "ended"), [("base", "encore", "old"), ("encore", "base", "new")]
)
def test_one_run_goes_on(runs, old, new, ended):
    parting = diff(runs, old, new)["parting"]
    assert parting[ended] is None
    assert parting["new" if ended == "old" else "old"]["name"] == "clUnloadPlatformCompiler"


def test_findings_come_and_go(runs):
    (come,) = diff(runs, "base", "leaky")["findings"]
    (gone,) = diff(runs, "leaky", "base")["findings"]
    assert (come["rule"], both(come["count"]), both(gone["count"])) == (
        "memory-leak",
        (0, 1),
        (1, 0),
    )
    assert come["location"]["line"] == line_of(SOURCE, "second")
    assert diff(runs, "leaky", "stacks")["findings"] == []


def test_a_killed_run_is_called_so_and_mends_no_leak(runs):
    assert "killed by signal 9" in xputrace("diff", runs / "leaky", runs / "killed").stdout
    assert diff(runs, "leaky", "killed")["findings"] == []


def test_a_killed_run_passes_no_threshold(runs):
    command = ("diff", "--fail-if=bytes", runs / "leaky", runs / "killed")
    assert "was killed" in xputrace(*command, status=125).stderr
    xputrace(*command, "--allow-incomplete")


@pytest.mark.parametrize(
    ("condition", "failed"),
    [
        ("launches:s<a, b<c>>", ["launches:s<a, b<c>>"]),
        ("launches:s<a, b<c>>>2,launches>1", ["launches>1"]),
        ("launches:s<*>,bytes", ["launches:s<*>"]),
        ("launches:s<*>1,launches:s<*,bytes", ["launches:s<*>1", "launches:s<*"]),
    ],
)
def test_a_pattern_may_be_a_template_s_name(runs, condition, failed):
    for name in ("base", "longer"):
        for path in shutil.copytree(runs / name, Path(name)).glob("*.process/*"):
            path.write_bytes(path.read_bytes().replace(b"set_fields", b"s<a, b<c>>"))
    changes = diff(Path(), "base", "longer", "--fail-if", condition, status=1)
    assert [failure.split(": ")[0] for failure in changes["failed"]] == failed


@pytest.mark.parametrize(
    ("new", "condition", "status"),
    [
        ("longer", "launches", 1),
        ("longer", "launches>1", 1),
        ("longer", "launches>2", 0),
        ("longer", "launches > +49%", 1),
        ("longer", "launches>50%", 0),
        ("longer", "launches:s*>1", 1),
        ("longer", "calls:clCreate*", 0),
        ("larger", "launches,peak-memory>3KiB", 1),
        ("larger", "bytes>4KiB", 0),
        ("larger", "wall-time>1000s", 0),
        ("leaky", "new-errors", 1),
        ("swapped", "parting", 1),
    ],
)
def test_thresholds(runs, new, condition, status):
    assert len(diff(runs, "base", new, "--fail-if", condition, status=status)["failed"]) == status


def test_what_shrinks_passes(runs):
    assert diff(runs, "longer", "base", "--fail-if=launches")["failed"] == []


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("lunches>1", "launches"),
        ("bytes>5ms", "5ms"),
        ("wall-time>5", "5ms"),
        ("calls>-1", "-1"),
        ("peak-memory:x", "no rows"),
        ("launches:absent", "neither run"),
        ("kernel-time>10%", "not measured in the new run"),
    ],
)
def test_a_threshold_that_cannot_be_judged_fails(runs, condition, cause):
    result = xputrace("diff", "--fail-if", condition, runs / "base", runs / "untimed", status=125)
    assert cause in result.stderr


def test_the_new_run_may_be_a_program(runs):
    command = ("--fail-if=launches", "--error-exitcode=7", "--", compile_program(SOURCE), "longer")
    result = xputrace("diff", runs / "base", *command, env=pocl_environment(), status=7)
    assert "failed: launches: 4 -> 6 (+50%)" in result.stderr


@pytest.mark.parametrize(
    ("operands", "cause"),
    [
        (["base"], "two recordings"),
        (["base", "absent"], "absent"),
        (["a", "b", "c"], "two operands"),
    ],
)
def test_operands(runs, operands, cause):
    assert cause in xputrace("diff", *operands, cwd=runs, status=125).stderr
