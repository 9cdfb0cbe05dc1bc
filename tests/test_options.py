"""Help, bad options, colour, the choice of stacks, and `doctor`."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest
from support import (
    ROOT,
    XPUTRACE,
    compile_program,
    pocl_environment,
    record,
    started,
    sycl_environment,
    xputrace,
)

COMMANDS = ["run", "record", "log", "summary", "check", "export", "diff", "doctor"]


@pytest.fixture(scope="module")
def demo():
    return compile_program(ROOT / "examples" / "demo.c")


def test_help_lists_every_command():
    text = xputrace("--help").stdout
    assert all(re.search(rf"^ +{command} ", text, re.M) for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_s_help_has_an_example(command):
    text = xputrace(command, "--help").stdout
    assert f"xputrace {command}" in text.partition("Example")[2]


def test_version():
    assert re.match(r"xputrace \d+\.\d+\.\d+", xputrace("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ("--nonsense", "--nonsense"),
        ("log --nonsense -- true", "--nonsense"),
        ("record --api vulkan -- true", "vulkan"),
        ("record --stacks=some -- true", "some"),
        ("summary --format xml -o out -- true", "xml"),
        ("check --error-exitcode many -- true", "many"),
        ("record -o", "-o"),
        ("record", "program"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_run(arguments, culprit):
    result = xputrace(*arguments.split(), status=125)
    assert culprit in result.stderr.lower()
    assert (result.stdout, os.listdir()) == ("", [])


def on_a_terminal(*arguments, **variables):
    master, terminal = pty.openpty()
    output = b""
    env = pocl_environment(**{"TERM": "xterm", **variables})
    with started(XPUTRACE, *arguments, stdout=terminal, env=env):
        os.close(terminal)
        # A terminal ends with an error, not with an empty read.
        with suppress(OSError):
            while part := os.read(master, 65536):
                output += part
    os.close(master)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("view", ["log", "summary", "check"])
def test_colour_only_on_a_terminal_that_wants_it(demo, view):
    record("trace", demo)
    plain, coloured = xputrace(view, "trace", status=None).stdout, on_a_terminal(view, "trace")
    assert "\x1b" not in plain
    assert "\x1b" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
    assert on_a_terminal(view, "trace", NO_COLOR=1) == plain


@pytest.mark.parametrize(
    ("options", "located"),
    [
        (["--stacks=none"], set()),
        ([], {"memory-leak"}),
        (["--stacks=objects"], {"memory-leak"}),
        (["--stacks=commands"], {"memory-leak", "object-leak"}),
        (["--stacks=all"], {"memory-leak", "object-leak"}),
    ],
)
def test_stacks_decide_which_leaks_have_a_line(demo, options, located):
    """The demo leaks a buffer and an event."""
    record("trace", demo, options=options)
    findings = json.loads(xputrace("check", "--format", "json", "trace", status=1).stdout)
    leaks = {f["rule"]: f["location"] for f in findings["findings"] if f["rule"].endswith("-leak")}
    assert set(leaks) == {"memory-leak", "object-leak"}
    assert {rule for rule in leaks if leaks[rule]} == located


def test_doctor_finds_pocl():
    assert "Portable Computing Language" in xputrace("doctor", env=pocl_environment()).stdout


@pytest.mark.parametrize("version", ["2025.1", "2025.2", "2025.3"])
def test_doctor_names_the_sycl_runtime_s_release(version):
    assert version in xputrace("doctor", env=sycl_environment(version)).stdout.replace(
        f"sycl-{version}", ""
    )


def test_doctor_says_what_to_do_without_a_driver(tmp_path):
    result = xputrace("doctor", env=pocl_environment(OCL_ICD_VENDORS=tmp_path), status=None)
    assert "pocl-opencl-icd" in result.stdout
