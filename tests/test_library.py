"""libxputrace and its examples, built against an installed tree that has been moved."""

import json
import re
import subprocess
import tarfile
from pathlib import Path

import pytest
from level_zero import level_zero_environment, level_zero_program
from support import (
    BUILD,
    PROGRAMS,
    ROOT,
    calls,
    compile_program,
    compile_sycl,
    environment,
    exports,
    line_of,
    pocl_environment,
    record,
    run,
    started,
    summary,
    sycl_environment,
    tool,
    xputrace,
)

# Programs have these numbers and names built in, so none may ever change or go.
BEGIN, END, NOTE, KERNEL_RAN, TRANSFER_RAN = 1, 2, 3, 4, 5
PROCESS_BEGIN, PROCESS_END, IDLE, RUN_END = 7, 8, 9, 10
UNSET, SIGNED, UNSIGNED, BOOL, REAL, ENUM, FLAGS, HANDLE, POINTER = range(9)
STRING, BYTES, LIST, STRUCT, LOCAL_MEMORY = range(9, 14)
QUEUE, KERNEL, MEMORY = 4, 7, 8
VERSION_1 = """
    close error event_api event_arguments event_bytes event_depth event_duration event_failed
    event_frame event_get_kind event_is_beneath event_kernel event_location event_name event_pid
    event_queue event_result event_returned event_sequence event_tid event_time frame_file
    frame_function frame_line frame_module frame_offset is_complete object_arguments
    object_get_kind object_handle object_is_released object_location object_name object_noun
    object_number object_size open program_pid program_status start value_count value_data
    value_field value_get_kind value_is_cut value_item value_name value_number value_object
    value_real value_text version walk warnings
"""
SOURCE = "library_kernels.c"
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def built_by_pkg_config(tree, source, *compiler):
    env = environment(PKG_CONFIG_PATH=tree / "lib" / "pkgconfig")
    flags = run(tool("pkg-config"), "--cflags", "--libs", "xputrace", env=env).stdout.split()
    output = tree.parent / source.stem
    run(*compiler, *STRICT, source, *flags, f"-Wl,-rpath,{tree / 'lib'}", "-o", output)
    return output


@pytest.fixture(scope="module")
def host(tree):
    return built_by_pkg_config(tree, PROGRAMS / "library_host.cpp", tool("g++"), "-std=c++11")


@pytest.fixture(scope="module")
def collector(tree):
    return built_by_pkg_config(tree, ROOT / "examples" / "collector.c", tool("gcc"), "-std=c99")


@pytest.fixture(scope="module")
def analyzer(tree):
    out = tree.parent / "out"
    run("cmake", "-S", ROOT / "examples", "-B", out, f"-DCMAKE_PREFIX_PATH={tree}")
    run("cmake", "--build", out)
    return out / "analyzer"


@pytest.fixture(scope="module")
def opencl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opencl")
    record(folder, compile_program(SOURCE), options=["--stacks=commands"], status=3)
    return folder


@pytest.fixture(scope="module")
def sycl_program():
    return compile_sycl("sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel")


@pytest.fixture(scope="module")
def sycl(sycl_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sycl")
    record(folder, sycl_program, "buffers", env=sycl_environment())
    return folder


@pytest.fixture(scope="module")
def cuda(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuda")
    with tarfile.open(ROOT / "tests" / "recordings" / "cuda.tar.xz") as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder, (each for each in tar if "/static-runtime/" in each.name))
    return folder / "recordings" / "static-runtime"


@pytest.fixture
def atp():
    return ROOT / "tests" / "traces" / "mixed.atp"


def parsed(output):
    """The host's events, and its last line, which is about the run."""
    *events, last = map(json.loads, output.split("\n")[:-1])
    return events, last


def walk(host, recording):
    return parsed(run(host, "open", recording).stdout)[0]


def named(events, kind, name):
    return [event for event in events if (event["kind"], event.get("name")) == (kind, name)]


def fields(event):
    return {item["name"]: item for item in event["arguments"]["items"]}


def launches(events):
    return [event for event in events if event["kind"] == BEGIN and "kernel" in event]


def test_the_interface_is_frozen(tree):
    library = tree / "lib" / "libxputrace.so"
    names = {f"xputrace_{name}" for name in VERSION_1.split()}
    assert exports(library) == {f"{name}@@XPUTRACE_1" for name in names} | {"XPUTRACE_1"}
    header = (tree / "include" / "xputrace.h").read_text()
    assert set(re.findall(r"\b(xputrace_\w+)\(", header)) == names | {"xputrace_callback"}
    assert "soname: [libxputrace.so.1]" in run("readelf", "--dynamic", library).stdout
    assert "libxputrace" not in run("readelf", "--dynamic", tree / "bin" / "xputrace").stdout


def test_the_library_cannot_end_or_change_its_host(tree):
    listing = run("nm", "--dynamic", "--undefined-only", tree / "lib" / "libxputrace.so").stdout
    used = set(re.findall(r" (\w+)@", listing))
    assert "posix_spawn" in used
    assert not used & {"exit", "_exit", "setenv", "signal", "sigaction", "setlocale", "chdir"}


@pytest.mark.parametrize("api", ["opencl", "sycl", "cuda", "atp"])
def test_events_are_those_of_the_export(api, host, request):
    recording = request.getfixturevalue(api)
    events = walk(host, recording)
    kinds = [event["kind"] for event in events]
    assert (kinds[0], kinds[-2:]) == (PROCESS_BEGIN, [PROCESS_END, RUN_END])
    times = [event["time"] for event in events if event["kind"] in (BEGIN, END, NOTE)]
    assert times == sorted(times)

    begins = [event for event in events if event["kind"] == BEGIN]
    ends = {(event["tid"], event["sequence"]): event for event in events if event["kind"] == END}
    exported = calls(recording)
    assert len(begins) == len(ends) == len(exported) > 20
    for begin, call in zip(begins, exported, strict=True):
        end = ends[call["tid"], call["sequence"]]
        for key in ("api", "name", "pid", "tid", "depth", "sequence"):
            assert begin[key] == end[key] == call[key]
        assert (begin["time"], end["time"]) == (call["begin_ns"], call["end_ns"])
        assert end["duration"] == call["end_ns"] - call["begin_ns"]
        assert list(fields(end)) == list(call["args"])
        for name, value in fields(end).items():
            if value["kind"] == UNSIGNED:
                assert value["number"] == call["args"][name]
            elif value["kind"] in (ENUM, FLAGS):
                assert value["text"] == call["args"][name]
            elif value["kind"] in (LIST, STRUCT):
                assert len(value["items"]) == len(call["args"][name])

    kernels = summary(recording)["kernels"]
    ran = [event for event in events if event["kind"] == KERNEL_RAN]
    assert {event["name"] for event in ran} == {row["name"] for row in kernels}
    assert sum(event["duration"] for event in ran) == sum(row["device_ns"] for row in kernels)
    assert all((event["tid"], event["sequence"]) in ends for event in ran)


def test_values_objects_and_locations(host, opencl):
    events = walk(host, opencl)
    begin, end = (named(events, kind, "clCreateBuffer")[0] for kind in (BEGIN, END))
    kinds = [item["kind"] for item in begin["arguments"]["items"]]
    assert kinds == [HANDLE, FLAGS, UNSIGNED, POINTER, POINTER]
    assert (begin["size"]["number"], fields(begin)["flags"]["text"]) == (64, "CL_MEM_READ_WRITE")
    assert "result" not in begin and not begin["returned"] and end["returned"]
    made = end["result"]["object"]
    assert (made["kind"], made["noun"], made["number"], made["size"]) == (MEMORY, "buffer", 1, 64)
    assert made["handle"] == end["result"]["number"]
    assert made["made"] == begin["location"]
    place = (Path(made["made"]["file"]).name, made["made"]["line"], made["made"]["function"])
    assert place == (SOURCE, line_of(SOURCE, "a"), "main")
    assert "innermost" in begin and "beyond" not in begin

    release = (named(events, kind, "clReleaseMemObject")[0] for kind in (BEGIN, END))
    assert [fields(event)["memobj"]["object"]["released"] for event in release] == [0, 1]
    query = (named(events, kind, "clGetDeviceIDs")[0] for kind in (BEGIN, END))
    assert [fields(event)["devices"]["kind"] for event in query] == [POINTER, LIST]
    name = fields(named(events, BEGIN, "clCreateKernel")[0])["kernel_name"]
    assert (name["kind"], name["data"], name["text"]) == (STRING, "add", '"add"')
    (failed,) = (event for event in events if event["failed"])
    assert (failed["kind"], failed["result"]["text"]) == (END, "CL_INVALID_ARG_SIZE")
    (fill,), (filled,) = (
        named(events, BEGIN, "clEnqueueFillBuffer"),
        named(events, TRANSFER_RAN, "fill"),
    )
    assert (fill["bytes"], filled["bytes"], filled["sequence"]) == (128, 128, fill["sequence"])
    assert fill["queue"]["kind"] == filled["queue"]["kind"] == QUEUE


def test_a_kernel_s_current_arguments(host, opencl):
    events = walk(host, opencl)
    kernels = [event["kernel"] for event in launches(events)]
    assert [(each["kind"], each["name"], each["number"]) for each in kernels] == [
        (KERNEL, "add", number) for number in (1, 1, 2)
    ]
    assert [each["arguments"]["text"] for each in kernels] == [
        "[buffer#1, buffer#2, 0x7, local[32]]",
        "[buffer#1, buffer#1, 0x7, local[32]]",
        "[memory#1+16, buffer#2, 0x7, local[32]]",
    ]
    pointer, _, number, _ = kernels[2]["arguments"]["items"]
    assert (pointer["kind"], pointer["object"]["size"]) == (POINTER, 256)
    assert (number["kind"], number["number"], number["data"]) == (BYTES, 7, "\7\0\0\0")
    first = fields(named(events, END, "clSetKernelArg")[0])["kernel"]["object"]["arguments"]
    assert [item["kind"] for item in first["items"]] == [UNSET] * 3 + [LOCAL_MEMORY]


def test_arguments_at_each_layer_of_sycl(host, sycl):
    events = walk(host, sycl)
    first = {event["api"]: event for event in reversed(launches(events))}
    assert {api: event["beneath"] for api, event in first.items()} == {"ur": 0, "opencl": 1}
    for event in first.values():
        arguments = event["kernel"]["arguments"]["items"]
        assert [each["object"]["size"] for each in arguments if "object" in each] == [1024, 1024]
    assert named(events, NOTE, "queue_create")


def test_arguments_that_come_with_a_cuda_launch(host, cuda):
    kernel = launches(walk(host, cuda))[0]["kernel"]
    memory, count = kernel["arguments"]["items"]
    assert kernel["name"] == "advance(unsigned int*, unsigned int)"
    assert (memory["object"]["size"], len(count["data"])) == (128 << 10, 4)


def test_arguments_of_level_zero(host):
    program = level_zero_program("level_zero_work.c")
    record("trace", program, "compute", "clean", env=level_zero_environment())
    first, second = (event["kernel"]["arguments"] for event in launches(walk(host, "trace")))
    memory, amount = first["items"]
    assert (memory["object"]["kind"], amount["number"], second) == (MEMORY, 11, first)


def test_the_analyzer(analyzer, opencl, sycl, cuda):
    assert run(analyzer, opencl, status=1).stdout == (
        f"{PROGRAMS / SOURCE}:{line_of(SOURCE, 'alias')}: "
        "arguments 0 and 1 of add are the same memory\n3 launches, 1 aliases\n"
    )
    assert run(analyzer, sycl).stdout == "2 launches, 0 aliases\n"
    assert run(analyzer, cuda).stdout == "910 launches, 0 aliases\n"


def test_the_collector_on_opencl(collector, opencl, tmp_path):
    (tmp_path / "100%p").mkdir()
    result = run(collector, compile_program(SOURCE), env=pocl_environment(TMPDIR="100%p"), status=3)
    assert result.stdout == "done\n"
    expected = [(edge, call["name"]) for call in calls(opencl) for edge in ("begin", "end")]
    assert re.findall(r"\] (begin|end) (\w+)", result.stderr) == expected
    assert "begin clReleaseMemObject(memobj=buffer#2)\n" in result.stderr
    assert "end clCreateBuffer = buffer#2\n" in result.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["100%p"]


def test_the_collector_on_sycl(collector, sycl_program):
    text = run(collector, sycl_program, "usm", env=sycl_environment()).stderr
    assert len(re.findall(r"\] +begin urEnqueueKernelLaunch", text)) == 3
    assert len(re.findall(r"\]  +end clEnqueueNDRangeKernel = CL_SUCCESS", text)) == 3


def test_a_started_program_that_crashes_leaves_the_host_as_it_was(host):
    program = compile_program("opencl_processes.c")
    events, last = parsed(run(host, "start", "--", program, "crash", env=pocl_environment()).stdout)
    *_, end, process_end, run_end = (event for event in events if event["kind"] != IDLE)
    assert (end["kind"], end["name"], end["returned"]) == (END, "clGetDeviceInfo", 0)
    assert (process_end["kind"], run_end["kind"]) == (PROCESS_END, RUN_END)
    assert (last["status"], last["complete"], last["pid"]) == (128 + 11, 0, end["pid"])


def test_a_recording_is_followed_while_it_is_written(host, tree):
    script = 'echo ready; exec "$0" waits'
    command = ("record", "-o", "live", "sh", "-c", script, compile_program("opencl_processes.c"))
    options = {"env": pocl_environment(), "stdin": subprocess.PIPE}
    with started(tree / "bin" / "xputrace", *command, **options) as program:
        program.stdout.readline()
        with started(host, "follow", "live") as follower:
            seen = ""
            while "clWaitForEvents" not in seen:
                seen += follower.stdout.readline() or pytest.fail(seen)
            _, so_far = parsed(run(host, "open", "live").stdout)
            assert (so_far["status"], so_far["complete"]) == (-1, 0)
            assert len(parsed(run(host, "stop", "live").stdout)[0]) == 10
            program.stdin.close()
            events, last = parsed(seen + follower.stdout.read())
    assert (last["status"], last["complete"]) == (0, 1)
    assert "only once" in last["again"]
    assert xputrace("--version").stdout == f"xputrace {last['version']}\n"

    def untimed(events):
        return [event | {"time": 0, "duration": 0} for event in events if event["kind"] != IDLE]

    assert untimed(events) == untimed(walk(host, "live"))


def test_damage_is_told(host, opencl):
    run("cp", "-r", opencl, "damaged")
    for segment in Path("damaged").glob("*.process/0*.*"):
        segment.write_bytes(segment.read_bytes()[:200])
    _, last = parsed(run(host, "open", "damaged").stdout)
    assert not last["complete"] and "damaged" in last["warnings"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("open absent", "cannot open the recording absent: No such file"),
        ("open .", "is not a recording"),
        ("start --", "there is no program"),
        ("start -- ./absent", "cannot run ./absent"),
        ("start --output=x -- true", "'--output=x' is no option"),
        ("start --api=none -- true", "cannot run true"),
    ],
)
def test_errors(host, arguments, message):
    last = run(host, *arguments.split(), status=1).stderr.splitlines()[-1]
    assert last.startswith("host: ") and message in last


def test_lack_of_memory_is_an_error(host, opencl):
    outcomes = run(host, "starve", opencl).stdout.splitlines()
    assert set(outcomes) == {"open: out of memory", "walk: out of memory", "walk: whole"}
    assert outcomes[-1] == "walk: whole"


@pytest.mark.parametrize("how", ["open", "stop", "start"])
def test_nothing_leaks(host, opencl, how):
    check = (tool("valgrind"), "--leak-check=full", "--error-exitcode=9")
    source = ("--", "true") if how == "start" else (opencl,)
    assert "ERROR SUMMARY: 0 errors" in run(*check, host, how, *source).stderr
