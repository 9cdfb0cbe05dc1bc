"""Every rule on CUDA: faulty programs, and correct ones that differ by a detail."""

import pytest
from checking import RULES
from cuda_scenarios import ALL, forms, mismatches
from gpu_support import execute, needs_gpu_or_replay, program, trace
from support import XPUTRACE


@needs_gpu_or_replay
@pytest.mark.parametrize(
    ("scenario", "form"), [(each, form) for each in ALL for form in forms(each)], ids=str
)
def test_scenario(scenario, form):
    traced = trace(f"{scenario}-{form}", program("faults"), scenario.name, form)
    problems = mismatches(scenario, form, traced.check())
    if traced.status != 0:
        problems.append(f"the program ended with {traced.status}: {traced.stdout}{traced.stderr}")
    assert not problems, "\n".join(problems)


@needs_gpu_or_replay
@pytest.mark.parametrize("halts", [False, True])
def test_a_running_program_is_checked(halts):
    options = ["--halt-on-error"] if halts else []
    command = ("--keep", "recording", "--", program("faults"), "freed_twice", "faulty")
    checked = execute(
        f"live-{'halted' if halts else 'whole'}", XPUTRACE, "check", *options, *command
    )
    assert checked.stderr.count("error[") == checked.stderr.count("error[double-free]") == 1
    assert (checked.status, checked.stdout) == (1, "" if halts else "cudaErrorInvalidValue\n")


def test_every_rule_has_a_scenario():
    # A launch brings all its arguments, nothing is mapped, and all memory has one address space.
    inapplicable = {"unset-kernel-arg", "missing-unmap", "wrong-memory", "runtime-diagnostic"}
    assert {scenario.rule for scenario in ALL if scenario.rule} == RULES.keys() - inapplicable
