"""Findings as text, JSON and SARIF, and the explanations of `xputrace rules`."""

import json
import re
import shutil
from pathlib import Path

import pytest
from checking import MIXED, RULES, check, check_json, faults, mixed, place, record_mixed
from support import ROOT, compile_program, line_of, missing, record, run, tool, xputrace

VALIDATE_SARIF = """
const ajv = new (require("ajv/dist/2020"))({strict: false, allErrors: true, unicodeRegExp: false});
require("ajv-formats")(ajv);
const validate = ajv.compile(require("@microsoft/sarif-multitool-linux/sarif-2.1.0.json"));
validate(JSON.parse(require("fs").readFileSync(0, "utf8")));
console.log(JSON.stringify(validate.errors || []));
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record_mixed(tmp_path_factory.mktemp("mixed") / "recording", "errors", "correct")


@pytest.fixture(scope="module")
def sarif_errors():
    """A function that holds a document against the published schema."""
    folder = ROOT / "tests"
    if not (folder / "node_modules" / "ajv").exists():
        missing("The SARIF schema")
    command = (tool("node"), "-e", VALIDATE_SARIF)
    return lambda text: json.loads(run(*command, input=text, cwd=folder).stdout)


def test_text_reads_like_a_compilers_diagnostic(recording):
    text = check(recording, status=1).stdout
    use, made, freed = (line_of(MIXED, name) for name in ("use", "made", "freed"))
    file = rf"\S*{re.escape(MIXED)}"
    in_order = [
        r"^error\[use-after-free\]: .+",
        rf"^ +--> {file}:{use} in use_released_buffer\(\)$",
        rf"^ +{use} \| +clEnqueueReadBuffer\(queue, memory",
        rf"^ +allocated at +{file}:{made} in use_released_buffer\(\).*4 KiB",
        rf"^ +freed at +{file}:{freed} in use_released_buffer\(\)[,:] .+ earlier",
        r"^ +seen 3 times; `xputrace rules use-after-free` explains$",
    ]
    # Callers may stand between the lines.
    finding = re.search(r".*\n(?: .*\n)*?".join(in_order), text, re.M)
    assert finding, text
    assert "errors()" in finding[0]
    assert "\x1b" not in text


def test_text_has_errors_first_and_advice_last(recording):
    severities = re.findall(r"^(\w+)\[[a-z-]+\]: ", check(recording, status=1).stdout, re.M)
    assert severities == sorted(severities, key=["error", "warning", "advice"].index)
    assert set(severities) == {"error", "warning", "advice"}


def test_text_without_the_source_file_still_has_the_line():
    source = Path(shutil.copy(ROOT / "tests/programs/faults_inlined.c", "gone.c")).resolve()
    program = compile_program(source)
    source.unlink()
    text = check("--", program, status=1).stderr
    assert f"gone.c:{line_of('faults_inlined.c', 'inlined')} in make_buffer()" in text


def test_json_has_the_keys_that_scripts_rely_on(recording):
    report = json.loads(check("--format", "json", recording, status=1).stdout)
    assert (report["complete"], report["skipped_rules"], report["suppressed"]) == (True, [], 0)
    (finding,) = (f for f in report["findings"] if f["rule"] == "use-after-free")
    assert (finding["severity"], finding["count"]) == ("error", 3)
    assert (finding["api"], finding["call"]) == ("opencl", "clEnqueueReadBuffer")
    assert finding["message"]
    assert finding["location"]["module"] == "faults_mixed"
    assert re.fullmatch("0x[0-9a-f]+", finding["location"]["offset"])
    assert finding["stack"][0] == finding["location"]
    callers = [frame["function"] for frame in finding["stack"][:3]]
    assert callers == ["use_released_buffer", "errors", "main"]
    assert [(item["role"], place(item["location"])) for item in finding["related"]] == [
        ("allocated", (MIXED, line_of(MIXED, "made"), "use_released_buffer")),
        ("freed", (MIXED, line_of(MIXED, "freed"), "use_released_buffer")),
    ]


def test_advice_is_sorted_by_what_it_cost():
    report, _ = check_json(*mixed("advice_of_several_costs"))
    assert faults(report) == []
    costs = {finding["rule"]: finding["cost"] for finding in report["findings"]}
    assert costs.keys() >= {"deprecated-call", "pageable-transfer", "small-transfers"}
    assert all(cost.keys() >= {"calls", "bytes", "time_ns"} for cost in costs.values())
    assert costs["pageable-transfer"]["bytes"] == 32 << 20
    times = [finding["cost"]["time_ns"] for finding in report["findings"]]
    assert times == sorted(times, reverse=True)
    assert times[0] > 0


def test_sarif_is_valid_and_says_what_the_json_says(recording, sarif_errors):
    text = check("--format", "sarif", recording, status=1).stdout
    assert sarif_errors(text) == []
    (sarif,) = json.loads(text)["runs"]
    rules = [rule["id"] for rule in sarif["tool"]["driver"]["rules"]]
    levels = {"error": "error", "warning": "warning", "advice": "note"}
    findings = check_json(recording, status=1)[0]["findings"]
    for result, finding in zip(sarif["results"], findings, strict=True):
        assert (result["ruleId"], result["level"]) == (finding["rule"], levels[finding["severity"]])
        assert result["ruleId"] in rules
        assert "ruleIndex" not in result or rules[result["ruleIndex"]] == result["ruleId"]
        assert finding["message"] in result["message"]["text"]
        where = result["locations"][0]["physicalLocation"]
        assert where["artifactLocation"]["uri"].endswith(place(finding["location"])[0])
        assert where["region"]["startLine"] == finding["location"]["line"]
        assert len(result.get("relatedLocations", [])) == len(finding["related"])


@pytest.mark.parametrize(
    ("name", "flag", "options"),
    [
        ('a "b" #c é.c', "-g", []),
        ("no_lines.c", "-s", []),
        ("no_stacks.c", "-g", ["--stacks=none"]),
        ("no_findings.c", "-g", ["--api", "ur"]),
    ],
)
def test_sarif_is_valid_with_odd_or_missing_locations(sarif_errors, name, flag, options):
    source = Path(shutil.copy(ROOT / "tests/programs/faults_inlined.c", name)).resolve()
    record("recording", compile_program(source, flag), options=options)
    text = check("--format", "sarif", "recording", status=int(name != "no_findings.c")).stdout
    assert sarif_errors(text) == []


def test_the_validator_can_refuse(sarif_errors):
    assert sarif_errors('{"version": "2.1.0", "runs": [{"results": []}]}')


def test_rules_lists_each_with_its_severity():
    text = xputrace("rules").stdout
    for rule, severity in RULES.items():
        assert re.search(rf"^ *{rule} +{severity} +\S", text, re.M), rule


@pytest.mark.parametrize("rule", RULES)
def test_rule_is_explained_with_a_wrong_and_a_right_example(rule):
    text = xputrace("rules", rule).stdout
    assert rule in text
    assert re.search(r"^\W*wrong\b.*\n+ +\S(?s:.*)^\W*right\b.*\n+ +\S", text, re.M | re.I)


def test_rules_names_the_nearest_to_an_unknown_one():
    assert "double-free" in xputrace("rules", "doublefree", status=125).stderr
