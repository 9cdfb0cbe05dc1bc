"""Programs that are halted, crash or are killed, and recordings that lack a part."""

import json
import re
import signal
from pathlib import Path

import pytest
from checking import MIXED, check, check_json, fault_rules, faults, mixed, place, record_mixed
from support import (
    XPUTRACE,
    compile_program,
    line_of,
    pocl_environment,
    started,
    wait_until,
)

COMMAND_CAP = 65536


def faulty_call_ran():
    return b"x" in Path("target").read_bytes()


def test_without_halting_the_faulty_call_runs():
    assert "went on" in check(*mixed("fault_with_a_trace", "faulty"), status=1).stdout
    assert faulty_call_ran()


@pytest.mark.parametrize(("options", "status"), [([], 1), (["--error-exitcode", 42], 42)])
def test_halt_comes_before_the_faulty_call(options, status):
    ended = check(
        "--halt-on-error", *options, *mixed("fault_with_a_trace", "faulty"), status=status
    )
    assert not faulty_call_ran()
    assert "went on" not in ended.stdout
    assert ended.stderr.count("error[") == ended.stderr.count("error[use-after-free]") == 1
    assert f"{MIXED}:{line_of(MIXED, 'use')}" in ended.stderr
    assert not Path("/proc", ended.stdout.strip()).exists()


def test_warning_does_not_halt():
    ended = check("--halt-on-error", *mixed("fault_with_a_trace", "correct"))
    assert "went on" in ended.stdout
    assert "warning[failed-call]" in ended.stderr


@pytest.mark.parametrize("option", [("--suppressions", "known"), ("--disable", "use-after-free")])
def test_error_that_is_left_out_does_not_halt(option):
    Path("known").write_text("use-after-free\n")
    check("--halt-on-error", *option, *mixed("fault_with_a_trace", "faulty"))
    assert faulty_call_ran()


def test_stop_leaves_the_program_for_a_debugger():
    command = ("check", "--halt-on-error=stop", *mixed("fault_with_a_trace", "faulty"))
    told = Path("told")
    with (
        told.open("w") as errors,
        started(XPUTRACE, *command, env=pocl_environment(), stderr=errors) as process,
    ):
        pid = int(process.stdout.readline())
        wait_until(lambda: f"gdb -p {pid}" in told.read_text() or process.poll() is not None)
        assert "error[use-after-free]" in told.read_text()
        wait_until(lambda: "T (stopped)" in Path(f"/proc/{pid}/status").read_text())
        assert not faulty_call_ran()


def test_call_that_crashes_has_its_finding():
    report, process = check_json(*mixed("crash_in_a_call"), status=None)
    assert process.returncode == 128 + signal.SIGSEGV
    assert [(finding["rule"], place(finding["location"])) for finding in faults(report)] == [
        ("use-after-free", (MIXED, line_of(MIXED, "crash"), "crash_in_a_call"))
    ]
    assert not report["complete"]


@pytest.mark.parametrize(("form", "rules"), [("correct", []), ("faulty", ["use-after-free"])])
def test_killed_program_has_no_leaks_but_keeps_its_other_faults(form, rules):
    recording = record_mixed("recording", "killed", form, status=None)
    report, _ = check_json(recording, status=len(rules))
    assert fault_rules(report) == rules
    assert not report["complete"]
    skipped = json.dumps(report["skipped_rules"])
    assert "memory-leak" in skipped and "object-leak" in skipped
    assert "use-after-free" not in skipped
    text = check(recording, status=len(rules))
    lines = (text.stdout + text.stderr).splitlines()
    assert any("memory-leak" in line and "kill" in line.lower() for line in lines)


@pytest.mark.parametrize(
    "script",
    ['exec "$@"', '"$@"; exit', 'cat <("$@")'],
    ids=["own child", "reaped", "not awaited"],
)
def test_leak_is_found_though_the_memory_outlives_the_process(script):
    dashes, *program = mixed("memory_held_past_the_end")
    report, _ = check_json(dashes, "bash", "-c", script, "bash", *program, status=1)
    assert fault_rules(report) == ["memory-leak"]
    assert report["complete"]


@pytest.fixture
def held_memory():
    hold = Path("hold").absolute()
    hold.touch()
    yield hold
    hold.unlink(missing_ok=True)


def test_leak_of_the_program_itself_is_found_however_long_its_memory_is_held(held_memory):
    report, _ = check_json(*mixed("memory_held_past_the_end"), status=1)
    assert fault_rules(report) == ["memory-leak"]


def test_buffer_is_emptied_though_sigterm_comes_while_the_memory_is_held(held_memory):
    command = ("record", "-o", "trace", "--buffer-dir", "node", *mixed("memory_held_past_the_end"))
    with started(XPUTRACE, *command, env=pocl_environment()) as process:
        pid = int(process.stdout.readline())
        status = Path(f"/proc/{process.pid}/status")
        wait_until(lambda: not Path(f"/proc/{pid}").exists())
        wait_until(lambda: f"SigBlk:\t{1 << signal.SIGTERM - 1:016x}" in status.read_text())
        process.terminate()
        held_memory.unlink()
        assert process.wait() == -signal.SIGTERM
    assert list(Path("node").iterdir()) == []
    assert fault_rules(check_json("trace", status=1)[0]) == ["memory-leak"]


def test_lost_calls_fail_the_gate_unless_allowed():
    recording = record_mixed("recording", "calls_lost")
    refusal = check(recording, status=125)
    assert re.search(r"\d+ calls .*File too large", refusal.stderr)
    assert "--allow-incomplete" in refusal.stderr
    report, _ = check_json("--allow-incomplete", recording)
    assert not report["complete"]
    assert faults(report) == []
    assert "memory-leak" in json.dumps(report["skipped_rules"])


@pytest.mark.parametrize(
    ("mode", "count", "capped"),
    [
        ("out-of-order", 2 * COMMAND_CAP, True),
        ("in-order", 2 * COMMAND_CAP, True),
        ("out-of-order", COMMAND_CAP - 1000, False),
        ("awaited", 2 * COMMAND_CAP, False),
    ],
)
def test_cap_on_commands_never_awaited_is_told(mode, count, capped):
    text = check("--", compile_program("scale.c"), mode, count).stderr
    assert (str(COMMAND_CAP) in text.replace(",", "")) == capped, text
    assert not (capped and "redundant-sync" in text), text
