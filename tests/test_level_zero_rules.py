"""The rules on Level Zero, with scenarios that are written as test_rules.py explains."""

import pytest
from checking import check, check_json
from level_zero import level_zero_environment, level_zero_program
from test_rules import findings_of, outline, scenarios

ALL = [
    scenario
    for family in ("lifetime", "order")
    for scenario in scenarios(f"faults_level_zero_{family}.c")
]


def run_scenario(scenario, form):
    command = ("--keep", "recording", "--", level_zero_program(scenario.source), scenario.name)
    report, process = check_json(*command, form, env=level_zero_environment(), status=None)
    return findings_of(scenario, report), process


@pytest.mark.parametrize("scenario", [each for each in ALL if each.rule], ids=str)
def test_fault_is_found_at_its_line(scenario):
    found, process = run_scenario(scenario, "faulty")
    where = (scenario.source, scenario.line, scenario.name)
    assert [outline(finding) for finding in found] == [(scenario.rule, scenario.severity, where)]
    related = {item["location"]["line"]: item["role"] for item in found[0]["related"]}
    for line, role in scenario.related.items():
        assert role in (None, related[line])
    if scenario.says:
        assert scenario.says in check("recording", status=None).stdout
    assert process.returncode == (scenario.severity == "error"), process.stderr


@pytest.mark.parametrize("scenario", ALL, ids=str)
def test_correct_program_is_clean(scenario):
    found, process = run_scenario(scenario, "correct" if scenario.rule else "clean")
    assert [(*outline(finding), finding["message"]) for finding in found] == []
    assert process.returncode == 0, process.stderr
