"""Which findings `check` shows, and the status that it ends with."""

import pytest
from checking import check, check_json, fault_rules, mixed, record_mixed

ERRORS = {"memory-leak", "use-after-free"}


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """By the worst that is in them."""
    folder = tmp_path_factory.mktemp("recordings")
    return {
        "error": record_mixed(folder / "error", "errors", "correct"),
        "warning": record_mixed(folder / "warning", "warning"),
        "advice": record_mixed(folder / "advice", "advice"),
    }


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--disable advice", ERRORS | {"failed-call"}),
        ("--disable advice,warning,memory-leak", {"use-after-free"}),
        ("--disable advice --disable memory-leak,use-after-free", {"failed-call"}),
        ("--disable error,warning,advice --enable deprecated-call", {"deprecated-call"}),
        ("--disable error,warning,advice --enable error", ERRORS),
        ("--disable=error,advice --enable=memory-leak,race", {"memory-leak", "failed-call"}),
    ],
)
def test_enable_and_disable(recordings, options, rules):
    report, _ = check_json(*options.split(), recordings["error"], status=int(bool(rules & ERRORS)))
    assert {finding["rule"] for finding in report["findings"]} == rules


@pytest.mark.parametrize("option", ["--enable", "--disable"])
@pytest.mark.parametrize(
    ("typed", "nearest"),
    [("memory-leek", "memory-leak"), ("race,use_after_free", "use-after-free"), ("rac", "race")],
)
def test_unknown_rule_gets_the_nearest(recordings, option, typed, nearest):
    refusal = check(option, typed, recordings["error"], status=125)
    assert typed.split(",")[-1] in refusal.stderr
    assert nearest in refusal.stderr
    assert refusal.stdout == ""


@pytest.mark.parametrize(
    ("options", "failing"),
    [
        ([], {"error"}),
        (["--fail-on", "error"], {"error"}),
        (["--fail-on", "warning"], {"error", "warning"}),
        (["--fail-on", "advice"], {"error", "warning", "advice"}),
    ],
)
def test_fail_on(recordings, options, failing):
    for worst, recording in recordings.items():
        check(*options, recording, status=int(worst in failing))


@pytest.mark.parametrize(
    ("worst", "code", "status"), [("error", 42, 42), ("error", 0, 0), ("warning", 42, 0)]
)
def test_error_exitcode(recordings, worst, code, status):
    check("--error-exitcode", code, recordings[worst], status=status)


@pytest.mark.parametrize(
    "options",
    ["--fail-on fatal", "--error-exitcode many", "--error-exitcode 256", "--error-exitcode -1"]
    + ["--format xml", "--halt-on-error=later"],
)
def test_bad_value_is_refused_before_the_program_runs(options):
    refusal = check(*options.split(), "--", "echo", "ran", status=125)
    assert options.replace("=", " ").split()[-1] in refusal.stderr
    assert refusal.stdout == ""


def test_the_programs_own_failure_comes_first():
    report, _ = check_json("--error-exitcode", 42, *mixed("failing_program"), status=7)
    assert fault_rules(report) == ["memory-leak"]


def test_findings_leave_a_running_programs_output_alone(recordings):
    live = check(*mixed("errors", "correct"), status=1)
    assert "error[memory-leak]" in live.stderr
    assert live.stdout == ""
    later = check(recordings["error"], status=1)
    assert "error[memory-leak]" in later.stdout


def test_json_of_a_running_program_needs_a_file():
    assert "-o" in check("--format", "json", *mixed("advice"), status=125).stderr


def test_program_without_calls():
    assert check("--", "true").stderr
    assert check("--require-calls", "--", "true", status=None).returncode != 0
