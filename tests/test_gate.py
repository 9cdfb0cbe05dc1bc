"""The gate: every way to the CUDA driver leads through it, and other programs do not notice it."""

import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from checking import check_json, faults
from cuda_driver import cuda_environment, cuda_program, driver, include_flags, library
from support import (
    XPUTRACE,
    calls,
    compile_program,
    environment,
    pocl_environment,
    record,
    run,
    summary,
    xputrace,
)

JOB = ["cuInit", "cuDeviceGet", "cuCtxCreate_v4", "cuMemAlloc_v2", "cuMemcpyHtoD_v2"]
JOB += ["cuMemcpyDtoH_v2", "cuMemFree_v2", "cuCtxDestroy_v2"]


def linked(*flags):
    return cuda_program("cuda_routes.c", "-DLINKED", *flags)


def unlinked(*flags, libraries=()):
    return cuda_program("cuda_routes.c", *flags, libraries=libraries)


def plugin():
    flags = ("-DLINKED", "-DIN_LIBRARY", *include_flags(), driver())
    return library("libjob.so", ["cuda_routes.c"], *flags)


def jobs(*command, times=1, env=None, options=()):
    """The calls of a program that must do its job that often, less those that look functions up."""
    ended = record("trace", *command, env=env or cuda_environment(), options=options)
    assert ended.stdout == "42\n" * times
    return [call for call in calls("trace") if not call["name"].startswith("cuGetProcAddress")]


def names(found):
    return [call["name"] for call in found]


@pytest.mark.parametrize("route", ["linked", "address"])
@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt", "-fno-pie -no-pie"])
def test_a_linked_program(flags, route):
    found = jobs(linked(*flags.split()), route)
    assert names(found) == JOB
    assert found[3]["args"]["bytesize"] == 1234


@pytest.mark.parametrize("route", ["handle", "default", "asked"])
def test_a_program_that_opens_the_driver(route):
    assert names(jobs(unlinked(), route)) == JOB


@pytest.mark.parametrize("flag", ["-Wl,-Bsymbolic", "-Wl,--hash-style=sysv", "-Wl,-z,now,-z,relro"])
def test_a_driver_that_is_linked_otherwise(flag):
    assert names(jobs(unlinked(), "asked", env=cuda_environment(driver(flag)))) == JOB


def test_the_variant_that_the_driver_gave_is_the_one_recorded():
    expected = [name.replace("HtoD_v2", "HtoD_v2_ptds") for name in JOB]
    assert names(jobs(unlinked(), "per-thread")) == expected


@pytest.mark.parametrize("kind", ["--disable-new-dtags", "--enable-new-dtags"])
def test_a_driver_that_is_found_by_rpath(kind):
    program = linked(f"-Wl,{kind},-rpath,{driver().parent}")
    assert names(jobs(program, "linked", env=environment(), options=["--no-device-times"])) == JOB


def test_a_driver_that_is_opened_by_its_path_under_another_name():
    path = Path(shutil.copy(driver(), "renamed.so")).resolve()
    found = jobs(unlinked(), "asked", path, env=environment(), options=["--no-device-times"])
    assert names(found) == JOB


@pytest.mark.parametrize("route", ["plugin", "deep-plugin"])
def test_a_plugin_that_is_linked_to_the_driver(route):
    assert names(jobs(unlinked(), route, plugin())) == JOB


@pytest.mark.parametrize("moment", ["JOB_AT_START", "JOB_AT_END"])
@pytest.mark.parametrize("loading", ["linked", "opened"])
def test_calls_from_a_librarys_constructor_or_destructor(loading, moment):
    env = cuda_environment(plugin(), **{moment: 1})
    if loading == "linked":
        program = unlinked(libraries=("-Wl,--no-as-needed", plugin(), driver()))
        assert names(jobs(program, "nothing", env=env)) == JOB
    else:
        assert names(jobs(unlinked(), "plugin", plugin(), times=2, env=env)) == JOB * 2


def test_a_driver_that_is_closed_and_opened_again():
    assert names(jobs(unlinked(), "reopened", times=2)) == JOB * 2


@pytest.mark.parametrize("attempt", range(5))
def test_first_calls_from_many_threads_at_once(attempt):
    found = jobs(unlinked(), "threads", times=8)
    threads = {call["tid"] for call in found}
    assert [names(call for call in found if call["tid"] == tid) for tid in threads] == [JOB] * 8
    assert faults(check_json("trace")[0]) == []


def test_children_that_are_forked_before_or_after_the_first_call_or_run_a_program():
    found = jobs(unlinked(), "children", times=4)
    processes = {call["pid"] for call in found}
    assert [names(call for call in found if call["pid"] == pid) for pid in processes] == [JOB] * 4


def test_python_with_ctypes():
    script = "import ctypes; print(41 + ctypes.CDLL('libcuda.so.1').cuInit(7))"
    (call,) = jobs(sys.executable, "-c", script)
    assert (call["args"], call["result"]) == ({"Flags": 7}, "CUDA_ERROR_INVALID_VALUE")


def test_a_driver_that_is_only_loaded_leaves_no_process_in_the_recording():
    assert jobs(linked("-Wl,-z,now"), "nothing", times=0) == []
    assert summary("trace")["processes"] == []


@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak"])
def test_a_sanitized_program_is_traced(sanitizer):
    program = linked(f"-fsanitize={sanitizer}")
    needs_to_run_alone(program, "nothing", env=cuda_environment())
    assert names(jobs(program, "linked")) == JOB


def test_thread_sanitizer_sees_no_race_between_first_calls():
    program = unlinked("-fsanitize=thread")
    needs_to_run_alone(program, "threads", env=cuda_environment())
    assert jobs(program, "threads", times=8)


def test_a_program_that_clears_its_environment_first():
    assert names(jobs(linked(), "linked", env=cuda_environment(WITHOUT_ENVIRONMENT=1))) == JOB


def test_an_opencl_loader_without_layers_is_traced_like_one_with_them():
    loader = library("libOpenCL.so.1", ["gate_opencl_loader.c"], "-DCL_TARGET_OPENCL_VERSION=300")
    plain = compile_program("opencl_known_work.c", libraries=(loader, "-pthread"))
    record("layer", compile_program("opencl_known_work.c"))
    ended = record("gate", plain, env=pocl_environment(LD_LIBRARY_PATH=loader.parent))
    assert "does not load layers" not in ended.stderr
    assert names(calls("gate")) == names(calls("layer")) != []

    def kernels(recording):
        rows = summary(recording)["kernels"]
        return {row["name"]: (row["count"], bool(row["device_ns"])) for row in rows}

    assert kernels("gate") == kernels("layer") != {}


# Programs that use no GPU

ARGUMENTS = ("one", "", "two words", "\udcff")


def bystander(*flags, libraries=()):
    return compile_program("gate_bystander.c", "-g", "-pthread", *flags, libraries=libraries)


def large_library(size=1 << 20):
    return library("liblarge.so", ["gate_library.c"], f"-DTLS_SIZE={size}")


def with_much_tls(size=1 << 20):
    large = large_library(size)
    return bystander(libraries=("-Wl,--no-as-needed", large, f"-Wl,-rpath,{large.parent}"))


def needs_to_run_alone(*command, **options):
    """A sanitizer's runtime cannot start under some kernels' layouts of memory, or under ptrace."""
    ended = run(*command, status=None, **options)
    if ended.returncode:
        pytest.skip(f"the program does not run here even untraced: {ended.stderr[:200]}")


def unchanged(*command, **variables):
    """What the command prints, which must be the same when it is traced."""
    options = {"env": environment(**variables), "input": "typed"}
    expected = run(*command, **options).stdout
    assert record("trace", *command, **options).stdout == expected
    return expected


def test_no_symbol_of_a_runtime_or_of_xputrace_appears():
    output = unchanged(bystander(), *ARGUMENTS)
    assert output.startswith("weak: null\ncuInit: none\n")
    assert "next: libc.so.6\nparent: real\n" in output


def test_rtld_next_of_a_preloaded_library():
    preloaded = library("libpreloaded.so", ["gate_library.c"], "-DPRELOADED")
    output = unchanged(bystander(), LD_PRELOAD=preloaded)
    assert "next: libpreloaded.so\nparent: replaced\n" in output


def test_the_users_auditor_runs_beside_the_gate():
    auditor = library("libauditor.so", ["gate_library.c"], "-DAUDITOR")
    ended = record("trace", linked(), "linked", env=cuda_environment(LD_AUDIT=auditor))
    # xputrace itself is audited too.
    assert ended.stdout.endswith("audited\naudited\n42\n")
    assert names(calls("trace")) == JOB


@pytest.mark.parametrize("size", [100, 1 << 20])
def test_the_users_tunables_are_kept(size):
    own = "glibc.malloc.perturb=90:glibc.rtld.optional_static_tls=4000"
    command = (with_much_tls(size), "then", shutil.which("printenv"), "GLIBC_TUNABLES")
    seen = record("trace", *command, env=environment(GLIBC_TUNABLES=own)).stdout.splitlines()[-1]
    assert seen.startswith(own)
    assert 4000 <= int(re.findall(r"optional_static_tls=(\d+)", seen)[-1]) < 8000


@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak"])
def test_a_sanitized_program_starts(sanitizer):
    program = bystander(f"-fsanitize={sanitizer}")
    needs_to_run_alone(program)
    assert "[two words]" in unchanged(program, *ARGUMENTS)


@pytest.mark.parametrize("size", [900, 1000, 1600, 3000, 100_000, 1 << 20])
def test_a_library_with_much_static_tls(size):
    output = unchanged(with_much_tls(size), *ARGUMENTS)
    assert output.count("constructed") == 1
    assert "input: typed\nlibrary: 7\n" in output


def test_a_preloaded_library_with_much_static_tls():
    assert "library: 7" in unchanged("env", f"LD_PRELOAD={large_library()}", bystander())


def test_a_child_does_not_inherit_the_large_reserve():
    output = unchanged(with_much_tls(), "then", bystander())
    assert "library: 0\nthread: 0\n" in output


def test_a_child_that_needs_the_large_reserve_too():
    assert unchanged(with_much_tls(), "then", with_much_tls()).count("library: 7") == 2


def test_a_program_with_much_tls_keeps_the_name_that_it_was_given():
    os.symlink(with_much_tls(), "alias")
    output = unchanged("bash", "-c", "exec -a chosen ./alias word")
    assert "name: alias\n" in output and "[chosen]\n[word]\n" in output


def test_a_script_whose_interpreter_has_much_tls():
    os.symlink(with_much_tls(), "interpreter")
    script = Path("script")
    script.write_text("#!./interpreter option\n")
    script.chmod(0o755)
    output = unchanged("./script", "one", "")
    assert output.endswith("[./interpreter]\n[option]\n[./script]\n[one]\n[]\n")


def test_a_program_with_much_tls_that_has_no_file():
    start = (
        "import os, sys; m = os.memfd_create('m', 0); os.write(m, open(sys.argv[1], 'rb').read())"
    )
    command = (sys.executable, "-c", f"{start}; os.execve(m, ['m'], os.environ)", with_much_tls())
    assert "library: 7" in record("trace", *command, input="typed").stdout


def loader_of(program):
    return re.search(r"interpreter: (.*)\]", run("readelf", "--segments", program).stdout)[1]


@pytest.mark.parametrize("size", [100, 1 << 20])
def test_a_program_that_is_given_to_the_loader(size):
    program = with_much_tls(size)
    assert "library: 7" in unchanged(loader_of(program), program, *ARGUMENTS)


def test_a_cuda_program_that_is_given_to_the_loader():
    assert names(jobs(loader_of(linked()), linked(), "linked")) == JOB


def test_ldd_lists_the_same_libraries():
    assert "liblarge.so" in unchanged("sh", "-c", f"ldd {with_much_tls()} | cut -d'(' -f1")


def test_xputrace_inside_xputrace_records_each_call_once():
    inner = (XPUTRACE, "record", "-o", "inner", "--", linked(), "linked")
    assert record("outer", *inner, env=cuda_environment()).stdout == "42\n"
    assert Counter(names(calls("inner"))) == Counter(JOB)
    assert xputrace("log", "outer").stdout == ""
