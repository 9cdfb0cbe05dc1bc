"""Every rule, on real runtimes: faulty programs, and correct ones that differ by a detail.

The programs say what is expected, in comments that end a line or stand alone above it:

    // finds: RULE [SEVERITY] [xCOUNT]   the faulty form gives this finding, here
    // related[: ROLE]                   which also points here
    // says: TEXT                        and whose text form has this in it
    // costs: N calls, N bytes           and, if it is advice, this cost

The faulty form gives no other error or warning, and the correct form none at all.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from checking import RULES, check, check_json, faults, place, scenario_program
from support import PROGRAMS, compile_sycl, pocl_environment, sycl_environment

POCL_FAMILIES = ("lifetime", "memory", "arguments", "order", "calls", "advice")
SOURCES = {
    **{f"faults_{family}.c": "opencl" for family in POCL_FAMILIES},
    "faults_usm.c": "usm",
    "faults_sycl.cpp": "sycl",
}
SCENARIO = re.compile(r"^(?:void|SCENARIO) (\w+)\(([^)]*)\)\n\{\n(.*?)^\}", re.M | re.S)
COMMENT = re.compile(r"// (finds|related|says|costs)(?:: (.*))?$")


@dataclass
class Scenario:
    source: str
    name: str
    rule: str = None
    severity: str = None
    count: int = 1
    line: int = None
    says: str = None
    cost: dict = field(default_factory=dict)
    related: dict = field(default_factory=dict)

    def __str__(self):
        return f"{Path(self.source).stem.removeprefix('faults_')}-{self.name}"

    def note(self, word, text, line):
        if word == "finds":
            self.rule, severity, count = re.fullmatch(
                r"(\S+)(?: (warning))?(?: x(\d+))?", text
            ).groups()
            self.severity, self.count, self.line = (
                severity or RULES[self.rule],
                int(count or 1),
                line,
            )
        elif word == "related":
            self.related[line] = text
        elif word == "costs":
            self.cost = {unit: int(number) for number, unit in re.findall(r"(\d+) (\w+)", text)}
        else:
            self.says = text


def comments(body, first_line):
    """Each expectation, with the line of the statement that it is about."""
    waiting = []
    for number, line in enumerate(body.splitlines(), first_line):
        waiting += [found.groups() for found in COMMENT.finditer(line)]
        if not line.lstrip().startswith("//"):
            yield from ((word, text, number) for word, text in waiting)
            waiting = []


def scenarios(source):
    text = (PROGRAMS / source).read_text()
    for function in SCENARIO.finditer(text):
        scenario = Scenario(source, function[1])
        for comment in comments(function[3], text.count("\n", 0, function.start(3)) + 1):
            scenario.note(*comment)
        assert ("faulty" in function[2]) == bool(scenario.rule), scenario
        yield scenario


ALL = [scenario for source in SOURCES for scenario in scenarios(source)]
FAULTY = [scenario for scenario in ALL if scenario.rule]


def run_scenario(scenario, form, *options):
    runtime = SOURCES[scenario.source]
    if runtime == "sycl":
        flags = ("-g", "-O0", "-Wall", "-Wextra", "-Werror", "-rdynamic", "-lOpenCL")
        program = compile_sycl(scenario.source, *flags)
    else:
        program = scenario_program(scenario.source)
    env = pocl_environment(POCL_MAX_PTHREAD_COUNT=4) if runtime == "opencl" else sycl_environment()
    command = (*options, "--keep", "recording", "--", program, scenario.name, form)
    return check_json(*command, env=env, status=None)


def findings_of(scenario, report):
    """Errors and warnings anywhere; of advice, only that on the scenario's own calls."""
    return faults(report) + [
        finding
        for finding in report["findings"]
        if finding["severity"] == "advice"
        and finding["rule"] == scenario.rule
        and any(frame["function"] == scenario.name for frame in finding["stack"])
    ]


def outline(finding):
    location = finding["location"] and place(finding["location"])
    return finding["rule"], finding["severity"], location


@pytest.mark.parametrize("scenario", FAULTY, ids=str)
def test_fault_is_found_at_its_line(scenario):
    report, process = run_scenario(scenario, "faulty")
    found = findings_of(scenario, report)
    where = (scenario.source, scenario.line, scenario.name)
    expected = [(scenario.rule, scenario.severity, where)]
    assert [outline(finding) for finding in found] == expected, (process.returncode, process.stderr)
    (finding,) = found
    related = {item["location"]["line"]: item["role"] for item in finding["related"]}
    for line, role in scenario.related.items():
        assert line in related
        assert role in (None, related[line])
    if scenario.severity == "advice":
        assert {unit: finding["cost"][unit] for unit in scenario.cost} == scenario.cost
    else:
        assert finding["count"] == scenario.count
    if scenario.says:
        assert scenario.says in check("recording", status=None).stdout
    # A runtime may crash on a fault, and then the status is the program's own.
    failed = scenario.severity == "error"
    assert process.returncode == failed or (failed and process.returncode > 128), process.stderr


@pytest.mark.parametrize("scenario", ALL, ids=str)
def test_correct_program_is_clean(scenario):
    report, process = run_scenario(scenario, "correct" if scenario.rule else "clean")
    found = findings_of(scenario, report)
    assert [(*outline(finding), finding["message"]) for finding in found] == []
    assert process.returncode == 0, process.stderr


HALTED = ("sycl-freed_twice", "sycl-missing_dependency", "usm-free_that_does_not_wait")


@pytest.mark.parametrize("scenario", [each for each in FAULTY if str(each) in HALTED], ids=str)
def test_halting_gives_the_same_finding_and_no_other(scenario):
    report, process = run_scenario(scenario, "faulty", "--halt-on-error")
    where = (scenario.source, scenario.line, scenario.name)
    assert [outline(finding) for finding in faults(report)] == [(scenario.rule, "error", where)]
    assert process.returncode == 1


@pytest.mark.parametrize(
    "workload", ["usm", "buffers", "host_task", "threads", "device_global", "early_exit"]
)
def test_what_the_sycl_runtime_does_for_itself_is_clean(workload):
    program = compile_sycl("sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel")
    assert faults(check_json("--", program, workload, env=sycl_environment())[0]) == []


@pytest.mark.parametrize(
    ("runtime", "inapplicable"),
    [
        ("opencl", {"runtime-diagnostic"}),
        # The rest concern calls that the extension does not have.
        (
            "usm",
            {
                "runtime-diagnostic",
                "unset-kernel-arg",
                "missing-unmap",
                "redundant-sync",
                "repeated-build",
                "work-size",
            },
        ),
        # The runtime sets arguments and maps by itself, no copy blocks, and the compiler warns.
        ("sycl", {"unset-kernel-arg", "missing-unmap", "blocking-transfer", "deprecated-call"}),
    ],
)
def test_every_rule_has_a_scenario(runtime, inapplicable):
    covered = {scenario.rule for scenario in FAULTY if SOURCES[scenario.source] == runtime}
    assert covered == RULES.keys() - inapplicable
