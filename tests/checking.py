"""What the tests of `xputrace check` share."""

import json
from pathlib import Path

from support import compile_program, pocl_environment, record, xputrace

# Every rule, with its usual severity.
RULES = {
    **dict.fromkeys(
        ["memory-leak", "object-leak", "double-free", "invalid-free", "use-after-free"]
        + ["out-of-bounds", "null-pointer", "wrong-memory", "overlapping-copy"]
        + ["free-while-in-use", "race", "unset-kernel-arg"],
        "error",
    ),
    **dict.fromkeys(
        ["possible-race", "failed-call", "missing-unmap", "runtime-diagnostic"], "warning"
    ),
    **dict.fromkeys(
        ["redundant-sync", "blocking-transfer", "small-transfers", "redundant-transfer"]
        + ["pageable-transfer", "alloc-churn", "repeated-build", "work-size", "deprecated-call"],
        "advice",
    ),
}


def scenario_program(source, *flags):
    """A program of faults.h, which finds its scenarios among its own exported symbols."""
    return compile_program(source, "-g", "-rdynamic", *flags)


def check(*arguments, **options):
    """Runs `xputrace check`; on pocl, unless `env` is given."""
    if "env" not in options:
        options["env"] = pocl_environment()
    return xputrace("check", *arguments, **options)


def check_json(*arguments, **options):
    """The report, and the ended process. A file takes it, as a running program has the output."""
    output = Path("findings.json")
    output.unlink(missing_ok=True)
    process = check("--format", "json", "-o", output, *arguments, **options)
    assert output.exists(), process.stderr
    return json.loads(output.read_text()), process


def faults(report):
    """The errors and warnings."""
    return [finding for finding in report["findings"] if finding["severity"] != "advice"]


def fault_rules(report):
    return sorted(finding["rule"] for finding in faults(report))


def place(location):
    """File name, line and function."""
    return location["file"] and Path(location["file"]).name, location["line"], location["function"]


MIXED = "faults_mixed.c"


def mixed(scenario, form="clean"):
    """The end of a command line that runs a scenario of faults_mixed.c."""
    return "--", scenario_program(MIXED), scenario, form


def record_mixed(recording, scenario, form="clean", **options):
    """Records a scenario with the stacks that `check` would take, and gives the recording."""
    record(recording, *mixed(scenario, form)[1:], options=["--stacks=all"], **options)
    return recording
