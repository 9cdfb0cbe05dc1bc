"""The filters, which every view takes. What one chooses is held against the unfiltered export."""

import base64
import json
import re
import sqlite3
import tarfile
import zlib
from collections import Counter
from pathlib import Path

import pytest
from checking import check_json
from exporting import export, node, perfetto_rows, recorded
from support import (
    CACHE,
    ROOT,
    XPUTRACE,
    compile_program,
    line_of,
    missing,
    pocl_environment,
    record,
    records,
    run,
    tool,
    xputrace,
)

SOURCE = "opencl_filters.c"
LAUNCH = "clEnqueueNDRangeKernel"


@pytest.fixture(scope="module")
def program():
    return compile_program(SOURCE)


@pytest.fixture(scope="module")
def trace(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters") / "trace"
    record(folder, program, options=["--stacks=commands"])
    return folder


@pytest.fixture(scope="module")
def job(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters") / "job"
    for rank in (0, 1, 5):
        record(folder, program, options=["--job", "one"], env=pocl_environment(PMI_RANK=rank))
    return folder


def chosen(recording, *filters, type="call"):
    lines = xputrace("export", "--format", "jsonl", *filters, recording).stdout.splitlines()
    return [line for line in map(json.loads, lines) if line["type"] == type]


def names(recording, *filters):
    return [call["name"] for call in chosen(recording, *filters)]


def log(recording, *filters):
    return xputrace("log", *filters, recording).stdout.splitlines()


def figures(recording, *filters):
    return json.loads(xputrace("summary", "--format", "json", *filters, recording).stdout)


def refusal(*arguments):
    process = xputrace(*arguments, status=125, env=pocl_environment())
    return process.stderr.splitlines()[-1].removeprefix("xputrace: error: ")


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ("clFinish", "clFinish"),
        ("clEnqueue*Buffer, clSVM*", "clEnqueue.*Buffer|clSVM.*"),
        ("!clGet*,clRelease*", "(?!clGet|clRelease).*"),
        ("clEnqueue*,-*Buffer", "clEnqueue(?!.*Buffer$).*"),
        ("opencl:clSet*", "clSet.*"),
    ],
)
def test_functions_are_chosen_by_pattern(trace, patterns, expected):
    wanted = [call for call in chosen(trace) if re.fullmatch(expected, call["name"])]
    assert wanted
    assert chosen(trace, "--function", patterns) == wanted


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ("memory", "CreateBuffer CreateSubBuffer ReleaseMemObject SVMAlloc SVMFree"),
        ("transfer", "EnqueueWriteBuffer EnqueueCopyBuffer EnqueueReadBuffer EnqueueSVMMemcpy"),
        ("launch,argument", "EnqueueNDRangeKernel SetKernelArg SetKernelArgSVMPointer"),
        ("transfer,!sync", "EnqueueCopyBuffer"),
        ("sync,-transfer", "Finish GetEventInfo WaitForEvents SetUserEventStatus"),
        ("query", "GetPlatformIDs GetDeviceIDs GetEventInfo"),
        ("build", "CreateProgramWithSource BuildProgram"),
        ("!object,command,sync,query,memory,argument", "BuildProgram"),
    ],
)
def test_classes_follow_from_what_calls_do(trace, classes, expected):
    assert set(names(trace, "--class", classes)) == {f"cl{name}" for name in expected.split()}


@pytest.mark.parametrize(
    ("option", "lists", "joined"),
    [
        ("--function", ["clFinish", "clSVM*"], "clFinish,clSVM*"),
        ("--function", ["!*Buffer", "clEnqueue*"], "clEnqueue*,!*Buffer"),
        ("--function", ["!clGet*", "!clRelease*"], "!clGet*,clRelease*"),
        ("--class", ["transfer,!sync", "launch"], "transfer,launch,!sync"),
        ("--object", ["buffer#1", "event#1"], "buffer#1,event#1"),
    ],
)
def test_a_repeated_option_adds_up(trace, option, lists, joined):
    repeated = [word for each in lists for word in (option, each)]
    assert chosen(trace, *repeated) == chosen(trace, option, joined)
    for each in lists:
        assert chosen(trace, *repeated) != chosen(trace, option, each)
    assert xputrace("log", *repeated, trace).stderr.count(option) == len(lists)


def test_thread_time_failure_and_duration(trace):
    everything = chosen(trace)
    (other,) = (call for call in everything if call["tid"] != call["pid"])
    assert chosen(trace, "--tid", other["tid"]) == [other]

    first, last = everything[5]["begin_ns"], everything[20]["begin_ns"]
    assert chosen(trace, "--to", f"{first}ns") == everything[:5]
    assert chosen(trace, "--from", f"{first}ns", "--to", f"{last / 1e9:.9f}") == everything[5:20]
    assert chosen(trace, "--from", f"{last}ns") == everything[20:]

    assert names(trace, "--failed") == ["clEnqueueReadBuffer"]
    durations = sorted(call["end_ns"] - call["begin_ns"] for call in everything)
    slow = [call for call in everything if call["end_ns"] - call["begin_ns"] > durations[-4]]
    assert chosen(trace, "--slower-than", f"{durations[-4]}ns") == slow
    assert names(trace, "--class", "transfer", "--from", f"{first}ns", "--failed") == [
        "clEnqueueReadBuffer"
    ]


@pytest.mark.parametrize(
    ("name", "life"),
    [
        (
            "buffer#1",
            "CreateBuffer EnqueueWriteBuffer SetKernelArg EnqueueNDRangeKernel "
            "EnqueueNDRangeKernel EnqueueCopyBuffer ReleaseMemObject",
        ),
        (
            "buffer#2",
            "CreateBuffer SetKernelArg EnqueueNDRangeKernel CreateSubBuffer EnqueueCopyBuffer "
            "ReleaseMemObject EnqueueReadBuffer",
        ),
        (
            "shared memory#1",
            "SVMAlloc EnqueueSVMMemcpy SetKernelArgSVMPointer EnqueueNDRangeKernel SVMFree",
        ),
        (
            "buffer#3,program#1",
            "CreateProgramWithSource BuildProgram CreateKernel ReleaseProgram "
            "CreateSubBuffer EnqueueCopyBuffer ReleaseMemObject",
        ),
    ],
)
def test_the_life_of_an_object(trace, name, life):
    assert names(trace, "--object", name) == [f"cl{call}" for call in life.split()]


def test_the_logs_lines_are_those_of_the_whole_log(trace):
    process = xputrace("log", "--function", "clRelease*,clSetKernelArg", trace)
    lines = process.stdout.splitlines()
    assert lines == [line for line in log(trace) if re.search(r" cl(Release|SetKernelArg\()", line)]
    total = figures(trace)["processes"][0]["calls"]
    note = f"--function 'clRelease*,clSetKernelArg' chose {len(lines)} of {total} calls"
    assert process.stderr == f"xputrace: note: {note}\n"


def test_counted_calls_are_chosen_only_where_their_function_tells():
    with tarfile.open(ROOT / "tests" / "recordings" / "cuda.tar.xz") as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        name = "recordings/graphs-graph_beside_another_stream-correct"
        tar.extractall(members=[member for member in tar if member.name.startswith(name)])
    counted = chosen(name, type="folded")
    function, count = counted[0]["name"], sum(line["count"] for line in counted)
    assert chosen(name, "--function", function, type="folded") == counted[:1]
    assert chosen(name, "--class", "launch", type="folded") == []
    whole = {row["name"]: row["count"] for row in figures(name)["calls"]}
    (row,) = figures(name, "--function", function)["calls"]
    assert row["count"] == whole[function]

    process = xputrace("log", "--from", "1ns", name)
    assert "counted only" not in process.stdout
    assert f"It cannot judge {count:,} that were only counted" in process.stderr
    # The graph's kernel was given the memory when it was captured.
    assert "cuGraphLaunch" in names(name, "--object", "memory#1")


def test_a_chosen_launch_keeps_its_device_time(trace):
    launches = chosen(trace, "--object", "buffer#1", "--class", "launch")
    notes = chosen(trace, "--object", "buffer#1", "--class", "launch", type="note")
    assert [note["args"]["sequence"] for note in notes] == [call["sequence"] for call in launches]

    query = "select call, begin_ns, end_ns - begin_ns from executions where kind = 'kernel'"
    whole = sqlite3.connect(export("sqlite", trace)).execute(query).fetchall()
    summary = figures(trace, "--object", "buffer#1", "--class", "launch")
    (kernel,) = summary["kernels"]
    assert (kernel["count"], kernel["device_ns"]) == (2, whole[0][2] + whole[1][2])
    assert [(row["name"], row["count"]) for row in summary["calls"]] == [(LAUNCH, 2)]
    assert summary["transfers"] == []


def test_a_summary_says_that_it_is_filtered_and_gives_no_verdict(trace):
    summary = figures(trace, "--class", "launch")
    assert summary["filter"] == {"options": "--class launch", "chosen_calls": 4}
    assert summary["verdict"] is None
    assert summary["memory"] == figures(trace)["memory"]
    assert "filter" not in figures(trace)
    text = xputrace("summary", "--class", "launch", trace).stdout
    assert "No verdict" in text
    assert "Bound by" not in text


def test_check_chooses_findings_by_their_calls(trace):
    def found(*filters, status):
        report, _ = check_json("--disable", "advice", *filters, trace, status=status)
        return sorted((finding["rule"], finding["call"]) for finding in report["findings"])

    leak, overrun = ("memory-leak", "clCreateBuffer"), ("out-of-bounds", "clEnqueueReadBuffer")
    assert found(status=1) == found("--object", "buffer#2", status=1) == [leak, overrun]
    assert found("--failed", status=1) == [overrun]
    # Their releases are not chosen, and yet only one is a leak.
    assert found("--function", "clCreate*,clSVMAlloc", status=1) == [leak]
    assert found("--object", "buffer#1", status=0) == []
    assert found("--function", "clRelease*,clSVMFree", status=0) == []


def test_a_race_is_chosen_by_its_later_command():
    recording = recorded("faults")
    (race,) = (f for f in check_json(recording, status=1)[0]["findings"] if f["rule"] == "race")
    options = ["--enable", "race", "--function"]
    assert check_json(*options, race["call"], recording, status=1)[0]["findings"] == [race]
    assert check_json(*options, f"!{race['call']}", recording)[0]["findings"] == []


def test_every_export_has_only_the_chosen_calls(trace):
    filters = ["--object", "buffer#1", "--function", f"{LAUNCH},clCreate*"]
    expected = {"clCreateBuffer": 1, LAUNCH: 2, "set": 2}
    events = json.loads(Path(export("chrome", trace, *filters)).read_text())["traceEvents"]
    assert Counter(event["name"] for event in events if event["ph"] == "X") == expected
    slices = "select name, count(*) from slice where category != 'finding' group by name"
    assert dict(perfetto_rows(export("perfetto", trace, *filters), all=slices)["all"]) == expected

    query = "select id, begin_ns, args from calls where name = 'clCreateBuffer'"
    whole = sqlite3.connect(export("sqlite", trace)).execute(query).fetchall()
    database = sqlite3.connect(export("sqlite", trace, *filters))
    assert database.execute(query).fetchall() == whole[:1]
    tables = ("calls", "executions", "submissions", "allocations where freed_by", "findings")
    counts = [database.execute(f"select count(*) from {table}").fetchone()[0] for table in tables]
    assert counts == [3, 2, 2, 1, 0]

    stacks = Path(export("folded", trace, *filters)).read_text().splitlines()
    assert {line.split(";")[-1].split()[0] for line in stacks} == {"clCreateBuffer", LAUNCH}
    graph = Path(export("dot", trace, *filters)).read_text()
    run(tool("dot"), "-Tsvg", input=graph)
    assert re.findall(r'\n +class="(\w+)", count=(\d+)', graph) == [("kernel", "1")] * 2
    assert 'class="left-out"' in graph

    assert list(Path(export("programs", trace, *filters)).iterdir()) == []
    assert len(list(Path(export("programs", trace, "--class", "build")).iterdir())) == 3


def test_a_device_s_times_are_sums_over_the_processes_in_every_view(job):
    (device,) = figures(job)["devices"]
    alone = [figures(job, "--ranks", rank)["devices"][0] for rank in (0, 1, 5)]
    for key in ("busy_ns", "idle_ns"):
        assert device[key] == sum(each[key] for each in alone)
    assert figures(job, "--function", "*")["devices"] == [device]
    xputrace("report", "-o", "page.html", job)
    packed = re.search(r'<script id="data"[^>]*>([^<]*)', Path("page.html").read_text())[1]
    assert json.loads(zlib.decompress(base64.b64decode(packed)))["summary"]["devices"] == [device]


def test_the_report_shows_what_was_chosen():
    xputrace("report", "-o", "page.html", "--class", "!transfer", recorded("diamond"))
    (page,) = node("report.mjs", tool("chromium"), "figures=page.html")
    assert page["verdict"].startswith("No verdict")
    assert page["figures"][4:] == ["10", "0 B"]


def test_diff_compares_the_chosen_calls(trace):
    record("other", compile_program("opencl_known_work.c"))
    options = ["diff", "--format", "json", "--fail-if", "parting", trace, "other"]
    same = json.loads(xputrace(*options, "--function", "clCreateContext,clGet*IDs").stdout)
    assert same["totals"]["calls"] == {"old": 3, "new": 3}
    launches = json.loads(xputrace(*options, "--class", "launch", status=1).stdout)
    assert launches["totals"]["calls"] == {"old": 4, "new": 7}
    assert (launches["parting"]["equal_calls"], launches["parting"]["new"]["name"]) == (4, LAUNCH)
    assert launches["totals"]["steady_ns"] == {"old": None, "new": None}


def test_nested_calls_are_judged_each_by_itself():
    recording = recorded("sycl:buffers")
    outer, inner = (figures(recording, "--function", f) for f in ("urEnqueueKernel*", LAUNCH))
    assert {row["api"] for row in outer["calls"]} == {"ur"}
    assert [row["name"] for row in inner["calls"]] == [LAUNCH]
    assert outer["kernels"] == figures(recording)["kernels"]
    times = [
        [(row["name"], row["device_ns"]) for row in each["kernels"]] for each in (outer, inner)
    ]
    assert times[0] == times[1]

    assert {call["api"] for call in chosen(recording, "--object", "buffer#1")} == {"ur"}
    assert {call["api"] for call in chosen(recording, "--object", "opencl:buffer#1")} == {"opencl"}


def test_ranges_are_marks_and_still_hold_the_chosen_launches():
    headers = CACHE / "cuda" / "targets" / "x86_64-linux" / "include"
    if not (headers / "nvtx3").exists():
        missing("NVTX")
    record("trace", compile_program("opencl_in_ranges.c", "-idirafter", headers))
    query = "select (select count(*) from ranges), count(*) from calls"
    for classes, counts in (("mark", (7, 0)), ("launch", (0, 10))):
        database = sqlite3.connect(export("sqlite", "trace", "--class", classes))
        assert database.execute(query).fetchone() == counts
    split = figures("trace", "--by", "range", "--class", "launch")
    assert split["kernels"] == figures("trace", "--by", "range")["kernels"]


def test_a_running_program_is_filtered(program):
    def live(*filters):
        return xputrace("log", *filters, "--", program, env=pocl_environment()).stderr

    # The wait is mostly still running when the log first meets it.
    assert re.search(r"clWaitForEvents.* = CL_SUCCESS", live("--slower-than", "1ms"))
    assert re.findall(r"  (cl\w+)\(", live("--failed")) == ["clEnqueueReadBuffer"]
    screen = xputrace("run", "--object", "buffer#2", "--", program, env=pocl_environment()).stderr
    assert f"{SOURCE}:{line_of(SOURCE, 'buffer')}" in screen
    assert "clFinish" not in screen


def test_a_call_that_never_returned_is_slower_than_any():
    (call,) = chosen(recorded("killed"), "--slower-than", "1h")
    assert call["end_ns"] is None


def test_a_job_is_viewed_by_rank_or_by_pid(job):
    pids = {call["rank"]: call["pid"] for call in chosen(job)}
    assert list(pids) == [0, 1, 5]
    assert {call["rank"] for call in chosen(job, "--ranks", "1-7")} == {1, 5}
    assert {call["rank"] for call in chosen(job, "--pid", pids[0])} == {0}
    assert [row["pid"] for row in figures(job, "--ranks", "0,5")["processes"]] == [pids[0], pids[5]]
    assert check_json("--ranks", "5", job, status=1)[0]["findings"][0]["count"] == 1
    assert f"  [rank 5] [pid {pids[5]}] clGetPlatformIDs(" in log(job, "--ranks", "5")[0]
    query = "select name from process where name like 'rank%' order by name"
    titles = perfetto_rows(export("perfetto", job), titles=query)["titles"]
    assert [title.split(":")[0] for (title,) in titles] == ["rank 0", "rank 1", "rank 5"]
    assert "--ranks 7 chose no process" in xputrace("log", "--ranks", "1,7", job).stderr
    assert refusal("log", "--ranks", "2-4", job).endswith("the recording has ranks 0-1, 5")


def test_processes_that_are_not_chosen_are_not_read(job):
    pids = {call["rank"]: call["pid"] for call in chosen(job)}
    trace = ["-f", "-e", "trace=openat", "-o", "opened"]
    run(tool("strace"), *trace, XPUTRACE, "log", "--ranks", "1", job)
    read = re.findall(r"\.(\d+)\.\d+\.\w+\.process/(?!control)", Path("opened").read_text())
    assert set(read) == {str(pids[1])}


def test_equal_pids_of_two_hosts_are_told_apart(program):
    for _ in range(2):
        record("job", program, options=["--job", "one"])
    launch = sorted(Path("job").glob("*.launch"))[0]
    host = figures("job")["processes"][0]["host"]
    other = "x" * len(host)
    launch.write_bytes(launch.read_bytes().replace(host.encode(), other.encode(), 1))
    assert {line["host"] for line in records("job")} == {host, other}
    assert set(re.findall(r"\[host (\S+)\] \[pid", "\n".join(log("job")))) == {host, other}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (["--function", "clFinsh"], "matches 'clFinsh'; the nearest is clFinish"),
        (["--function", "clFinish,"], "--function: 'clFinish,' has an empty item"),
        (["--class", "kernels"], "--class: 'kernels' is none of memory, transfer, launch"),
        (["--object", "buffer"], "--object: 'buffer' is no object's name, such as buffer#3"),
        (["--object", "buffer#9"], "the program has no buffer#9; the last is buffer#3"),
        (["--object", "bufer#1"], "the program has no bufer#1, and nothing else of that kind"),
        (["--pid", "1"], "no process that made a call matches --pid 1; the recording has pid "),
        (["--ranks", "0"], "the recording has no ranks"),
        (["--tid", "1"], "--tid: no such thread made a call"),
        (["--from", "2", "--to", "1s"], "--to must be later than --from"),
    ],
)
def test_a_gate_never_passes_on_a_mistyped_filter(trace, filters, message):
    assert message in refusal("check", *filters, trace)


def test_a_sound_filter_may_choose_nothing(trace, program):
    process = xputrace("log", "--function", "clFlush", trace)
    assert process.stdout == ""
    assert "--function clFlush chose 0 of" in process.stderr
    partly = xputrace("log", "--function", "clFinish,clFlsuh", trace).stderr
    assert "warning: --function: no function of the recorded APIs matches 'clFlsuh'" in partly
    assert "--failed cannot judge it" in refusal(
        "check", "--halt-on-error", "--failed", "--", program
    )
    assert "--pid 1" in refusal("log", "--pid", "1", "--", program)
