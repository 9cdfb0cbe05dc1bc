"""The scenarios of programs/faults_*.cu, and how a report differs from what one expects.

Their comments are those of test_rules.py, except that the text after `says:` must be in the
finding's message itself.
"""

import re
from pathlib import Path

from checking import place
from gpu_support import SOURCES, outline
from test_rules import findings_of, scenarios

ALL = [scenario for source in sorted(SOURCES.glob("faults_*.cu")) for scenario in scenarios(source)]
# The order passes through the program's own semaphore, where a tracer cannot follow.
MAY_WARN = {"host_function_that_wakes_the_host": "possible-race"}


def forms(scenario):
    return ("faulty", "correct") if scenario.rule else ("clean",)


def mismatches(scenario, form, report):
    """Every way in which the report is wrong, so that one does not hide the next."""
    found = findings_of(scenario, report)
    if form != "faulty":
        return [outline(each) for each in found if each["rule"] != MAY_WARN.get(scenario.name)]
    wanted = [finding for finding in found if finding["rule"] == scenario.rule][:1]
    others = [f"unexpected {outline(finding)}" for finding in found if finding not in wanted]
    return others + (list(_flaws(scenario, *wanted)) if wanted else [f"no {scenario.rule}"])


def _flaws(scenario, finding):
    location = finding["location"]
    actual = {"severity": finding["severity"], "place": location and place(location)}
    expected = {
        "severity": scenario.severity,
        "place": (Path(scenario.source).name, scenario.line, scenario.name),
    }
    if scenario.severity == "advice":
        actual["cost"] = {unit: finding["cost"][unit] for unit in scenario.cost}
        expected["cost"] = scenario.cost
    else:
        actual["count"], expected["count"] = finding["count"], scenario.count
    for key in expected:
        if actual[key] != expected[key]:
            yield f"the {key} is {actual[key]}, not {expected[key]}"

    related = [((item["location"] or {}).get("line"), item["role"]) for item in finding["related"]]
    for line, role in scenario.related.items():
        if not any(line == at and role in (None, its_role) for at, its_role in related):
            yield f"{(line, role)} is not among the related places {related}"
    if scenario.says and not re.search(rf"\b{scenario.says}\b", finding["message"]):
        yield f"{scenario.says} is not named in: {finding['message']}"
