"""The OpenCL tests, on NVIDIA's runtime in place of pocl.

Those that are imported by name run as they are. Of the scenarios of the rules, the first of each
rule runs, or all with XPUTRACE_WHOLE_CORPUS=1.
"""

# ruff: noqa: F401, F811
import os
from collections import Counter

import pytest
import support
import test_arguments
import test_device_times
import test_gpu_advice
import test_rules
from gpu_support import needs_gpu
from test_arguments import (
    core,
    test_a_failure_is_seen_though_the_program_asked_for_no_status,
    test_an_array_query_shows_only_what_was_filled,
    test_the_log_has_one_line_for_each_call,
    test_the_output_of_a_failed_call_is_only_an_address,
)
from test_recorder import (
    program,
    test_a_forked_child_has_its_own_calls,
    test_an_end_without_destructors_loses_no_call,
    test_both_images_of_an_exec_are_kept,
    test_children_of_a_shell_are_recorded,
    test_sigkill_loses_no_call,
    test_threads_are_merged_in_order_of_entry,
)
from test_summary import (
    recording,
    test_csv,
    test_json,
    test_the_summary_counts_the_calls_of_the_export,
    test_times_are_those_of_the_exported_calls,
)

pytestmark = needs_gpu

ARGUMENTS_OF_POCL = {"size query", "string query", "flags query"}
SCENARIOS_OF_POCL = {
    # These need the addresses and handles that malloc gives again.
    "leak_at_a_reused_address",
    "handles_reused",
    "heap_memory_at_a_freed_address",
    "small_heap_block_at_a_freed_address",
    "freed_block_partly_allocated_again",
    # NVIDIA has no fine-grained memory.
    "fine_grained_memory_left_mapped",
    "threads_with_memory_of_their_own",
    # NVIDIA answers these calls otherwise.
    "null_svm_argument",
    "probes",
}


@pytest.fixture(scope="module", autouse=True)
def _on_nvidia():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(support.in_place_of_pocl, "OCL_ICD_VENDORS", "libnvidia-opencl.so.1")
        patch.delenv("OCL_ICD_FILENAMES", raising=False)
        if support.TREE:
            for variable in ("C_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"):
                patch.setenv(variable, str(support.TREE / "lib" / "ocl-icd"), prepend=":")
        yield


def chosen_scenarios():
    seen = Counter()
    for scenario in test_rules.ALL:
        if test_rules.SOURCES[scenario.source] != "opencl" or scenario.name in SCENARIOS_OF_POCL:
            continue
        seen[scenario.rule] += 1
        if seen[scenario.rule] == 1 or os.environ.get("XPUTRACE_WHOLE_CORPUS"):
            yield scenario


SCENARIOS = list(chosen_scenarios())


def test_the_platform_is_nvidias(core):
    core.find("clGetPlatformInfo", param_value="NVIDIA CUDA")
    core.find("clGetDeviceInfo", param_value="CL_DEVICE_TYPE_GPU")


@pytest.mark.parametrize("kind", sorted(test_arguments.ARGUMENTS.keys() - ARGUMENTS_OF_POCL))
def test_jsonl_decodes(core, kind):
    test_arguments.test_jsonl_decodes(core, kind)


@pytest.mark.parametrize("scenario", [each for each in SCENARIOS if each.rule], ids=str)
def test_fault_is_found_at_its_line(scenario):
    test_rules.test_fault_is_found_at_its_line(scenario)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
def test_correct_program_is_clean(scenario):
    test_rules.test_correct_program_is_clean(scenario)


@pytest.fixture
def timed():
    return support.compile_program(test_device_times.SOURCE), support.pocl_environment()


def test_times_are_those_that_the_program_is_told(timed):
    test_device_times.test_times_are_those_that_the_program_is_told(*timed)


# Not `gated`, which hangs untraced too: NVIDIA runs nothing past a command that waits.
@pytest.mark.parametrize(("scenario", "launches"), [("callbacks", 400), ("threads", 2400)])
def test_the_program_cannot_tell_that_it_is_timed(timed, scenario, launches):
    test_device_times.test_the_program_cannot_tell(*timed, scenario, launches, launches)


def test_questions_are_answered_as_untraced_but_for_an_empty_list(timed):
    program, runtime = timed
    untraced = support.run(program, "questions", env=runtime).stdout.splitlines()
    traced = support.record("trace", program, "questions", env=runtime).stdout.splitlines()
    differing = [line for line, ours in zip(untraced, traced, strict=True) if line != ours]
    assert differing == ["list 0 0: 99 99 99 99"] * 5


def test_work_that_outlives_its_queue_is_timed(timed):
    test_device_times.test_work_that_outlives_its_queue_is_timed_and_keeps_nothing_alive(*timed)


def test_shapes_and_memory_that_do_not_suit_a_gpu():
    shapes = ("few groups", "few items", "small groups", "ragged groups")
    expected = [("work-size", name) for name in shapes] + [("slow-memory", "host memory")]
    lines = {(rule, support.line_of(test_gpu_advice.SOURCE, name)) for rule, name in expected}
    assert lines <= test_gpu_advice.advice()


def test_the_toolkits_own_loader_is_traced_though_it_has_no_layers(monkeypatch, tmp_path):
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    toolkit = [each for each in ("/usr/local/cuda/lib64", *folders) if "ocl-icd" not in each]
    monkeypatch.setenv("LD_LIBRARY_PATH", ":".join(toolkit))
    monkeypatch.setitem(support.in_place_of_pocl, "OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.setitem(support.in_place_of_pocl, "OCL_ICD_FILENAMES", "libnvidia-opencl.so.1")
    for scenario in SCENARIOS[:3]:
        test_rules.test_correct_program_is_clean(scenario)
        if scenario.rule:
            test_rules.test_fault_is_found_at_its_line(scenario)
