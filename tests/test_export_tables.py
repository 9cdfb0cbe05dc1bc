"""The exports that are no timelines: sqlite, folded and programs."""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from checking import check_json
from exporting import ODD_SHOWN, TIMELINE, export, node, recorded
from level_zero import level_zero_environment, level_zero_program
from support import (
    ROOT,
    calls,
    compile_program,
    line_of,
    record,
    records,
    run,
    summary,
    tool,
    xputrace,
)
from test_damage import damage
from test_nvtx import build as nvtx_program


def select(database, query):
    text = run(tool("sqlite3"), "-json", "-bail", database, query).stdout
    return [tuple(row.values()) for row in json.loads(text or "[]")]


@pytest.mark.parametrize("scenario", ["diamond", "killed", "sycl:usm"])
def test_the_database_has_each_call_as_jsonl_has_it(scenario):
    recording = recorded(scenario)
    database = export("sqlite", recording)
    assert select(database, "pragma integrity_check") == [("ok",)]
    assert select(database, "pragma foreign_key_check") == []
    keys = ("tid", "api", "name", "begin_ns", "end_ns", "depth")
    rows = select(database, f"select {', '.join(keys)}, result, args from calls order by id")
    assert [(*row[:-1], json.loads(row[-1])) for row in rows] == [
        (*(call[key] for key in keys), call["result"], call["args"]) for call in calls(recording)
    ]
    outside = """select count(*) from calls c join calls p on c.parent = p.id
                 where c.begin_ns < p.begin_ns or c.end_ns > p.end_ns or c.depth != p.depth + 1"""
    assert select(database, outside) == [(0,)]


def test_the_database_s_work_is_that_of_the_summary():
    recording = recorded("diamond")
    database, figures = export("sqlite", recording), summary(recording)
    work = "select name, count(*), sum(duration_ns) from executions group by name"
    assert sorted(select(database, work)) == sorted(
        (row.get("name") or row["direction"], row["count"], row["device_ns"])
        for row in figures["kernels"] + figures["transfers"]
    )
    same = "select count(*) from submissions join executions using (call, queue, kind, name)"
    assert select(database, same) == [(20,)]
    lives = """select a.name, bytes, line, freed.name as freer from allocations a
               join calls made on made.id = made_by join locations l on l.id = made.location
               join calls freed on freed.id = freed_by"""
    assert select(database, lives) == [
        (f"buffer#{n}", 65536, line_of(TIMELINE, "buffer"), "clReleaseMemObject") for n in (1, 2)
    ]
    assert select(database, "select max(bytes) from memory") == [(figures["memory"]["peak_bytes"],)]


def test_the_database_has_allocations_in_order_of_making_also_those_never_freed():
    lives = "select rowid, name, freed_by is null from allocations"
    assert select(export("sqlite", recorded("faults")), lives) == [(1, "buffer#1", 1)]
    database = export("sqlite", recorded("threads"))
    makers = select(database, "select made_by from allocations")
    assert makers == select(database, "select id from calls where name = 'clCreateBuffer'")


def test_the_database_s_findings_are_those_of_check():
    recording = recorded("faults")
    query = """select rule, message, line, calls.name from findings join calls on begin_ns = time_ns
               join locations on locations.id = findings.location order by findings.rowid"""
    assert select(export("sqlite", recording), query) == [
        (f["rule"], f["message"], f["location"]["line"], f["call"])
        for f in check_json(recording, status=1)[0]["findings"]
    ]


def test_the_database_has_ranges_and_marks():
    record("trace", nvtx_program(), "domains")
    query = "select kind, domain, name, duration_ns > 0 from ranges order by begin_ns"
    assert select(export("sqlite", "trace"), query) == [
        ("range", "solver", "step", 1),
        ("mark", "mesh", "refine", 0),
        ("range", "mesh", "load", 1),
    ]
    record("nested", nvtx_program(), "two-copies", nvtx_program("-shared", "-fPIC"))
    query = "select kind, depth from ranges order by begin_ns"
    assert select(export("sqlite", "nested"), query) == [("range", 0), ("mark", 1), ("mark", 0)]


def test_the_manual_names_each_column_and_its_queries_run():
    manual = (ROOT / "docs" / "exports.md").read_text()
    database = export("sqlite", recorded("faults"))
    columns = """select t.name, c.name as col from sqlite_schema t, pragma_table_xinfo(t.name) c"""
    for table, column in select(database, columns):
        (row,) = re.findall(rf"^\| `{table}` \|.*", manual, re.M)
        assert f"`{column}`" in row, table
    queries = re.search(r"```sql\n(.*?)```", manual, re.S)[1].split(";")[:-1]
    assert len(queries) > 3
    for query in queries:
        assert select(database, f" {query}"), query


def test_a_database_goes_through_a_pipe_and_over_an_old_file():
    recording = recorded("diamond")
    arguments = ("export", "--format", "sqlite", recording)
    Path("piped").write_bytes(xputrace(*arguments, encoding=None, errors=None).stdout)
    for _ in range(2):
        xputrace(*arguments, "-o", ":memory:")
    for database in ("piped", "./:memory:"):
        assert select(database, "select count(*) from calls") == [(len(calls(recording)),)]
    full = xputrace(*arguments, "-o", "/dev/full", status=125, stdout=subprocess.DEVNULL)
    assert "No space left" in full.stderr


def stacks(recording, *options):
    lines = Path(export("folded", recording, *options)).read_text().splitlines()
    pairs = [line.rsplit(" ", 1) for line in lines]
    assert len({frames for frames, _ in pairs}) == len(pairs)
    return {tuple(frames.split(";")): int(weight) for frames, weight in pairs}


def test_stacks_weigh_each_call_s_own_time():
    recording = recorded("sycl:usm")
    weights = stacks(recording)
    outermost = [call for call in calls(recording) if call["depth"] == 0]
    assert sum(weights.values()) == sum(call["end_ns"] - call["begin_ns"] for call in outermost)
    assert ("urEnqueueKernelLaunch", "clEnqueueNDRangeKernel") in {stack[-2:] for stack in weights}


def test_speedscope_shows_the_device_s_time_under_the_user_s_lines():
    recording = recorded("diamond")
    weights = stacks(recording, "--weight", "device")
    (slow,) = (stack for stack in weights if stack[-1] == "slow")
    assert slow[:2] == ("opencl_timeline", "main")
    assert slow[-5:-3] + slow[-2:] == ("fork_and_join", "launch", "clEnqueueNDRangeKernel", "slow")
    frames = node("speedscope.mjs", tool("chromium"), "export.folded")
    for kernel in summary(recording)["kernels"]:
        assert frames[kernel["name"]] == [kernel["device_ns"]] * 2
    assert frames["main"] == [sum(weights.values()), 0]


def test_the_device_s_time_is_no_weight_where_it_was_not_taken():
    record("untimed", compile_program(TIMELINE), "diamond", options=["--no-device-times"])
    result = xputrace("export", "--format=folded", "--weight=device", "untimed", status=125)
    assert "needs device times" in result.stderr


def written(recording):
    return {path.name: path.read_bytes() for path in Path(export("programs", recording)).iterdir()}


def test_each_program_is_written_with_its_options_and_log():
    files = written(recorded("builds"))
    first, second = "process1-opencl-program1", "process1-opencl-program2"
    assert b"mind the gap" in files.pop(f"{first}.build1.log")
    assert b"error" in files.pop(f"{second}.build1.failed.log")
    assert files == {
        f"{first}.cl": b"#warning mind the gap\nkernel void k() {}\n",
        f"{first}.build1.options": b"-DFIRST=1\n",
        f"{second}.cl": b"not a kernel\n",
        f"{second}.build1.options": b"-DSECOND=2\n",
    }


def test_a_sycl_program_is_written_once_as_spirv():
    files = written(recorded("sycl:buffers"))
    assert Counter(name.split(".")[-1] for name in files) == {"spv": 2, "options": 2, "log": 2}
    lengths = [
        call["args"]["length"]
        for call in calls(recorded("sycl:buffers"))
        if call["name"] == "urProgramCreateWithIL"
    ]
    assert [len(files[name]) for name in sorted(files) if name.endswith(".spv")] == lengths


def test_odd_text_stays_text():
    recording = recorded("odd_text")
    database = export("sqlite", recording)
    names = "select rtrim(name, '_') from executions union select rtrim(name, '_') from submissions"
    assert select(database, names) == [(ODD_SHOWN,)]
    assert select(database, "select count(*) from calls where not json_valid(args)") == [(0,)]
    (stack,) = stacks(recording, "--weight=device")
    assert stack[-1].rstrip("_") == ODD_SHOWN.replace(";", ",")
    options = written(recording)["process1-opencl-program1.build1.options"]
    assert options.decode() == ODD_SHOWN + "\n"


@pytest.mark.parametrize("scenario", ["faults", "sycl:buffers"])
def test_no_export_or_report_crashes_on_random_damage(scenario):
    formats = ("perfetto", "chrome", "sqlite", "folded", "dot", "programs")
    for seed in range(10):
        chance = random.Random(seed)
        copy = shutil.copytree(recorded(scenario), Path(str(seed)))
        damage(chance.choice(sorted(copy.glob("*.process/0*.*"))), chance)
        for view in (["report"], *(["export", "--format", format] for format in formats)):
            xputrace(*view, "-o", view[-1], copy)
        assert json.loads(Path("chrome").read_text())["traceEvents"], seed
        assert select("sqlite", "select count(*) from processes") == [(1,)], seed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs --format"),
        (["--format=programs"], "give -o DIR"),
        (["--format=programs", "-o", "missing/folder"], "cannot make the folder missing/folder"),
        (["--format=sqlite", "-o", "missing/file"], "cannot write missing/file"),
        (["--format=dot", "--weight=device"], "--weight is for --format folded"),
    ],
)
def test_a_wrong_command_line_names_its_fault(arguments, cause):
    assert cause in xputrace("export", *arguments, recorded("diamond"), status=125).stderr


def test_folded_calls_are_counted_in_jsonl_and_in_the_database():
    record(
        "trace",
        level_zero_program("level_zero_work.c"),
        "poll",
        "clean",
        env=level_zero_environment(),
    )
    folded = [
        (each["api"], each["name"], each["result"], each["count"])
        for each in records("trace")
        if each["type"] == "folded"
    ]
    assert ("level-zero", "zeEventQueryStatus", "ZE_RESULT_NOT_READY", 999) in folded
    query = "select api, name, result, count from folded_calls"
    assert select(export("sqlite", "trace"), query) == folded
    assert xputrace("export", "--format=jsonl", "--api=opencl", "trace").stdout == ""
