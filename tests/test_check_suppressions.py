"""Leaving out findings that are known: suppression files and baselines."""

import json
from pathlib import Path

import pytest
from checking import (
    MIXED,
    check,
    check_json,
    fault_rules,
    faults,
    record_mixed,
    scenario_program,
)
from support import PROGRAMS, compile_program

ALL = ["failed-call", "memory-leak", "use-after-free"]
NO_LEAK = ["failed-call", "use-after-free"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record_mixed(tmp_path_factory.mktemp("mixed") / "recording", "errors", "correct")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("", ALL),
        ("# memory-leak\n\n", ALL),
        ("memory-leak\n", NO_LEAK),
        ("memory-leak", NO_LEAK),
        ("memory-leak # known\nuse-after-free\n", ["failed-call"]),
        ("memory-leak function=leak\n", NO_LEAK),
        ("memory-leak function=l?a*\n", NO_LEAK),
        ("memory-leak function=lea\n", ALL),
        ("memory-leak function=LEAK\n", ALL),
        ("race function=leak\n", ALL),
        ("* function=leak\n", NO_LEAK),
        ("memory-leak file=faults_mixed.c\n", NO_LEAK),
        ("memory-leak file=*/programs/*.c\n", NO_LEAK),
        ("memory-leak file=*.cpp\n", ALL),
        ("* module=faults_mixed\n", []),
        ("* module=libother.so\n", ALL),
        ("memory-leak function=leak file=*.c module=faults_*\n", NO_LEAK),
        ("memory-leak function=leak file=*.cpp\n", ALL),
        ('memory-leak function="lea[ #k]"\n', NO_LEAK),
        ("\ufeffMemory-Leak\tFUNCTION=leak  \r\n\r\n  # more\r\n", NO_LEAK),
    ],
)
def test_suppression(recording, text, left):
    Path("known.supp").write_bytes(text.encode())
    options = ("--disable", "advice", "--suppressions", "known.supp")
    report, _ = check_json(*options, recording, status=int("use-after-free" in left))
    assert fault_rules(report) == left
    assert report["suppressed"] == len(ALL) - len(left)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("memory-leek", "memory-leak"),
        ("memory-leak funktion=leak", "funktion"),
        ("memory-leak leak", "leak"),
        ("memory-leak function=", "function"),
        ("memory-leak function=a function=b", "function"),
        ('memory-leak function="leak', "quote"),
        ("function=leak", "rule"),
    ],
)
def test_mistake_in_a_suppression_is_refused_before_the_program_runs(mistake, cause):
    Path("known.supp").write_text(f"# known\r\nrace\n\n{mistake}\nrace\n")
    refusal = check("--suppressions", "known.supp", "--", "echo", "ran", status=125)
    assert cause in refusal.stderr.partition("known.supp:4")[2], refusal.stderr
    assert refusal.stdout == ""


@pytest.mark.parametrize("option", ["--suppressions", "--baseline"])
@pytest.mark.parametrize("path", ["absent", "/"])
def test_unreadable_file_is_refused(recording, option, path):
    assert path in check(option, path, recording, status=125).stderr


def test_generated_suppressions_silence_those_findings_and_no_more(recording):
    Path("known.supp").write_text(check("--gen-suppressions", recording, status=None).stdout)
    assert check_json("--suppressions", "known.supp", recording)[0]["findings"] == []
    later = record_mixed("later", "errors", "faulty")
    report, _ = check_json("--suppressions", "known.supp", later, status=1)
    assert [finding["location"]["function"] for finding in faults(report)] == ["leak_elsewhere"]


@pytest.mark.parametrize(("name", "flag"), [('a [b]* "c" #d.c', "-g"), ("stripped [1].c", "-s")])
def test_generated_suppressions_cope_with_odd_or_missing_names(name, flag):
    source = Path(name).resolve()
    source.write_text((PROGRAMS / "faults_inlined.c").read_text())
    program = compile_program(source, flag)
    check("--gen-suppressions", "-o", "known.supp", "--", program, status=None)
    assert check_json("--suppressions", "known.supp", "--", program)[0]["suppressed"] == 1


def edited(edit):
    """The end of a command line that runs an edited faults_mixed.c, always from one path."""
    source = Path(MIXED).resolve()
    source.write_text(edit((PROGRAMS / MIXED).read_text()))
    return "--", scenario_program(source, f"-I{PROGRAMS}"), "errors"


def moved(text):
    return text.replace("\n{\n", "\n{\n\n    fflush(stdout);\n")


def test_baseline_shows_only_new_findings_though_lines_moved():
    check("--format", "json", "-o", "base.json", *edited(str), "correct", status=1)
    report, _ = check_json("--baseline", "base.json", *edited(moved), "correct")
    assert report["findings"] == []
    report, _ = check_json("--baseline", "base.json", *edited(moved), "faulty", status=1)
    assert [finding["location"]["function"] for finding in report["findings"]] == ["leak_elsewhere"]


def test_baseline_does_not_hide_a_second_fault_in_the_same_function():
    def second_leak(text):
        return text.replace("// line: leak", "\nclCreateBuffer(context, 0, SIZE, NULL, NULL);")

    check("--format", "json", "-o", "base.json", *edited(str), "correct", status=1)
    report, _ = check_json("--baseline", "base.json", *edited(second_leak), "correct", status=1)
    assert fault_rules(report) == ["memory-leak"]


def test_baseline_may_have_been_rewritten_by_another_tool(recording):
    report, _ = check_json(recording, status=1)
    text = json.dumps(report, indent=1, sort_keys=True)
    Path("base.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert check_json("--baseline", "base.json", recording)[0]["findings"] == []


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('{\n"findings": [\n{"rule" "race"}]}', "base.json:3"),
        ("", "base.json"),
        ("[]", "findings"),
        ('{"calls": []}', "findings"),
        ('{"findings": [7]}', "finding 1"),
        ('{"findings": [{"rule": "rase", "location": null}]}', "race"),
    ],
)
def test_mistake_in_a_baseline_is_refused(recording, text, told):
    Path("base.json").write_text(text)
    refusal = check("--baseline", "base.json", recording, status=125).stderr
    assert "base.json" in refusal
    assert told in refusal
