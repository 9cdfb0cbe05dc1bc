"""The perfetto and chrome exports, as Perfetto's trace processor reads them."""

import json
import os
import pty
from collections import Counter

import pytest
from checking import check_json
from exporting import ODD_SHOWN, TIMELINE, export, perfetto_rows, recorded
from level_zero import level_zero_environment, level_zero_program
from support import calls, compile_program, line_of, pocl_environment, record, summary, xputrace
from test_nvtx import build as nvtx_program

pytestmark = pytest.mark.parametrize("format", ["perfetto", "chrome"])

CALLS = """select thread.tid, ts, ts + dur, depth, category, slice.name from slice
           join thread_track on track_id = thread_track.id join thread using (utid)
           where category in ('opencl', 'ur')"""
WORK = """select slice.name, coalesce(thread.name, track.name), ts, dur, depth from slice
          join track on track_id = track.id left join thread_track on track_id = thread_track.id
          left join thread using (utid) where category in ('kernel', 'copy', 'fill')"""
ARROWS = """select tail.name, head.name from flow join slice tail on tail.id = slice_out
            join slice head on head.id = slice_in"""


def detail(format, name):
    return f"extract_arg(arg_set_id, '{'debug' if format == 'perfetto' else 'args'}.{name}')"


def calls_as_rows(recording):
    keys = ("tid", "begin_ns", "end_ns", "depth", "api", "name")
    return Counter(tuple(call[key] for key in keys) for call in calls(recording))


def test_calls_work_arrows_and_memory_arrive_whole(format):
    recording = recorded("diamond")
    rows = perfetto_rows(
        export(format, recording),
        calls=CALLS,
        work=WORK,
        arrows=ARROWS,
        memory="""select name, value from counter join counter_track t on t.id = track_id
                  order by ts""",
        writes=f"""select distinct {detail(format, "buffer")}, {detail(format, "size")},
                   {detail(format, "location")} from slice where name = 'clEnqueueWriteBuffer'""",
    )
    assert Counter(rows["calls"]) == calls_as_rows(recording)
    assert Counter(row[:2] for row in rows["work"]) == {
        ("host-to-device", "opencl queue#1"): 5,
        ("slow", "opencl queue#2"): 5,
        ("quick", "opencl queue#1"): 5,
        ("device-to-host", "opencl queue#1"): 5,
    }
    for kernel in summary(recording)["kernels"]:
        assert (
            sum(row[3] for row in rows["work"] if row[0] == kernel["name"]) == kernel["device_ns"]
        )
    assert Counter(rows["arrows"]) == {
        ("clEnqueueWriteBuffer", "host-to-device"): 5,
        ("clEnqueueNDRangeKernel", "slow"): 5,
        ("clEnqueueNDRangeKernel", "quick"): 5,
        ("clEnqueueReadBuffer", "device-to-host"): 5,
    }
    assert [value for _, value in rows["memory"]] == [65536, 131072, 65536, 0]
    assert rows["memory"][0][0].startswith("device memory")
    ((buffer, size, location),) = rows["writes"]
    assert (buffer, size) == ("buffer#1", "65536")
    assert location.endswith(f"{TIMELINE}:{line_of(TIMELINE, 'write')} in fork_and_join()")


@pytest.mark.parametrize("scenario", ["threads", "barrier", "sycl:usm"])
def test_threads_and_layers_nest_and_work_does_not(format, scenario):
    recording = recorded(scenario)
    rows = perfetto_rows(export(format, recording), calls=CALLS, work=WORK, arrows=ARROWS)
    assert Counter(rows["calls"]) == calls_as_rows(recording)
    assert len(rows["work"]) == {"threads": 150, "barrier": 3, "sycl:usm": 6}[scenario]
    assert {depth for *_, depth in rows["work"]} == {0}
    assert len(rows["arrows"]) >= len(rows["work"])
    assert all(call.startswith("ur" if "sycl" in scenario else "cl") for call, _ in rows["arrows"])


def test_one_call_may_start_many_pieces_of_work(format):
    program = level_zero_program("level_zero_work.c")
    record("trace", program, "replayed", "clean", env=level_zero_environment())
    rows = perfetto_rows(export(format, "trace"), work=WORK, arrows=ARROWS)
    lengths = {"host-to-device": 2000, "pause": 1_000_000, "rest": 2_000_000}
    assert Counter((row[0], row[3]) for row in rows["work"]) == dict.fromkeys(lengths.items(), 3)
    assert Counter(head for _, head in rows["arrows"]) == dict.fromkeys(lengths, 3)


def test_findings_are_marks_at_their_calls(format):
    recording = recorded("faults")
    query = f"select name, ts, {detail(format, 'message')} from slice where category = 'finding'"
    marks = perfetto_rows(export(format, recording), marks=query)["marks"]
    findings = check_json(recording, status=1)[0]["findings"]
    begins = {call["name"]: call["begin_ns"] for call in calls(recording)}
    assert {"race", "memory-leak"} <= {rule for rule, *_ in marks}
    assert sorted(marks) == sorted((f["rule"], begins[f["call"]], f["message"]) for f in findings)


def test_ranges_nest_by_thread_and_domain_and_lie_round_their_calls(format):
    program = nvtx_program()
    record("trace", "sh", "-c", f"{program} forms; {program} domains; {program} call")
    rows = perfetto_rows(
        export(format, "trace"),
        ranges="""select slice.name, coalesce(thread.name, track.name), depth, dur > 0 from slice
                  join track on track_id = track.id left join thread_track t on track_id = t.id
                  left join thread using (utid) where category in ('range', 'mark') order by ts""",
        inside="""select call.name from slice range, slice call where range.name = 'look'
                  and call.ts > range.ts and call.ts + call.dur < range.ts + range.dur""",
    )
    nested = "ranges of main thread"
    assert rows["ranges"] == [
        *((name, nested, 0, 0) for name in ("mark", "mark é€😀", "mark ex")),
        *((name, nested, depth, 1) for depth, name in enumerate(["push", "push w", "push ex"])),
        *((name, "ranges", 0, 1) for name in ("start", "start w", "start ex")),
        ("step", f"solver {nested}", 0, 1),
        ("refine", f"mesh {nested}", 0, 0),
        ("load", "mesh ranges", 0, 1),
        ("look", nested, 0, 1),
    ]
    assert rows["inside"] == [("clGetPlatformIDs",)]


def test_a_call_that_never_returned_lasts_until_the_end(format):
    trace = export(format, recorded("killed"))
    query = f"select name, dur > 0 from slice where {detail(format, 'unfinished')} is not null"
    assert perfetto_rows(trace, open=query)["open"] == [("clReleaseMemObject", 1)]


def test_odd_text_stays_text(format):
    trace = export(format, recorded("odd_text"))
    options = f"select {detail(format, 'options')} from slice where name = 'clBuildProgram'"
    rows = perfetto_rows(trace, work=WORK, options=options)
    assert [name.rstrip("_") for name, *_ in rows["work"]] == [ODD_SHOWN]
    assert rows["options"][0][0].startswith('"=1+1</script><img')
    assert rows["options"][0][0].endswith('\\x1b[31m\\xff\\n"')
    if format == "chrome":
        with open(trace, encoding="utf-8") as file:
            assert json.load(file)["traceEvents"]


def test_a_program_is_run_with_stacks_at_its_commands(format):
    command = ("-o", "trace", "--", compile_program(TIMELINE), "faults")
    xputrace("export", "--format", format, *command, env=pocl_environment())
    query = f"select {detail(format, 'location')} from slice where name = 'race'"
    ((location,),) = perfetto_rows("trace", race=query)["race"]
    assert f"{TIMELINE}:{line_of(TIMELINE, 'race')} " in location


def test_only_text_goes_to_a_terminal(format):
    controller, terminal = pty.openpty()
    arguments = ("export", "--format", format, "--api", "ur", recorded("faults"))
    process = xputrace(*arguments, stdout=terminal, status=125 if format == "perfetto" else 0)
    os.close(controller)
    os.close(terminal)
    assert ("not for a terminal" in process.stderr) == (format == "perfetto")
