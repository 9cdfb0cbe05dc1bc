"""xputrace sycl-trace against Intel's, but for the differences that docs/sycl-trace.md lists."""

import os
import re
import signal
from pathlib import Path

import pytest
from cuda_driver import cuda_environment, cuda_program
from level_zero import level_zero_environment, level_zero_program
from support import (
    BUILD,
    compile_sycl,
    environment,
    line_of,
    run,
    sycl_environment,
    sycl_prefix,
    xputrace,
)
from sycl_tools import fault, normalised, tour, workload

PROGRAMS = {
    "usm": workload,
    "exception": workload,
    "queries": tour,
    "bundle": tour,
    "local_memory": tour,
    "buffer_copies": tour,
    "hints_and_events": tour,
    "leaks": tour,
    "fails": tour,
    "freed_twice": fault,
    "memset_past_the_end": fault,
}
POLL = re.compile(r"^.*(\n)?urEventGetInfo\(\n.*EXECUTION_STATUS.*\n.*\n\n", re.M)
LOCATION = re.compile(r"(?<=TID #:).*(?=\]$)", re.M)
TASK_QUEUE = re.compile(r"^(\[SYCL\] Task begin.*\n\t  queue_id : )\d+", re.M)
METADATA = re.compile(r"(^\t  .*\n)+", re.M)


def both(*arguments, **variables):
    """Intel's run, then ours."""
    options = {"env": sycl_environment("2025.3", **variables), "status": None}
    theirs = run(sycl_prefix() / "bin" / "sycl-trace", *arguments, **options)
    return theirs, xputrace("sycl-trace", *arguments, **options)


def comparable(text):
    """The lines, and the locations of the verbose headings."""
    text = TASK_QUEUE.sub(r"\1#", POLL.sub("", normalised(text)))
    text = METADATA.sub(lambda lines: "".join(sorted(lines[0].splitlines(True))), text)
    return LOCATION.sub("", text).splitlines(), LOCATION.findall(text)


def assert_same(theirs, ours):
    (their_lines, their_places), (lines, places) = map(comparable, (theirs.stdout, ours.stdout))
    assert len(lines) > 10 and lines == their_lines
    assert [
        (given, place)
        for given, place in zip(their_places, places, strict=True)
        if given not in (place, "<unknown>:0")
    ] == []
    assert ours.returncode == theirs.returncode
    assert ours.stderr.splitlines() == list(dict.fromkeys(theirs.stderr.splitlines()))


@pytest.mark.parametrize("style", ["compact", "verbose", "classic"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_text_is_that_of_intel_s_tool(name, style):
    assert_same(*both("--ur.call", "--sycl", f"--print-format={style}", *PROGRAMS[name](name)))


@pytest.mark.parametrize(
    "options", [[], ["-sycl"], ["-ur.call", "-print-format", "classic", "--color", "--"]], ids=str
)
def test_modes_and_spellings(options):
    assert_same(*both(*options, *workload("usm")))


def test_a_build_without_file_names():
    program = compile_sycl("faults_sycl_leak.cpp", "-O2", "-DNDEBUG")
    theirs, ours = both("--print-format=verbose", program)
    assert ":<unknown-file>:" in ours.stdout
    assert_same(theirs, ours)


def test_a_launch_has_its_location():
    result = xputrace(
        "sycl-trace",
        "--ur.call",
        "--print-format=verbose",
        *workload("usm"),
        env=sycl_environment(),
    )
    places = re.findall(r"TID \d+:(.*):\d+\]\nurEnqueueKernelLaunch", result.stdout)
    assert places == 3 * ["sycl_workloads.cpp"]


@pytest.mark.parametrize("name", ["talks", "talks_unsynchronised"])
def test_the_program_s_own_output_keeps_its_place_in_a_file(name):
    with Path("out").open("w") as out:
        xputrace("sycl-trace", *tour(name), env=sycl_environment(), stdout=out)
    call = r"\[UR\] {}\(\n.*\n---> UR_RESULT_SUCCESS\n\n"
    others = r"(\[UR\] \w+\(\n.*\n.*\n\n)*"
    alloc, free = call.format("urUSMHostAlloc"), call.format("urUSMFree")
    assert re.search(f"\nbefore\n{others}{alloc}between\n{free}after\n", Path("out").read_text())


def test_a_kill_loses_nothing_and_is_passed_on():
    env = sycl_environment()
    result = xputrace("sycl-trace", *tour("is_killed"), env=env, status=-signal.SIGKILL)
    assert re.search(r"\.size = 12345, .*\n---> UR_RESULT_SUCCESS\n\n\Z", result.stdout)


def test_the_user_s_layers_stay_on():
    env = sycl_environment(UR_ENABLE_LAYERS="UR_LAYER_PARAMETER_VALIDATION")
    assert "[UR] urUSMFree(" in xputrace("sycl-trace", *tour("talks"), env=env).stdout


def messages(result):
    return re.findall(r"^\[USM\].*\n(?:      \| .*\n)*", normalised(result.stdout), re.M)


@pytest.mark.parametrize(
    "name",
    ["interior_pointer_freed", "prefetch_past_the_end", "advice_past_the_end", "buffer_on_usm"],
)
def test_verify_has_intel_s_words(name):
    theirs, ours = both("--verify", *(tour if name == "buffer_on_usm" else fault)(name))
    assert messages(ours) and normalised(ours.stdout) == normalised(theirs.stdout)
    assert ours.returncode == 0


@pytest.mark.parametrize("name", ["copy_from_freed_memory", "copy_past_the_end"])
def test_verify_takes_the_host_s_side_of_a_copy_for_no_error(name):
    theirs, ours = both("--verify", *fault(name))
    (message,) = messages(ours)
    (false_alarm,) = set(messages(theirs)) - {message}
    assert "unknown USM pointer" in false_alarm


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("memset_past_the_end", "fill range exceeds allocated USM memory size for input parameter"),
        ("null_destination", "nullptr as destination memory block"),
    ],
)
def test_verify_finds_more(name, words):
    (message,) = messages(xputrace("sycl-trace", "--verify", *fault(name), env=sycl_environment()))
    assert f"{words}.\n" in message
    assert re.search(rf"location:  function {name} at faults_sycl.cpp:\d+\n\Z", message)


@pytest.mark.parametrize(
    "name", ["null_argument", "host_argument", "freed_argument", "freed_inside_an_argument"]
)
def test_verify_shows_a_kernel_s_argument_at_the_launch(name):
    (message,) = messages(xputrace("sycl-trace", "--verify", *tour(name), env=sycl_environment()))
    assert ("nullptr" if "null" in name else "unknown USM pointer") in message
    assert " as kernel parameter with index = 0.\n      | kernel location:  function " in message
    assert message.endswith(f" at sycl_tour.cpp:{line_of('sycl_tour.cpp', 'launch')}\n")


def test_verify_can_end_the_program():
    env = sycl_environment(SYCL_TRACE_TERMINATE_ON_WARNING=1)
    command = ("sycl-trace", "--verify", *tour("null_argument"))
    assert len(messages(xputrace(*command, env=env, status=-signal.SIGABRT))) == 1


@pytest.mark.parametrize(
    "arguments",
    [[], ["--sycl"], ["--plugin", "/bin/true"], ["--print-format=x", "/bin/true"], ["./absent"]],
    ids=str,
)
def test_bad_usage_has_intel_s_status_and_a_cause(arguments):
    theirs, ours = both(*arguments)
    assert ours.returncode == theirs.returncode != 0
    assert ours.stdout == "" and "error: " in ours.stderr


def test_options_after_the_program_are_its_own_and_path_is_searched():
    assert xputrace("sycl-trace", "--sycl", "echo", "--verify", "-x").stdout == "--verify -x\n"


def test_a_bare_name_is_first_a_file_of_the_current_folder():
    Path("true").symlink_to("/bin/echo")
    assert xputrace("sycl-trace", "true", "nearby").stdout == "nearby\n"


def test_level_zero():
    command = (level_zero_program("level_zero_work.c"), "compute", "clean")
    text = xputrace("sycl-trace", *command, env=level_zero_environment()).stdout
    call = r"\[L0\] ze\w+\(\n(   \w+: .*\n)*\) ---> ZE_RESULT_SUCCESS\n\n"
    assert re.fullmatch(f"({call})+42 42\n({call})*", text)
    assert "[L0] zeMemFree(\n   hContext: 0x#\n   ptr: 0x#\n) --->" in normalised(text)
    assert (
        xputrace("sycl-trace", "--cuda", *command, env=level_zero_environment()).stdout == "42 42\n"
    )


def test_level_zero_beneath_sycl():
    base = sycl_environment("2025.3", ONEAPI_DEVICE_SELECTOR="level_zero:*")
    text = xputrace("sycl-trace", *workload("usm"), env=level_zero_environment(base=base)).stdout
    inner = r"\*  \[L0\] ze\w+\(\n(\*     \w+: .*\n)*\*  \) ---> \w+\n\*  \n"
    assert re.search(rf"\[UR\] urUSMDeviceAlloc\(\n \{{\n({inner})+\}} \.hContext = ", text)


def test_cuda():
    command = (cuda_program("cuda_work.c"), "odd_signatures", "clean")
    result = xputrace("sycl-trace", "--print-format=verbose", *command, env=cuda_environment())
    assert (
        "[CU:TID #:<unknown>:0]\ncuTexRefSetMipmapLevelClamp(\n   hTexRef: 0x#\n"
        "   minMipmapLevelClamp: 1.5\n   maxMipmapLevelClamp: -2.25\n"
        ") ---> CUDA_SUCCESS (no error)\n\n0x# 1.5 -2.25"
    ) in normalised(result.stdout)
    classic = xputrace("sycl-trace", "--print-format=classic", *command, env=cuda_environment())
    assert classic.stderr.startswith("Classic output is unsupported for CUDA\n")
    assert classic.stdout.startswith("[CU] cuInit(\n   Flags: 0\n) ---> CUDA_SUCCESS\n\n")


def test_both_names_are_in_a_folder_of_their_own(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    os.rename("first", "moved")
    assert os.listdir("moved/bin") == ["xputrace"]
    for folder in (BUILD / "compat", tmp_path / "moved/lib/xputrace/compat"):
        env = environment(PATH=f"{folder}:{os.environ['PATH']}")
        for name in ("sycl-trace", "sycl-sanitize"):
            assert run(name, "--version", env=env).stdout.startswith(f"{name} (xputrace) ")
            assert run(name, "sh", "-c", "echo run; exit 7", env=env, status=7).stdout == "run\n"
