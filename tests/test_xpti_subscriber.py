"""The SYCL hook as a subscriber under Intel's framework, and when the launcher takes that route."""

import json
import re
from pathlib import Path

import pytest
from support import (
    RECORDER,
    SYCL_VERSIONS,
    calls,
    compile_program,
    compile_sycl,
    record,
    records,
    summary,
    sycl_environment,
    sycl_prefix,
    xputrace,
)
from sycl_tools import SPLIT, fault

FRAMEWORK = {"XPTI_FRAMEWORK_DISPATCHER": "libxptifw.so", "XPTI_TRACE_ENABLE": 1}


def own_subscriber(version):
    flags = ("-std=c++17", "-shared", "-fPIC", "-DXPTI_CALLBACK_API_EXPORTS")
    includes = ("-isystem", sycl_prefix() / "include")
    framework = sycl_prefix(version) / "lib" / "libxptifw.so"
    return compile_program("xpti_counter.cpp", *flags, *includes, libraries=[framework])


def variables(env):
    lines = record("trace", "env", env=env).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line)


@pytest.mark.parametrize("version", SYCL_VERSIONS)
def test_it_records_what_the_user_s_own_subscriber_sees(version):
    program = compile_sycl("sycl_workloads.cpp", SPLIT, version="2025.1")
    env = sycl_environment(version, XPTI_SUBSCRIBERS=own_subscriber(version), **FRAMEWORK)
    result = record("trace", program, "usm", env=env)
    tasks = [each for each in records("trace") if each["name"] == "task_begin"]
    assert len(tasks) == 6
    assert result.stdout == f"18\n{len(calls('trace', 'ur'))} calls, 6 tasks\n"
    assert result.stderr == "" and summary("trace")["complete"]
    assert all(call["args"] for call in calls("trace", "ur"))


def story(recording):
    """What does not depend on timing, addresses or the numbers of nodes."""
    kept = ("label", "queue_id", "message", "size")
    return [
        (
            each["name"],
            each.get("location"),
            {name: value for name, value in each["args"].items() if name in kept},
            sorted(each["args"].get("metadata") or ()),
        )
        for each in records(recording)
        if each["api"] in ("sycl", "ur") and each["name"] != "urEventGetInfo"
    ]


@pytest.mark.parametrize("workload", ["usm", "exception"])
def test_both_routes_record_the_same(workload):
    program = compile_sycl("sycl_workloads.cpp", SPLIT)
    record("dispatcher", program, workload, env=sycl_environment())
    record("subscriber", program, workload, env=sycl_environment(**FRAMEWORK))
    assert story("subscriber") == story("dispatcher")


@pytest.mark.parametrize(
    ("scenario", "form", "rules"),
    [
        ("missing_dependency", "faulty", ["race"]),
        ("null_memset", "faulty", ["null-pointer"]),
        ("ordered_through_a_host_task", "clean", []),
    ],
)
def test_check_judges_as_on_the_other_route(scenario, form, rules):
    command = ("--", *fault(scenario, form))
    env = sycl_environment(**FRAMEWORK)
    xputrace("check", "--format", "json", "-o", "found", *command, env=env, status=len(rules))
    findings = json.loads(Path("found").read_text())["findings"]
    assert [each["rule"] for each in findings if each["severity"] != "advice"] == rules


def test_the_user_s_variables_are_added_to():
    own = {
        "XPTI_SUBSCRIBERS": "libfirst.so,libsecond.so",
        "UR_ENABLE_LAYERS": "UR_LAYER_PARAMETER_VALIDATION",
        "OPENCL_LAYERS": "liblayer.so",
        "LD_PRELOAD": "libm.so.6",
    }
    found = variables(sycl_environment(**own))
    assert {name: found[name] for name in own | FRAMEWORK} == {
        "XPTI_SUBSCRIBERS": f"libfirst.so,libsecond.so,{RECORDER}",
        "UR_ENABLE_LAYERS": "UR_LAYER_PARAMETER_VALIDATION;UR_LAYER_TRACING",
        "OPENCL_LAYERS": f"liblayer.so:{RECORDER}",
        "LD_PRELOAD": "libm.so.6",
        "XPTI_FRAMEWORK_DISPATCHER": "libxptifw.so",
        "XPTI_TRACE_ENABLE": "1",
    }


@pytest.mark.parametrize("version", SYCL_VERSIONS)
@pytest.mark.parametrize("own", [{}, {"XPTI_SUBSCRIBERS": "libown.so", "XPTI_TRACE_ENABLE": 0}])
def test_without_a_subscriber_at_work_it_is_the_dispatcher(version, own):
    found = variables(sycl_environment(version, **own))
    assert found["XPTI_FRAMEWORK_DISPATCHER"] == str(RECORDER)
    assert found.get("XPTI_SUBSCRIBERS") == own.get("XPTI_SUBSCRIBERS")


@pytest.mark.parametrize("through_shell", [False, True])
def test_a_runtime_that_asks_for_a_function_which_the_hook_lacks_is_traced(tmp_path, through_shell):
    """As a later release would, this loader asks for a name that only its framework has."""
    libraries = sycl_prefix() / "lib"
    loader = (libraries / "libur_loader.so.0").read_bytes()
    asked, renamed = b"\0xptiUnregisterCallback\0", b"\0xptiLaterFunction\0".ljust(24, b"\0")
    assert asked in loader
    (tmp_path / "libur_loader.so.0").write_bytes(loader.replace(asked, renamed))
    Path("later.c").write_text("void xptiLaterFunction(void) {}\n")
    flags = ("-shared", "-fPIC", "-Wl,--no-as-needed")
    later = compile_program(tmp_path / "later.c", *flags, libraries=[libraries / "libxptifw.so"])
    (tmp_path / "libxptifw.so").write_bytes(later.read_bytes())
    env = sycl_environment("2025.3", LD_LIBRARY_PATH=f"{tmp_path}:{libraries}")
    program = compile_sycl("sycl_workloads.cpp", SPLIT)
    record("trace", *(["sh", "-c", '"$0" "$1"'] if through_shell else []), program, "usm", env=env)
    assert len([c for c in calls("trace", "ur") if re.match("urUSM.*Alloc", c["name"])]) == 3
