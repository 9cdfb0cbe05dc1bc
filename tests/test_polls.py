"""Polls of OpenCL and Unified Runtime are counted while they find nothing new."""

from pathlib import Path

import pytest
from checking import check_json, fault_rules, scenario_program
from support import (
    calls,
    compile_sycl,
    pocl_environment,
    record,
    summary,
    sycl_environment,
)

STATUS = "CL_EVENT_COMMAND_EXECUTION_STATUS"


def command(scenario):
    return scenario_program("opencl_polls.c"), scenario, "clean"


def record_polls(scenario, count=0, *options, **run_options):
    env = pocl_environment(POLLS=count)
    return record("trace", *command(scenario), options=options, env=env, **run_options).stdout


def counted(name):
    (count,) = (row["count"] for row in summary("trace")["calls"] if row["name"] == name)
    return count


def recorded(name):
    return [call for call in calls("trace") if call["name"] == name]


def size_of_segments():
    return sum(file.stat().st_size for file in Path("trace").glob("*.process/0*"))


def test_a_spin_is_counted_exactly_and_takes_no_room():
    polls = int(record_polls("spin", 5_000_000, "--no-compress"))
    assert counted("clGetEventInfo") == polls
    states = [call["args"]["param_value"] for call in recorded("clGetEventInfo")]
    assert len(states) <= 5 and states[-1] == "CL_COMPLETE"
    assert size_of_segments() <= 32 << 10


@pytest.mark.parametrize("options", [(), ("--halt-on-error",)])
def test_the_poll_that_succeeds_still_orders(options):
    report, _ = check_json(*options, "--", *command("spin"), env=pocl_environment(POLLS=100))
    assert fault_rules(report) == []


def test_the_count_survives_a_kill():
    record_polls("spin_until_killed", 12345, status=None)
    assert counted("clGetEventInfo") == 12345
    assert len(recorded("clGetEventInfo")) == 1


def test_no_fold_records_each():
    polls = int(record_polls("spin", 100, "--no-fold"))
    assert len(recorded("clGetEventInfo")) == polls


def test_many_events_in_turn_fold_too():
    assert int(record_polls("many_in_turn", 100_000)) == counted("clGetEventInfo")
    assert len(recorded("clGetEventInfo")) <= 64


def test_each_change_and_each_other_question_is_recorded():
    record_polls("changes_and_other_questions")
    asked = [call["args"] for call in recorded("clGetEventInfo")]
    states = [each["param_value"] for each in asked if each["param_name"] == STATUS]
    assert states == ["CL_SUBMITTED", "CL_SUBMITTED", "CL_COMPLETE", "-1"]
    assert len(asked) == 4 + 3 and counted("clGetEventInfo") == 22 + 3


def test_a_poll_of_a_released_event_is_not_folded_away():
    report, _ = check_json("--", *command("poll_after_release"), status=1)
    assert fault_rules(report) == ["use-after-free"]


def record_sycl_spin(count, *options):
    program = compile_sycl("sycl_windows.cpp", "-g", "-O0", "-lOpenCL")
    ended = record("trace", program, "spin", count, options=options, env=sycl_environment())
    return int(ended.stdout)


def test_unified_runtime_folds_with_the_call_beneath():
    polls = record_sycl_spin(200_000)
    outer = [
        call["args"]["pPropValue"]
        for call in recorded("urEventGetInfo")
        if call["args"]["propName"] == "UR_EVENT_INFO_COMMAND_EXECUTION_STATUS"
    ]
    others = len(recorded("urEventGetInfo")) - len(outer)
    assert counted("urEventGetInfo") == polls + others
    assert counted("clGetEventInfo") == polls
    assert len(outer) <= 5 and outer[-1] == "UR_EVENT_STATUS_COMPLETE"
    assert [call["depth"] for call in recorded("clGetEventInfo")] == len(outer) * [1]
    assert "race" not in fault_rules(check_json("trace", status=None)[0])


def test_no_fold_records_each_of_unified_runtime():
    polls = record_sycl_spin(10, "--no-fold")
    assert len(recorded("clGetEventInfo")) == polls <= len(recorded("urEventGetInfo"))
