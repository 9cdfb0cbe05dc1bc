"""xputrace sycl-sanitize. conda-forge has no build of Intel's, so the text is from its source."""

import signal

import pytest
from support import line_of, sycl_environment, xputrace
from sycl_tools import fault, tour, workload


def sanitize(*command, status):
    return xputrace("sycl-sanitize", *command, env=sycl_environment(), status=status)


def place(function, name):
    return f"function {function} at sycl_tour.cpp:{line_of('sycl_tour.cpp', name)}\n"


def test_leaks_are_listed_by_address():
    result = sanitize(*tour("leaks"), status=255)
    leaks = sorted(
        zip(result.stdout.split(), ("first leak", "second leak"), strict=True),
        key=lambda leak: int(leak[0], 16),
    )
    assert result.stderr == "Found 2 leaked memory allocations\n" + "".join(
        f"Leaked pointer: {address}\n  Location: {place('leaks', name)}" for address, name in leaks
    )


def test_an_error_ends_the_program_though_it_handles_the_signal():
    result = sanitize(*tour("frees_twice"), status=-signal.SIGABRT)
    (address,) = result.stdout.split()
    assert result.stderr == (
        f"\n[USM] Attempt to free pointer {address} that was not allocated with SYCL USM APIs.\n"
        f"      | Location: {place('frees_twice', 'second free')}"
        f"      | First free location:  {place('frees_twice', 'first free')}"
    )


@pytest.mark.parametrize("name", ["copy_past_the_end", "copy_from_freed_memory", "null_memset"])
def test_the_faulty_call_is_never_made(name):
    """Else the program would print the runtime's refusal."""
    result = sanitize(*fault(name), status=-signal.SIGABRT)
    assert result.stderr.startswith("\n[USM] ") and result.stdout == ""
    assert all(line.startswith(("[USM] ", "      | ")) for line in result.stderr.splitlines()[1:])


def test_each_process_of_a_script_is_judged_alone():
    script = '"$0" frees_twice; echo $?; "$0" frees_twice; echo $?; "$0" talks'
    result = sanitize("sh", "-c", script, tour("")[0], status=0)
    assert result.stdout.count("\n134\n") == 2 and "went on" not in result.stdout
    assert result.stderr.count("[USM]") == 2


@pytest.mark.parametrize(
    ("build", "arguments"),
    [
        *((workload, [name]) for name in ("usm", "threads", "device_global", "early_exit")),
        *(
            (fault, [name, "clean"])
            for name in (
                "freed_by_a_static_destructor",
                "heap_memory_at_a_freed_device_address",
                "zero_sizes",
            )
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_correct_program_is_left_alone(build, arguments):
    assert sanitize(*build(*arguments), status=0).stderr == ""


def test_a_null_kernel_argument_is_told_but_is_legal():
    assert "nullptr as kernel" in sanitize(*tour("null_argument"), status=0).stderr


def test_the_program_s_own_status_stays_and_a_kill_leaks_nothing():
    assert sanitize(*tour("fails"), status=7).stderr == ""
    assert sanitize(*tour("is_killed"), status=-signal.SIGKILL).stderr == ""
