"""NVTX's ranges and marks, from a program that uses NVIDIA's own header."""

import pytest
from support import (
    CACHE,
    RECORDER,
    compile_program,
    environment,
    missing,
    pocl_environment,
    record,
    records,
    run,
    system_calls,
    xputrace,
)


def build(*flags):
    headers = CACHE / "cuda" / "targets" / "x86_64-linux" / "include"
    if not (headers / "nvtx3").exists():
        missing("NVTX", "install micromamba, mamba or conda, then run `make test`")
    return compile_program("nvtx_ranges.c", "-g", "-isystem", headers, *flags)


@pytest.fixture
def program():
    return build()


def notes(recording, pid=None):
    return [
        (note["name"], *note["args"].values())
        for note in records(recording)
        if note.get("api") == "nvtx" and pid in (None, note["pid"])
    ]


def test_each_form_is_recorded_and_the_program_sees_no_change(program):
    assert record("trace", program, "forms").stdout == run(program, "forms").stdout
    assert notes("trace") == [
        ("mark", "mark", None),
        ("mark", "mark é€😀", None),
        ("mark", "mark ex", None),
        ("push", "push", None),
        ("push", "push w", None),
        ("push", "push ex", None),
        ("pop", None),
        ("start", "start", None, 1),
        ("start", "start w", None, 2),
        ("end", 2),
        ("start", "start ex", None, 3),
        ("end", 3),
        ("end", 1),
    ]


def test_domains_and_registered_strings_outlive_the_programs_copies(program):
    record("trace", program, "domains")
    assert notes("trace") == [
        ("push", "step", "solver"),
        ("mark", "refine", "mesh"),
        ("start", "load", "mesh", 1),
        ("end", 1),
        ("pop", "solver"),
    ]


def test_wild_pointers_do_no_harm(program):
    record("trace", program, "wild")
    *wild, last = notes("trace")
    assert len(wild) == 32
    assert last[1].startswith("xxxx")


def test_a_forked_child_keeps_its_parents_domains(program):
    record("trace", program, "fork")
    parent, child = dict.fromkeys(r["pid"] for r in records("trace") if r["type"] == "note")
    assert notes("trace", parent) == [("push", "parent", None), ("pop", None)]
    assert notes("trace", child) == [
        ("pop", None),
        ("mark", "child", "before"),
        ("mark", "child", "after"),
    ]


def test_each_library_has_its_own_copy_of_nvtx(program):
    record("trace", program, "two-copies", build("-shared", "-fPIC"))
    assert notes("trace") == [
        ("push", "program", None),
        ("mark", "library", None),
        ("pop", None),
        ("mark", "program", None),
    ]


def test_a_new_name_makes_no_system_call(program):
    def cost(count):
        return system_calls(f"trace-{count}", program, "steps", count)

    assert cost(50_000) - cost(1) < 200
    assert notes("trace-50000")[-2] == ("push", "step 49999", None)


def test_ranges_are_recorded_whichever_api_is_chosen(program):
    record("trace", program, "call", options=["--api", "opencl"])
    assert [r["name"] for r in records("trace") if "api" in r] == [
        "push",
        "clGetPlatformIDs",
        "pop",
    ]
    assert '"look"' in xputrace("log", "trace").stdout


def test_the_users_own_tool_keeps_its_place(program):
    record("trace", program, "call", env=pocl_environment(NVTX_INJECTION64_PATH="libm.so.6"))
    assert notes("trace") == []


def test_the_recorder_declines_outside_the_launcher(program):
    alone = run(program, "forms", env=environment(NVTX_INJECTION64_PATH=RECORDER))
    assert alone.stdout == run(program, "forms").stdout
