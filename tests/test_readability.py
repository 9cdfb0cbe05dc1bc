"""What keeps the text short and true on programs as people write them."""

import re
import shlex

import pytest
from checking import check, check_json, faults, scenario_program
from cuda_driver import cuda_environment, cuda_program
from support import compile_program, line_of, pocl_environment, record, xputrace

SOURCE = "opencl_wrappers.c"


def scenario(name, form="clean"):
    return scenario_program(SOURCE), name, form


def text_of(name, *options, form="clean", status=1):
    return check(*options, "--", *scenario(name, form), status=status).stderr


def screen_of(name, *options):
    return xputrace("run", *options, *scenario(name), env=pocl_environment()).stderr


def at(name):
    return rf"\S*{re.escape(SOURCE)}:{line_of(SOURCE, name)} in \w+\(\)"


def test_findings_at_one_line_are_one_block_with_their_callers():
    text = text_of("leaks_from_two_callers", "--keep", "trace", "--disable", "advice")
    wrapped, own, counts = text.split("\n\n")
    assert re.search(rf"called from +{at('first caller')}\n", wrapped)
    assert re.search(rf"also from +{at('second caller')}: buffer#4 of 2 KiB was never", wrapped)
    assert "seen 2 times, 6 KiB" in wrapped
    assert re.search(at("own leak"), own)
    assert counts == "3 errors, 0 warnings, 0 advice\n"
    assert len(faults(check_json("trace", status=1)[0])) == 3
    assert check("--verbose", "trace", status=1).stdout.count("error[memory-leak]") == 3


def test_findings_that_share_a_second_wrapper_are_each_named():
    text = text_of("leaks_through_two_wrappers")
    assert re.search(rf"also from +{at('first outer caller')}: buffer#4 of 2 bytes", text)
    assert re.search(rf"also from +{at('second outer caller')}: buffer#5 of 4 bytes", text)


def test_a_brief_line_counts_as_one_finding():
    screen = screen_of("leaks_at_many_lines_and_from_two_callers", "--disable", "advice")
    assert screen.count("was never released") == 9
    assert "10 errors, 0 warnings, 0 advice; 1 not shown" in screen


def test_a_long_list_of_callers_is_cut():
    text = text_of("leaks_from_many_callers")
    assert text.count("was never released") == 9
    assert "also from     2 more, with `check --verbose`" in text


def test_each_hint_is_given_once():
    assert text_of("leaks_at_many_lines").count("`xputrace rules memory-leak` explains") == 1
    bare = compile_program(SOURCE, "-rdynamic")
    text = check("--", bare, "leaks_at_many_lines", "clean", status=1).stderr
    assert (text.count("error[memory-leak]"), text.count("build with -g")) == (8, 1)


def test_a_recording_without_stacks_says_how_to_get_them():
    record("trace", *scenario("unordered_launches"))
    text = check("--disable", "advice", "trace").stdout
    assert text.count("warning[possible-race]") == 2
    assert text.count("record again with --stacks=commands") == 1
    assert text.count("help: if a kernel writes to it, ") == 2
    assert "nothing orders it after its own earlier launch" in text
    assert all("--stacks=commands" in each["message"] for each in faults(check_json("trace")[0]))


@pytest.mark.parametrize(("form", "blocks"), [("faulty", 1), ("correct", 0)])
def test_repeats_of_one_line_add_up_over_its_callers(form, blocks):
    text = text_of("scratch_for_two_callers", "--enable", "alloc-churn", form=form, status=0)
    assert len(re.findall(rf"--> {at('scratch')}", text)) == blocks
    assert text.count("cost 10 calls") == blocks


def test_a_copy_is_not_charged_for_the_work_before_it():
    options = ("--enable", "pageable-transfer", "--")
    (finding,) = check_json(*options, *scenario("download_behind_slow_work"))[0]["findings"]
    assert 0 < finding["cost"]["time_ns"] < 2 * 10**6


def test_a_race_with_a_copy_that_seems_to_block_says_why():
    command = ("--", cuda_program("cuda_early_return.c"), "upload_then_use", "clean")
    text = check(*command, env=cuda_environment(), status=1).stderr
    assert re.search(r"help: cuMemcpyHtoD\w* may return before the device has the data", text)


def test_one_screen_gives_each_fault_at_least_a_line():
    screen = screen_of("leaks_at_many_lines")
    assert screen.count("error[memory-leak]") == 8
    assert re.search(at("last leak"), screen)
    assert len(screen.splitlines()) <= 40


def test_one_screen_leaves_out_advice_that_cost_next_to_nothing():
    screen = screen_of("idle_wait_in_a_long_run", "--keep", "trace", "--enable", "redundant-sync")
    assert "when nothing is left" not in screen
    assert "not shown" in screen
    assert "when nothing is left" in check("trace").stdout


def test_the_verdict_names_an_allocator_that_takes_the_time():
    screen = screen_of("allocations_between_commands")
    assert re.search(r"launches include allocations and frees: clSVM(Alloc|Free) took", screen)


@pytest.mark.parametrize("folder", ["bob's", "a {b,c}!", "plain"])
def test_the_next_commands_can_be_pasted(folder):
    last = screen_of("leaks_at_many_lines", "--keep", folder).splitlines()[-1]
    assert shlex.split(last, comments=True) == ["xputrace", "log", folder]


def test_diff_tells_the_findings_of_one_line_apart():
    record("old", *scenario("long_source", "correct"))
    record("new", *scenario("leaks_from_two_callers"))
    text = xputrace("diff", "old", "new").stdout
    for caller in ("first caller", "second caller"):
        assert len(re.findall(rf", called from {at(caller)}\n", text)) == 1


def test_diff_shows_where_two_long_sources_part():
    record("old", *scenario("long_source", "correct"))
    command = ("diff", "old", "--", *scenario("long_source", "faulty"))
    text = xputrace(*command, env=pocl_environment()).stderr
    assert re.findall(r"has \.\.\..*// ([a-z ]+)", text) == ["as it was", "the edit"]
    assert "new: a new run, of " in text


@pytest.mark.parametrize(("rank", "warnings"), [(0, 1), (1, 0)])
def test_ranks_beyond_the_job_get_one_warning(rank, warnings):
    env = pocl_environment(OMPI_COMM_WORLD_RANK=rank, OMPI_COMM_WORLD_SIZE=4)
    text = record("trace", "true", options=["--ranks=3-5,8-9"], env=env).stderr
    warning = "xputrace: warning: --ranks 8-9 records nothing, since the job's last rank is 3\n"
    assert text == warning * warnings


def test_a_choice_of_apis_that_leaves_sycl_unchecked_is_said():
    warning = "--api left out ur, without which a SYCL program is not checked"
    assert warning in text_of("leaks_at_many_lines", "--keep", "trace", "--api=sycl,opencl")
    assert warning in check("trace", status=1).stderr
    assert warning not in text_of("leaks_at_many_lines", "--api=sycl,ur,opencl")


def test_a_suppression_file_that_cannot_be_written_says_why():
    text = text_of("leaks_at_many_lines", "--gen-suppressions=/dev/full", status=125)
    assert "cannot write /dev/full: No space left on device" in text
