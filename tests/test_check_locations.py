"""A finding is at the user's line, however the program was built."""

import shutil

import pytest
from checking import check_json, faults, place
from support import (
    compile_program,
    compile_sycl,
    line_of,
    record,
    run,
    sycl_environment,
    tool,
)

INLINED = "faults_inlined.c"
BINDINGS = "faults_bindings.cpp"
SYCL = "faults_sycl_leak.cpp"
FRAMES = [
    (INLINED, line_of(INLINED, "inlined"), "make_buffer"),
    (INLINED, line_of(INLINED, "caller"), "prepare"),
    (INLINED, line_of(INLINED, "main"), "main"),
]


def the_leak(*arguments, **options):
    (leak,) = faults(check_json(*arguments, status=1, **options)[0])
    assert leak["rule"] == "memory-leak"
    return leak


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-g -O0", "-g -O2", "-gdwarf-4 -O2 -no-pie", "-g -gz -O2"])
def test_inlined_frame_and_its_callers(compiler, flags):
    leak = the_leak("--", compile_program(INLINED, *flags.split(), compiler=compiler))
    assert place(leak["location"]) == FRAMES[0]
    assert [place(frame) for frame in leak["stack"][:3]] == FRAMES
    assert (leak["api"], leak["call"]) == ("opencl", "clCreateBuffer")
    assert leak["location"]["module"] == "faults_inlined"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_separate_debug_file(compiler):
    shutil.copy(compile_program(INLINED, "-g", "-O2", compiler=compiler), "app")
    run(tool("objcopy"), "--only-keep-debug", "app", "app.debug")
    run(tool("objcopy"), "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    assert place(the_leak("--", "./app")["location"]) == FRAMES[0]


def test_without_debug_information_the_symbol_is_named():
    leak = the_leak("--", compile_program(INLINED, "-O2"))
    assert place(leak["location"]) == (None, None, "prepare")


def test_offset_in_a_stripped_program_leads_to_the_line():
    program = compile_program(INLINED, "-g", "-O0")
    run(tool("objcopy"), "--strip-all", program, "app")
    location = the_leak("--", "./app")["location"]
    assert (*place(location), location["module"]) == (None, None, None, "app")
    resolved = run(tool("addr2line"), "-e", program, location["offset"]).stdout
    assert f"{INLINED}:{FRAMES[0][1]}" in resolved


def test_without_stacks_the_message_names_the_option():
    record("recording", compile_program(INLINED), options=["--stacks=none"])
    leak = the_leak("recording")
    assert leak["location"] is None
    assert "--stacks" in leak["message"]


@pytest.mark.parametrize(
    ("options", "frame"),
    [
        (["--skip-frames", "make_buffer"], 1),
        (["--skip-frames", "make_*", "--skip-frames", "prepare"], 2),
        (["--skip-frames", "make_*", "--skip-frames", "prepare", "--own", "prepare"], 1),
    ],
)
def test_skipped_frames(options, frame):
    leak = the_leak(*options, "--", compile_program(INLINED))
    assert place(leak["location"]) == FRAMES[frame]


@pytest.mark.parametrize(("compiler", "level"), [("g++", "-O0"), ("clang++", "-O2")])
def test_frames_of_the_cpp_bindings_are_not_the_users(compiler, level):
    program = compile_program(BINDINGS, "-g", level, compiler=compiler)
    assert faults(check_json("--", program)[0]) == []
    report, _ = check_json("--", program, "faulty", status=1)
    assert {finding["rule"]: place(finding["location"]) for finding in faults(report)} == {
        "memory-leak": (BINDINGS, line_of(BINDINGS, "leak"), "main"),
        "out-of-bounds": (BINDINGS, line_of(BINDINGS, "overrun"), "main"),
    }


def test_own_takes_a_wrapper_off_the_list():
    program = compile_program(BINDINGS, "-g", "-O0")
    report, _ = check_json("--own", "*opencl.hpp", "--", program, "faulty", status=1)
    assert [place(finding["location"])[0] for finding in faults(report)] == ["opencl.hpp"] * 2


# With NDEBUG, SYCL's own locations have no file name.
@pytest.mark.parametrize(
    ("flags", "file"), [("-O2", SYCL), ("-O2 -DNDEBUG", None), ("-O2 -DNDEBUG -g", SYCL)]
)
def test_sycl_leak(flags, file):
    leak = the_leak("--", compile_sycl(SYCL, *flags.split()), env=sycl_environment())
    assert place(leak["location"]) == (file, line_of(SYCL, "leak"), "prepare")
