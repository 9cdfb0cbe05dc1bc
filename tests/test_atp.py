"""RCP's .atp traces as a source: what each view shows of them, and what bad ones give."""

import ctypes
import json
import re
from pathlib import Path

import pytest
from atp_files import BUFFER, CONTEXT, DEVICE, EVENT, KERNEL, LENGTH, QUEUE, STEP, Trace
from support import BUILD, ROOT, TREE, calls, environment, records, summary, xputrace

MIXED = ROOT / "tests" / "traces" / "mixed.atp"
BLIND = ["possible-race", "repeated-build", "unset-kernel-arg"]
OTHER = "0x7f0000000b00"


def verdict(path, *options):
    return json.loads(xputrace("check", "--format", "json", *options, path, status=None).stdout)


def rules(path, *options):
    return sorted(finding["rule"] for finding in verdict(path, *options)["findings"])


def skipped(path):
    return sorted(verdict(path)["skipped_rules"])


def first(name, source=MIXED):
    return next(call for call in calls(source) if call["name"] == name)


def save(content, name="trace.atp"):
    Path(name).write_bytes(content)
    return name


def sound(**options):
    return Trace(**options).begin().copy("Write", blocking="CL_FALSE").launch().copy("Read")


def test_arguments_have_their_names_and_types():
    by_name = {call["name"]: call["args"] for call in calls(MIXED)}
    assert by_name["clBuildProgram"]["options"] == "-I /opt/a -D PAIR(a)=a;a"
    assert by_name["clCreateImage"]["image_desc"]["image_height"] == 8
    assert by_name["clCreateSubBuffer"]["buffer_create_info"] == {"origin": 1024, "size": 512}
    assert by_name["clGetDeviceInfo"]["param_value"] == [1024, 512, 64]
    assert by_name["clEnqueueNDRangeKernel"]["event"] == EVENT
    assert by_name["clSetKernelExecInfo"]["param_value"] == "CL_FALSE"
    assert by_name["hsa_signal_store_relaxed"] == {"signal": "{77}", "value": -1}
    assert first("clGetDeviceInfo")["args"]["param_value"] == 'a "b";\n'
    assert first("clSetKernelArg")["args"]["arg_value"] == BUFFER


def test_threads_are_merged_by_time_with_their_sites():
    opencl = calls(MIXED, "opencl")
    assert [(c["begin_ns"], c["end_ns"]) for c in opencl] == [
        (i * STEP, i * STEP + LENGTH) for i in range(34)
    ]
    assert [i for i, call in enumerate(opencl) if call["tid"] == 101] == [10, 11, 12, 28]
    (leak,) = (f for f in verdict(MIXED)["findings"] if f["rule"] == "memory-leak")
    where = [leak["location"][key] for key in ("file", "line", "function")]
    assert where == ["/src/my app/image.cpp", 77, "load"]


def test_the_summary_has_all_of_rcps_tables():
    report = summary(MIXED)
    assert report["complete"]
    assert report["processes"][0]["command"] == "/opt/app -n 4"
    counts = {row["name"]: (row["count"], row["errors"]) for row in report["calls"]}
    assert (counts["clGetEventInfo"], counts["hsa_signal_create"]) == ((41, 0), (1, 1))
    assert [(k["name"], k["count"], k["device_ns"]) for k in report["kernels"]] == [
        ("scale", 1, 70000),
        ("add(int, float*)", 2, 50000),
    ]
    assert report["contexts"] == [
        {"name": "context#1", "queues": 2, "buffers": 3, "images": 1, "launches": 1}
        | {"kernel_ns": 70000, "transfers": 2, "bytes": 6144, "transfer_ns": 5000}
    ]
    assert [
        (t["direction"], t["bytes"], t["device_ns"], t["tid"]) for t in report["longest_transfers"]
    ] == [
        ("host-to-device", 8192, 4000, 102),
        ("host-to-device", 2048, 3000, 101),
        ("device-to-host", 4096, 2000, 100),
    ]
    text = xputrace("summary", MIXED).stdout
    assert re.search(r"Longest kernels\n.*\n +70.0 us +100 +14 +scale +\[65536 / 256\]", text)


def test_only_the_ten_longest_kernels_are_listed():
    trace = Trace().begin()
    for i in range(25):
        trace.launch(items=4096 * (i + 1), work=1000 * (i * 7 % 25 + 1))
    longest = summary(trace.end().save())["longest_kernels"]
    assert [run["device_ns"] for run in longest] == list(range(25000, 15000, -1000))
    assert (longest[0]["global_size"], longest[0]["sequence"]) == ([4096 * 8, 1, 1], 15)


def test_markers_are_ranges():
    report = json.loads(xputrace("summary", "--by", "range", "--format", "json", MIXED).stdout)
    assert [(r["name"], r["launches"], r["host_ns"]) for r in report["ranges"]] == [
        ("frame 1", 1, 7_099_000),
        ("frame 1 / compute", 1, 1_049_000),
        ("idle", 0, STEP),
    ]


def test_sites_and_markers_may_lie_beside_the_trace():
    text = MIXED.read_bytes()
    sites, markers = text.index(b"=====ocl Stack"), text.index(b"=====Perfmarker")
    save(text[sites:markers].replace(b"=====\n", b"=====\nProfilerVersion=5.6\n"), "trace.st")
    save(text[markers:], "trace.amdtperfmarker")
    assert records(save(text[:sites])) == records(MIXED)


def test_a_device_clock_that_is_off_keeps_its_lengths():
    trace = Trace().begin().launch(work=7000, offset=5_000_000_000).ok("clFinish", QUEUE).end()
    assert summary(trace.save())["kernels"][0]["device_ns"] == 7000


@pytest.mark.parametrize("is_made", [True, False])
def test_a_kernel_that_no_call_names_has_the_name_of_its_launch(is_made):
    trace = Trace()
    if is_made:
        trace.ok("clCreateKernelsInProgram", OTHER, 1, f"[{KERNEL}]", "NULL")
    path = trace.launch().launch().save()
    assert [(k["name"], k["device_ns"]) for k in summary(path)["kernels"]] == [("scale", 10000)]
    assert rules(path) == ["object-leak"] * is_made


def test_a_long_device_name_runs_into_the_next_column():
    name = "Radeon_Instinct_MI25_Accelerator"
    (device,) = summary(sound(device=name).end().save())["devices"]
    assert device["name"] == f"device#1 ({name})"


@pytest.mark.parametrize(
    "view",
    [
        *(("export", "--format", f) for f in ("perfetto", "chrome", "sqlite", "folded", "dot")),
        ("report",),
        ("log",),
    ],
)
def test_every_view_takes_a_trace_and_leaves_nothing(view):
    Path("temporary").mkdir()
    xputrace(*view, "-o", "out", MIXED, env=environment(TMPDIR="temporary"))
    assert (b"clEnqueueNDRangeKernel" if "folded" in view else b"scale") in Path("out").read_bytes()
    assert not list(Path("temporary").iterdir())


def test_two_traces_are_compared():
    old, new = sound().end().save("old.atp"), sound().launch(work=9000).end().save("new.atp")
    xputrace("diff", "--fail-if", "parting,kernel-time", old, old)
    text = xputrace("diff", "--fail-if", "launches", old, new, status=1).stdout
    assert "old.atp" in text
    assert "The runs part after 11 equal calls" in text


def test_threads_that_fill_many_chunks_stay_in_order():
    trace = Trace().begin()
    for i in range(30000):
        trace.launch(tid=100 + i % 2, work=10)
    report = summary(trace.ok("clFinish", QUEUE).end().save())
    assert (report["kernels"][0]["device_ns"], report["complete"]) == (300000, True)
    assert rules("trace.atp") == []


@pytest.mark.parametrize(
    "titles",
    [
        ("CodeXL ocl API Trace Output", "CodeXL ocl Timestamp Output"),
        ("AMD CodeXL ocl API Trace Output", "AMD CodeXL ocl Timestamp Output"),
        ("AMD APP Profiler Trace Output", "AMD APP Profiler Timestamp Output"),
    ],
)
def test_each_spelling_of_the_titles_reads_the_same(titles):
    assert records(sound().save(titles=titles)) == records(sound().save("plain.atp"))


def test_a_sound_trace_has_no_finding_and_names_the_rules_that_cannot_see():
    path = sound().end().save()
    assert "not checked, because an .atp file" in xputrace("check", path).stdout
    assert (rules(path), skipped(path)) == ([], BLIND)


def poll(trace, state):
    status = "CL_EVENT_COMMAND_EXECUTION_STATUS"
    return trace.ok("clGetEventInfo", EVENT, status, 4, f"[{state}]", "NULL")


def busy_wait(trace):
    poll(poll(trace.launch(event=f"[{EVENT}]"), "CL_RUNNING"), "CL_COMPLETE")
    return trace.launch().ok("clReleaseEvent", EVENT)


def map_persistent(trace):
    trace.make(OTHER, "clCreateBuffer", CONTEXT, "CL_MEM_USE_PERSISTENT_MEM_AMD", 64, "NULL")
    arguments = (QUEUE, OTHER, "CL_TRUE", "CL_MAP_READ", 0, 64, 0, "NULL", "NULL")
    trace.make("0x9000", "clEnqueueMapBuffer", *arguments, work=10, tail=64)
    trace.ok("clEnqueueUnmapMemObject", QUEUE, OTHER, "0x9000", 0, "NULL", "NULL", work=10)
    return trace.ok("clReleaseMemObject", OTHER)


def launch_with_other(trace, flags, release_first=False):
    trace.make(OTHER, "clCreateBuffer", CONTEXT, flags, 64, "NULL")
    trace.ok("clSetKernelArg", KERNEL, 1, 8, "[0xb00]")
    if release_first:
        return trace.ok("clReleaseMemObject", OTHER).launch()
    return trace.launch().ok("clReleaseMemObject", OTHER)


def on_two_queues(trace, act):
    trace.make(OTHER, "clCreateCommandQueueWithProperties", CONTEXT, DEVICE, "NULL")
    act(trace, QUEUE)
    act(trace, OTHER)
    return trace.ok("clReleaseCommandQueue", OTHER)


def share_with_opengl(trace):
    arguments = (QUEUE, 1, f"[{BUFFER}]", 0, "NULL", "NULL")
    for _ in range(2):
        trace.ok("clEnqueueAcquireGLObjects", *arguments).launch()
        trace.ok("clEnqueueReleaseGLObjects", *arguments).ok("clFinish", QUEUE)
    return trace


def pass_a_number_like_a_dead_handle(trace):
    trace.make(OTHER, "clCreateBuffer", CONTEXT, 0, 64, "NULL").ok("clReleaseMemObject", OTHER)
    return trace.ok("clSetKernelArg", KERNEL, 1, 8, "[0xb00]").launch()


FAULTS = [
    ("RefTracker", "memory-leak", lambda t: t.ok("clRetainMemObject", BUFFER)),
    ("RefTracker", "object-leak", lambda t: t.launch(event=f"[{EVENT}]")),
    ("RefTracker", "double-free", lambda t: t.ok("clReleaseMemObject", BUFFER)),
    (
        "RefTracker",
        "memory-leak",
        lambda t: t.make(OTHER, "clCreateFromD3D10BufferKHR", CONTEXT, 0, 8),
    ),
    (
        "RetCodeAnalyzer",
        "failed-call",
        lambda t: t.add(f"CL_OUT_OF_RESOURCES = clFlush ( {QUEUE} )"),
    ),
    (
        "RetCodeAnalyzer",
        "failed-call",
        lambda t: t.add(f"NULL = clCreateUserEvent ( {CONTEXT};NULL )"),
    ),
    ("DeprecatedFunctionAnalyzer", "deprecated-call", lambda t: t.ok("clEnqueueBarrier", QUEUE)),
    ("BlockingWrite", "blocking-transfer", lambda t: t.copy("Write").launch()),
    ("BadWorkGroupSize", "work-size", lambda t: t.launch(items=2559)),
    ("BadWorkGroupSize", "work-size", lambda t: t.launch(items=1)),
    ("BadWorkGroupSize", "work-size", lambda t: t.launch(group=32)),
    ("BadWorkGroupSize", "work-size", lambda t: t.launch(items=9600, group=96)),
    ("DataTransferAnalyzer", "slow-memory", map_persistent),
    (
        "DataTransferAnalyzer",
        "slow-memory",
        lambda t: launch_with_other(t, "CL_MEM_ALLOC_HOST_PTR"),
    ),
    ("SyncAnalyzer", "redundant-sync", lambda t: t.launch().ok("clFinish", QUEUE).launch()),
    ("SyncAnalyzer", "redundant-sync", busy_wait),
]


@pytest.mark.parametrize(("theirs", "ours", "fault"), FAULTS)
def test_each_rule_of_rcp_has_one_of_ours_which_its_file_switches(theirs, ours, fault):
    path = fault(Trace().begin()).end().save()
    for value, expected in (("True", [ours]), ("False", [])):
        save(f"\ufeffAPITrace.APIRules.{theirs}={value}\r\n\r\n".encode(), "rules.txt")
        assert rules(path, "--rcp-rules", "rules.txt") == expected


@pytest.mark.parametrize(
    ("expected", "device", "act"),
    [
        ([], "CPU_Device", lambda t: t.launch(items=16, group=1)),
        ([], "Tahiti", lambda t: t.launch(items=2560, group=64)),
        ([], "Spectre", lambda t: launch_with_other(t, "CL_MEM_ALLOC_HOST_PTR")),
        ([], "Tahiti", lambda t: on_two_queues(t, lambda t, queue: t.launch(queue=queue))),
        (["use-after-free"], "Tahiti", lambda t: launch_with_other(t, 0, release_first=True)),
        ([], "Tahiti", share_with_opengl),
        ([], "Tahiti", pass_a_number_like_a_dead_handle),
        (["out-of-bounds"], "Tahiti", lambda t: t.copy("Read", size=4097)),
        (
            ["race"],
            "Tahiti",
            lambda t: on_two_queues(t, lambda t, q: t.copy("Write", blocking="CL_FALSE", queue=q)),
        ),
    ],
)
def test_what_rcp_has_no_rule_for(expected, device, act):
    assert rules(act(Trace(device).begin()).end().save()) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("APITrace.APIRules.RefTraker=True", "the nearest is 'RefTracker'"),
        ("APITrace.APIRules.RefTracker=maybe", "NAME=True or False"),
    ],
)
def test_a_bad_rules_file_names_its_line(line, cause):
    save(f"\n{line}\n".encode(), "rules.txt")
    errors = xputrace("check", "--rcp-rules", "rules.txt", MIXED, status=125).stderr
    assert "rules.txt:2: " in errors
    assert cause in errors


@pytest.mark.parametrize(
    ("excluded", "leaks"),
    [
        ("clReleaseMemObject", False),
        ("clSetKernelArg,clSVMFree", False),
        ("clEnqueueSVMFree", False),
        ("clDropMemObjectXYZ", False),
        ("clGetDeviceInfo", True),
        ("clSetKernelArg", True),
        ("clGetEventInfo,clGetEventProfilingInfo", True),
    ],
)
def test_excluded_calls_make_no_leak(excluded, leaks):
    path = sound(header=[f"CLExcludedAPIs=clFlush,{excluded}"]).end(keeps_buffer=True).save()
    assert rules(path) == ["memory-leak"] * leaks
    assert ("memory-leak" in skipped(path)) != leaks


def test_excluded_arguments_keep_a_release_too_many():
    trace = sound(header=["CLExcludedAPIs=clSetKernelArg"]).ok("clReleaseMemObject", BUFFER)
    assert rules(trace.end().save()) == ["double-free"]


def test_excluded_waits_keep_the_leaks_and_make_no_race():
    trace = Trace(header=["CLExcludedAPIs=clFinish"]).begin().launch(event=f"[{EVENT}]")
    on_two_queues(trace, lambda t, q: t.copy("Write", blocking="CL_FALSE", queue=q))
    assert rules(trace.end().save()) == ["object-leak"]
    assert "race" in skipped("trace.atp")
    assert rules(trace.ok("clDropEventXYZ", EVENT).save()) == []


def messages(path):
    return [(finding["severity"], finding["message"]) for finding in verdict(path)["findings"]]


def test_a_finding_without_a_site_names_its_call():
    trace = Trace().begin().ok("clFlush", QUEUE, tid=101)
    for _ in range(2):
        trace.add(f"CL_OUT_OF_RESOURCES = clFlush ( {QUEUE} )", tid=101)
    (_, leak), (_, failure) = messages(trace.end(keeps_buffer=True).save())
    assert leak.endswith("never released (in call 6 of thread 100, at 0.006000 s)")
    assert failure.endswith("RESOURCES (first in call 1 of thread 101, at 0.009000 s)")
    assert re.search(r"0\.009000 .*clFlush.*RESOURCES", xputrace("log", "trace.atp").stdout)
    (leak,) = (f for f in verdict(MIXED)["findings"] if f["rule"] == "memory-leak")
    assert leak["message"].endswith("never released")


def test_a_task_is_a_launch_of_one_work_item():
    arguments = (QUEUE, KERNEL, 0, "NULL", "NULL")
    trace = (
        Trace().begin().ok("clEnqueueTask", *arguments, work=10, tail=f"{KERNEL} scale {{1}} {{1}}")
    )
    assert rules(trace.end().save()) == ["deprecated-call", "work-size"]


def test_a_refusal_is_advice_and_hides_no_failure():
    trace = Trace().add(
        "CL_DEVICE_NOT_FOUND = clGetDeviceIDs ( 0x10;CL_DEVICE_TYPE_CPU;0;NULL;NULL )"
    )
    for status in ("CL_DEVICE_NOT_FOUND", "CL_OUT_OF_HOST_MEMORY"):
        trace.add(
            f"NULL = clCreateContextFromType ( NULL;CL_DEVICE_TYPE_CPU;NULL;NULL;[{status}] )"
        )
    assert [(severity, text.split(" (")[0]) for severity, text in messages(trace.save())] == [
        ("warning", "clCreateContextFromType failed with CL_OUT_OF_HOST_MEMORY"),
        ("advice", "clGetDeviceIDs failed with CL_DEVICE_NOT_FOUND"),
        ("advice", "clCreateContextFromType failed with CL_DEVICE_NOT_FOUND"),
    ]


@pytest.mark.parametrize("errors", [0, 1])
def test_an_iteration_that_stops_early_has_not_failed(errors):
    trace = Trace()
    for status in ["SUCCESS", "INFO_BREAK"] + ["ERROR"] * errors:
        trace.add(f"HSA_STATUS_{status} = hsa_iterate_agents ( callback=0x401000;data=NULL )")
    path = trace.save(titles=("hsa API Trace Output", "hsa Timestamp Output"))
    assert [(row["count"], row["errors"]) for row in summary(path)["calls"]] == [
        (2 + errors, errors)
    ]
    assert rules(path) == ["failed-call"] * errors
    assert errors or "= HSA_STATUS_INFO_BREAK" in xputrace("log", path).stdout


def test_the_library_does_not_know_how_the_program_ended():
    library = ctypes.CDLL(str((TREE / "lib" if TREE else BUILD) / "libxputrace.so.1"))
    library.xputrace_open.restype = ctypes.c_void_p
    library.xputrace_program_status.restype = ctypes.c_bool
    trace = ctypes.c_void_p(library.xputrace_open(bytes(MIXED), 0))
    answers = library.xputrace_program_pid(trace), library.xputrace_program_status(trace, None)
    library.xputrace_close(trace)
    assert answers == (100, False)


def test_an_unknown_function_is_logged_and_may_have_freed_anything():
    path = sound().ok("clDropMemObjectXYZ", BUFFER).end(keeps_buffer=True).save()
    assert first("clDropMemObjectXYZ", path)["args"] == {"argument0": BUFFER}
    assert rules(path) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
        lambda text: text.rstrip(),
        lambda text: text.replace(b"/opt/app", b"C:\\Pr\xfcfung\\app.exe"),
        lambda text: text + b"=====Another Output=====\nanything\n",
    ],
)
def test_another_way_to_save_it_reads_the_same(change):
    assert records(save(change(MIXED.read_bytes()), "no-suffix")) == records(MIXED)


@pytest.mark.parametrize(
    "options",
    [
        "-D A=(1;2) -I /a/*/b",
        '-D S="a";"b" -I "C:\\x y\\"',
        "-D A\n-D B=f()\n",
        "-D L=[{",
        "",
        '-D X="a" /* c */',
        "-D F( a )\n-D G( b )\n-w",
    ],
)
@pytest.mark.parametrize("comment", ["", ' /* original value of "a;b" modified */'])
def test_build_options_are_not_escaped(options, comment):
    path = Trace().begin(options=f'"{options}"{comment}').end().save()
    assert first("clBuildProgram", path)["args"]["options"] == options


def test_a_trace_cut_anywhere_gives_what_is_there_and_a_warning():
    text = sound().end().text()
    times = text.index("=====ocl Timestamp")
    for size in [*range(30, len(text) - 60, 97), times, times + 9]:
        path = save(text[:size].encode())
        process = xputrace("check", "--format", "json", path, status=125)
        assert re.search("warning: .*trace.atp is cut off", process.stderr), size
        assert json.loads(process.stdout)["findings"] == []
        assert len(calls(path)) == text[:size].count(" )")


@pytest.mark.parametrize("zeros", [0, 200])
def test_a_cut_that_costs_no_call_costs_no_rule(zeros):
    path = save(sound().end(keeps_buffer=True).text()[:-200].encode() + bytes(zeros))
    assert (rules(path), skipped(path)) == (["memory-leak"], BLIND)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("= clCreateKernel (", "= clCreateKernel ", "a call should be here"),
        (";4096;NULL;[CL", ";40x6;NULL;[CL", "the argument size of clCreateBuffer is no size_t"),
        (";4096;NULL;[CL", ";4096;[CL", "clCreateBuffer takes 5 arguments, not 4"),
        ("7    clCreateKernel ", "7    clCloneKernel  ", "not of the function"),
        ("900005800000", "9000o5800000", "start and end"),
        ("Output=====\n100\n", "Output=====\n1x0\n", "a thread's id"),
        ("scale", "sc\0le", "zero bytes"),
    ],
)
def test_damage_names_its_line(old, new, cause):
    text = sound().end().text()
    line = text[: text.index(old) + len(old.rstrip())].count("\n") + 1
    errors = xputrace("log", save(text.replace(old, new, 1).encode()), status=125).stderr
    assert f"trace.atp:{line}: " in errors
    assert cause in errors


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"hello\n", "not an .atp file"), (b"//TraceFileVersion=1\n", "Vulkan")],
)
def test_another_kind_of_file_is_refused(content, cause):
    assert cause in xputrace("summary", save(content), status=125).stderr
