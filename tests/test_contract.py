"""What scripts rely on. Add to these lists freely; never change or remove an entry.

test_released_files.py holds every key and column of the outputs against what a release wrote, and
test_library.py has the library's symbols.
"""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import help_text
import pytest
from checking import check_json, scenario_program
from support import (
    ROOT,
    XPUTRACE,
    calls,
    compile_program,
    environment,
    pocl_environment,
    record,
    run,
    shell_status,
    summary,
    tool,
    xputrace,
)

# Each option is written with every value that it is promised to take.
RUNNING = """--api=sycl,ur,opencl,cuda,level-zero --stacks=none|objects|commands|all
    --no-device-times --no-fold --job=name --require-calls -o_out --output=out -h --ranks=0,2-3
    --delay=1.5|1ns|1us|200ms|2s --duration=10m|10min|1h|1d --capture-range=step --paused
    --max-size=1B|1K|1KB|1KiB|200M|1MB|1MiB|1G|1GB|1.5GiB|1T|1TB|1TiB --no-compress --no-cache"""
VIEWING = f"""{RUNNING} --keep=kept --pid=1,2 --tid=1 --function=clEnqueue* --class=memory,launch
    --object=buffer#3 --from=1 --to=2s --failed --slower-than=1ms"""
FRAMES = "--skip-frames=*lib* --own=*lib*"
CHOOSING = f"""{VIEWING} {FRAMES} --enable=all|error|warning|advice|race --disable=race,advice
    --rcp-rules=empty --suppressions=empty --error-exitcode=3"""
FINDING = f"""{CHOOSING} --no-default-suppressions --baseline=baseline.json --halt-on-error
    --halt-on-error=end|stop"""
METRICS = """calls|failed-calls|launches|kernel-time:gemm*>10%|transfers|bytes>1MiB|transfer-time
    |peak-memory|wait-time|wall-time>5ms|steady-time|new-findings|new-errors|parting"""
OPTIONS = {
    "run": FINDING,
    "record": f"{RUNNING} --buffer-dir=.",
    "log": f"{VIEWING} -f --follow -v --verbose --addresses",
    "summary": f"""{VIEWING} {FRAMES} --format=text|json|csv -v --verbose
        --by=shape|size|device|queue|range|context""",
    "check": f"""{FINDING} --format=text|json|sarif -v --verbose --gen-suppressions
        --gen-suppressions=out --fail-on=error|warning|advice|never --allow-incomplete""",
    "export": f"""{FINDING} --weight=host|device
        --format=perfetto|chrome|jsonl|sqlite|folded|dot|programs""",
    "report": FINDING,
    "diff": f"""{CHOOSING} --format=text|json -v --verbose --allow-incomplete
        --fail-if={"".join(METRICS.split())}""",
    "pause": "",
    "resume": "",
    "rules": "",
    "doctor": "",
    "sycl-trace": """--ur.call --level_zero --cuda --sycl --verify --color
        --print-format=compact|verbose|classic""",
    "sycl-sanitize": "",
}
RULES = {
    "error": """memory-leak object-leak double-free invalid-free use-after-free out-of-bounds
        null-pointer wrong-memory overlapping-copy free-while-in-use race unset-kernel-arg""",
    "warning": "possible-race failed-call missing-unmap runtime-diagnostic",
    "advice": """redundant-sync blocking-transfer small-transfers redundant-transfer
        pageable-transfer alloc-churn repeated-build work-size slow-memory deprecated-call""",
}
CLASSES = "memory transfer launch argument command sync query build object mark other"
# Programs have the library's constants built in. Each list counts up from 0.
CONSTANTS = {
    "EVENT": """NONE CALL_BEGIN CALL_END NOTE DEVICE_KERNEL DEVICE_TRANSFER DEVICE_OTHER
        PROCESS_BEGIN PROCESS_END IDLE RUN_END""",
    "VALUE": """NONE SIGNED UNSIGNED BOOL REAL ENUM FLAGS HANDLE POINTER STRING BYTES LIST STRUCT
        LOCAL_MEMORY""",
    "OBJECT": "NONE OTHER DEVICE CONTEXT QUEUE EVENT PROGRAM KERNEL MEMORY",
}

# Shapes of JSON: a type, a pattern of a string, a list of one shape, or some keys of an object.
HEX = "0x[0-9a-f]+"
FRAME = {"file": str, "line": int, "function": str, "module": str, "offset": HEX}
CHANGE = {"old": int, "new": int}
SUMMARY = {
    "complete": bool,
    "lost_calls": int,
    "processes": [{"pid": int, "command": str, "calls": int}],
    "calls": [{"api": "opencl", "name": str, "count": int, "errors": int, "total_ns": int}],
    "kernels": [{"name": "twice", "count": int, "device_ns": int}],
    "transfers": [{"direction": "host-to-device|device-to-host", "count": int, "bytes": int}],
}
FINDING_KEYS = {"rule": str, "severity": "error", "count": int, "message": str, "api": "opencl"}
FINDING_KEYS |= {"call": str, "location": FRAME, "stack": list}
FINDING_KEYS |= {"related": [{"role": "allocated", "location": FRAME}]}
CALL = {"type": "call", "api": "opencl", "name": str, "pid": int, "tid": int, "result": HEX}
CALL |= {"begin_ns": int, "end_ns": int, "sequence": int, "depth": int}
CALL |= {"args": {"context": HEX, "flags": "CL_MEM_READ_ONLY", "size": int, "host_ptr": type(None)}}
TOTALS = """calls failed_calls launches kernel_ns transfers bytes transfer_ns peak_bytes wall_ns
    steady_ns host_wait_ns"""
DIFF = {
    **dict.fromkeys(("old", "new"), {"path": str, "command": str, "complete": bool}),
    "totals": dict.fromkeys(TOTALS.split(), CHANGE),
    "calls": [{"api": str, "name": str, "count": CHANGE, "errors": CHANGE, "total_ns": CHANGE}],
    "kernels": [{"name": str, "count": CHANGE, "device_ns": dict}],
    "transfers": [{"direction": str, "count": CHANGE, "bytes": CHANGE, "device_ns": dict}],
    "findings": [{"rule": str, "severity": str, "message": str, "count": CHANGE}],
    "parting": {"equal_calls": int, "old": {"name": str, "text": str}, "new": {"name": str}},
}
CSV = "kind,api,name,count,errors,bytes,total_ns,mean_ns,min_ns,median_ns,p99_ns,max_ns,device_ns"
CSV += ",timed,part"


@pytest.fixture(scope="module")
def demo():
    return compile_program(ROOT / "examples" / "demo.c")


def spellings(options):
    for option in options.split():
        name, joint, values = option.partition("=")
        yield from (f"{name}{joint}{value}" for value in values.split("|"))


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_takes_its_options(command):
    Path("empty").touch()
    Path("baseline.json").write_text('{"findings": []}')
    assert command in help_text.commands()
    for option in ("--help", *spellings(OPTIONS[command])):
        assert "Usage" in xputrace(command, option, "--help").stdout
    assert xputrace(command, "--no-such-option", "--help", status=None).returncode != 0


def test_help_and_version_need_no_command():
    assert re.fullmatch(r"xputrace \d+\.\d+\.\d+\n", xputrace("--version").stdout)
    assert xputrace("help").stdout == xputrace("-h").stdout == xputrace("--help").stdout
    assert xputrace("help", "check").stdout == help_text.help_of("check")


def test_classes_keep_their_names(demo):
    record("trace", demo)
    every_class = xputrace("log", f"--class={','.join(CLASSES.split())}", "trace").stdout
    assert every_class == xputrace("log", "trace").stdout != ""


def test_the_library_s_constants_keep_their_values():
    values = {"FOLLOW": 1}
    for kind, names in CONSTANTS.items():
        values |= {f"{kind}_{name}": value for value, name in enumerate(names.split())}
    source = "".join(f'_Static_assert(XPUTRACE_{name} == {values[name]}, "");' for name in values)
    header = ROOT / "include" / "xputrace.h"
    run(tool("gcc"), "-fsyntax-only", "-include", header, "-xc", "-", input=source)


def test_rules_keep_their_ids_and_severities():
    promised = {rule: severity for severity, ids in RULES.items() for rule in ids.split()}
    assert promised.items() <= help_text.rules().items()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("true", 0),
        ("run -- ./demo", 0),
        ("check -- true", 0),
        ("check --fail-on=never -- ./demo", 0),
        ("check -- ./demo", 1),
        ("run --halt-on-error -- ./demo", 1),
        ("diff --fail-if=calls nothing -- ./demo", 1),
        ("check --error-exitcode=9 -- ./demo", 9),
        ("check -- ./fails", 7),
        ("record -- ./killed", 128 + signal.SIGTERM),
        ("check --require-calls -- true", 125),
        ("check --no-such-option -- true", 125),
        ("summary absent.data", 125),
        ("summary --format=json -- true", 125),
        ("record -- ./not-executable", 126),
        ("record -- ./absent", 127),
    ],
)
def test_exit_status(demo, arguments, status):
    shutil.copy(demo, "demo")
    for name, script in {"fails": "./demo; exit 7", "killed": "kill $$"}.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        os.chmod(name, 0o755)
    Path("not-executable").touch()
    record("nothing", "true")
    result = xputrace(*arguments.split(), env=pocl_environment(), status=None)
    assert shell_status(result) == status, result.stderr


def assert_has_shape(value, shape, path=""):
    if isinstance(shape, dict):
        for key, part in shape.items():
            assert key in value, f"{path}.{key}"
            assert_has_shape(value[key], part, f"{path}.{key}")
    elif isinstance(shape, list):
        assert isinstance(value, list) and value, path
        for item in value:
            assert_has_shape(item, shape[0], path)
    elif isinstance(shape, str):
        assert re.fullmatch(shape, value), path
    else:
        assert type(value) is shape, path


def test_json_keeps_its_keys_and_types(demo):
    record("trace", demo, options=["--stacks=commands"])
    assert_has_shape(summary("trace"), SUMMARY)
    assert xputrace("summary", "--format=csv", "trace").stdout.startswith(CSV)
    assert_has_shape(next(c for c in calls("trace") if c["name"] == "clCreateBuffer"), CALL)

    report = check_json("--enable=out-of-bounds", "trace", status=1)[0]
    keys = {"complete": bool, "skipped_rules": list, "suppressed": int, "findings": [FINDING_KEYS]}
    assert_has_shape(report, keys)
    assert_has_shape(report["findings"][0]["stack"][0], FRAME)

    record("other", compile_program("opencl_known_work.c"))
    assert_has_shape(json.loads(xputrace("diff", "--format=json", "trace", "other").stdout), DIFF)


def test_json_keeps_the_keys_that_no_kept_recording_has():
    race = (scenario_program("faults_order.c"), "read_after_write", "faulty")
    report = check_json("--enable=race", "--", *race, status=1)[0]
    assert_has_shape(report, {"findings": [{"help": str}]})
    record("trace", compile_program("opencl_giants.c"), "past_the_limits")
    cut = next(call for call in calls("trace") if call["name"] == "clWaitForEvents")
    assert_has_shape(cut, {"truncated": bool})


def test_outputs_keep_their_default_names():
    xputrace("record", "--", "true")
    xputrace("record", "--", "true")
    xputrace("report", "xputrace.data")
    assert sorted(os.listdir()) == ["xputrace.data", "xputrace.data.old", "xputrace.html"]


@pytest.mark.parametrize("name", ["sycl-trace", "sycl-sanitize"])
def test_a_link_s_name_chooses_the_command(name):
    os.symlink(XPUTRACE, name)
    assert run(f"./{name}", "--help").stdout == help_text.help_of(name)


# NO_COLOR is in test_options.py, CUDA_HOME and CUDA_PATH in test_cuda_hook.py, and
# SYCL_TRACE_TERMINATE_ON_WARNING in test_sycl_trace.py.


@pytest.mark.parametrize(
    "name", ["PMIX_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"]
)
def test_a_variable_gives_the_rank(name):
    record(f"%r-%q{{{name}}}-%h", "true", env=environment(**{name: 3}))
    assert os.listdir() == [f"3-3-{os.uname().nodename}"]


@pytest.mark.parametrize(
    "names",
    ["PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PMI_KVSNAME"]
    + ["I_MPI_HYDRA_UUID", "PALS_APID", "SLURM_JOB_ID SLURM_STEP_ID"],
)
def test_variables_name_the_job(names):
    for job, expected in ((1, ["trace"]), (1, ["trace"]), (2, ["trace", "trace.old"])):
        record("trace", "true", env=environment(**dict.fromkeys(names.split(), job)))
        assert sorted(os.listdir()) == expected


def test_tmpdir_holds_temporary_recordings():
    os.mkdir("scratch")
    listing = xputrace(
        "log", "--", "ls", "scratch", env=environment(TMPDIR=Path("scratch").resolve())
    )
    assert "xputrace" in listing.stdout
    assert os.listdir("scratch") == []
