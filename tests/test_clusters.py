"""Jobs of many ranks: under Open MPI's mpirun, by Slurm's variables, and simulated."""

import csv
import json
import os
import re
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest
from checking import check_json, faults, record_mixed
from support import (
    ROOT,
    TIMEOUT,
    XPUTRACE,
    compile_program,
    line_of,
    pocl_environment,
    record,
    run,
    started,
    summary,
    tool,
    wait_until,
    xputrace,
)

sys.path.insert(0, str(ROOT))
from bench import ranks as simulation

SOURCE = "opencl_rank.c"
VIEWS = [
    ["summary"],
    ["summary", "--format", "json"],
    ["summary", "--format", "csv"],
    ["check", "--verbose"],
    ["check", "--format", "json"],
    ["check", "--format", "sarif"],
]


def mpirun(count, folder, scenario, *options):
    """Starts nothing on another host, and talks by shared memory and loopback."""
    local = ["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo", "--bind-to", "none"]
    launcher = [tool("mpirun"), "--allow-run-as-root", "--oversubscribe", *local, "-n", count]
    program = [compile_program(SOURCE), scenario]
    return [*launcher, XPUTRACE, "record", "-o", folder, *options, "--", *program]


def slurm(rank, step=0, tasks=2):
    return pocl_environment(
        SLURM_JOB_ID=77, SLURM_STEP_ID=step, SLURM_PROCID=rank, SLURM_STEP_NUM_TASKS=tasks
    )


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job") / "job"
    # So that pocl compiles the kernel once.
    run(compile_program(SOURCE), "work", env=pocl_environment())
    process = run(*mpirun(4, folder, "work", "--stacks=commands"), env=pocl_environment())
    assert "xputrace" not in process.stderr
    return folder


@pytest.fixture
def job(original):
    return Path(shutil.copytree(original, "job"))


def caches(folder):
    return sorted(Path(folder).glob("*.process/cache"))


def output(*arguments, **options):
    process = xputrace(*arguments, status=None, **options)
    assert process.returncode in (0, 1, 125), process.stderr
    return process.returncode, process.stdout, process.stderr


def one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def spoil_records(folder):
    """Keeps their sizes, so that only a cache still knows of the calls."""
    for pattern in ("*.segment", "*.packed"):
        for path in Path(folder).glob(f"*.process/{pattern}"):
            path.write_bytes(bytes(path.stat().st_size))


def ranks_by_rule(*arguments, status=1):
    report, _ = check_json(*arguments, status=status)
    return {finding["rule"]: finding["ranks"] for finding in faults(report)}


def await_files(*names):
    wait_until(lambda: all(Path(name).exists() for name in names))


def test_ranks_write_one_recording_whose_summary_compares_them(job):
    figures = summary(job)
    assert figures["complete"]
    assert sorted(process["rank"] for process in figures["processes"]) == [0, 1, 2, 3]
    assert [(kernel["name"], kernel["count"]) for kernel in figures["kernels"]] == [
        ("advance", 100)
    ]
    ranks, imbalance = figures["ranks"], figures["imbalance"]
    assert [(rank["rank"], rank["bytes"]) for rank in ranks] == [
        (rank, 1024 * (rank + 1)) for rank in range(4)
    ]
    assert imbalance["bytes"] == {
        **{"least": 1024, "median": 2048, "most": 4096},
        **{"least_rank": 0, "most_rank": 3},
    }
    assert sum(rank["kernel_ns"] for rank in ranks) == figures["kernels"][0]["device_ns"]
    assert sum(rank["host_wait_ns"] for rank in ranks) == figures["host_wait_ns"]
    assert sum(rank["calls"] for rank in ranks) == sum(row["count"] for row in figures["calls"])
    by_time = sorted(ranks, key=lambda rank: -rank["kernel_ns"])
    above = [rank["rank"] for rank in by_time if rank["kernel_ns"] > by_time[2]["kernel_ns"]]
    assert imbalance["slowest_ranks"] == above

    text = xputrace("summary", job).stdout
    assert "Imbalance: 4 ranks on 1 host\n" in text
    assert re.search(r"1 KiB +2 KiB +4 KiB +bytes copied: least on rank 0, most on rank 3", text)
    rows = list(csv.DictReader(xputrace("summary", "--format", "csv", job).stdout.splitlines()))
    assert all(None not in row and None not in row.values() for row in rows)
    assert {row["name"]: row["bytes"] for row in rows if row["kind"] in ("imbalance", "rank")} == {
        **{"least": "1024", "median": "2048", "most": "4096"},
        **{str(rank): str(1024 * (rank + 1)) for rank in range(4)},
    }


def test_findings_are_folded_across_ranks(job):
    report, _ = check_json(job, status=1)
    leak, overrun = sorted(faults(report), key=lambda finding: finding["rule"])
    assert (leak["rule"], leak["count"], leak["ranks"]) == ("memory-leak", 2, [1, 3])
    assert leak["location"]["line"] == line_of(SOURCE, "buffer")
    assert (overrun["rule"], overrun["count"], overrun["ranks"]) == ("out-of-bounds", 1, [2])
    text = xputrace("check", job, status=1).stdout
    assert re.findall(r"^  on (.*)", text, re.M)[2:] == ["ranks 0-3"]
    assert "\n  on ranks 1, 3\n" in text and "\n  on rank 2\n" in text


def test_merged_figures_are_those_of_one_replay(job):
    """A filter that chooses all calls makes it read them in the order of time."""
    merged = summary(job)
    replayed = json.loads(xputrace("summary", "--format", "json", "--to", "1000s", job).stdout)
    for key in ("calls", "kernels", "transfers", "other_commands", "lines", "memory"):
        assert merged[key] == replayed[key]
    assert (
        check_json(job, status=1)[0]["findings"]
        == (check_json("--to", "1000s", job, status=1)[0]["findings"])
    )


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
def test_output_is_the_same_with_or_without_caches_and_cores(job, view):
    cached = output(*view, job)
    assert output(*view, "--no-cache", job) == cached
    assert output(*view, "--no-cache", job, preexec_fn=one_core) == cached
    one_rank = output(*view, "--ranks", "2", job)
    assert output(*view, "--ranks", "2", "--no-cache", job) == one_rank != cached
    caches(job)[1].unlink()
    assert output(*view, job) == cached


def test_caches_answer_without_the_records(job):
    expected = [output(*view, job) for view in VIEWS]
    assert len(caches(job)) == 4
    spoil_records(job)
    assert [output(*view, job) for view in VIEWS] == expected
    assert output("summary", "--no-cache", job) != expected[0]


def test_what_is_accepted_or_disabled_is_left_out_after_the_merge(job):
    Path("accepted").write_text("memory-leak function=work\n")
    xputrace("check", "--format", "json", "-o", "baseline", "--ranks", "1", job, status=1)
    spoil_records(job)
    for options in ("--suppressions=accepted", "--baseline=baseline", "--disable=memory-leak"):
        assert ranks_by_rule(options, job) == {"out-of-bounds": [2]}


@pytest.mark.parametrize(
    "view",
    [
        "summary --by queue",
        "summary --by size",
        "summary --api cuda",
        "summary --skip-frames setup_launch",
        "summary --function clFinish",
        "check --skip-frames work",
        "check --disable out-of-bounds",
    ],
)
def test_a_cache_made_under_other_options_is_not_used(job, view):
    plain = output(view.split()[0], job)
    assert output(*view.split(), job) == output(*view.split(), "--no-cache", job) != plain


def test_a_failure_that_a_disabled_rule_explained_is_reported(job):
    assert ranks_by_rule("--disable", "out-of-bounds", job)["failed-call"] == [2]


def test_a_damaged_or_misplaced_cache_is_ignored(job):
    expected = [output(view, job) for view in ("summary", "check")]
    first, second, third, fourth = caches(job)
    whole = first.read_bytes()
    second.write_bytes(whole)
    third.write_bytes(b"")
    fourth.unlink()
    os.mkfifo(fourth)
    for at in range(0, len(whole), len(whole) // 8):
        first.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert [output(view, job) for view in ("summary", "check")] == expected
    first.write_bytes(whole[:-1])
    assert [output(view, job) for view in ("summary", "check")] == expected


def test_a_cache_of_another_build_is_ignored(job):
    other = Path(shutil.copy(XPUTRACE, "other"))
    other.write_bytes(other.read_bytes().replace(b"was never released", b"was NEVER released"))
    libraries = pocl_environment(LD_LIBRARY_PATH=XPUTRACE.parent.parent / "lib" / "xputrace")
    assert "was NEVER released" in run("./other", "check", job, status=1, env=libraries).stdout


def test_a_cache_of_files_that_have_changed_is_ignored(job):
    for path in caches(job)[0].parent.glob("000001.*"):
        os.truncate(path, 200)
    status, _, warnings = damaged = output("summary", job)
    assert "damaged" in warnings and status == 0
    assert output("summary", "--no-cache", job) == damaged


def test_a_daemon_that_outlives_its_rank_is_read_to_its_end():
    script = '"$0" hang >/dev/null 2>&1 & until [ -e ready.0 ]; do sleep 0.01; done'
    command = ["record", "-o", "job", "--", "sh", "-c", script, compile_program(SOURCE)]
    with started(XPUTRACE, *command, env=slurm(0)) as launcher:
        assert launcher.wait(TIMEOUT) == 0
        assert not caches("job") and not summary("job")["complete"]
        Path("go").touch()
        xputrace("log", "--follow", "job")
    assert "clReleaseContext" in [row["name"] for row in summary("job")["calls"]]


def test_a_second_job_sets_the_first_aside_and_records_the_chosen_ranks(job):
    run(*mpirun(3, job, "work", "--ranks", "0,2"), env=pocl_environment())
    assert [rank["rank"] for rank in summary(job)["ranks"]] == [0, 2]
    assert [rank["rank"] for rank in summary("job.old")["ranks"]] == [0, 1, 2, 3]
    assert ranks_by_rule("--ranks", "0-1", "job.old") == {"memory-leak": [1]}


def launches_by_rank(folder):
    return {
        rank: json.loads(xputrace("summary", "--format", "json", "--ranks", rank, folder).stdout)[
            "kernels"
        ][0]["count"]
        for rank in (0, 1)
    }


def test_a_rank_that_crashes_ends_the_job_and_loses_nothing(original):
    process = run(*mpirun(2, "job", "crash"), env=pocl_environment(), status=None)
    assert process.returncode == 128 + signal.SIGABRT
    assert launches_by_rank("job") == {0: 10, 1: 20}
    report, _ = check_json("job", status=None)
    assert not report["complete"] and not faults(report)
    assert re.fullmatch(
        r"process \d+ of rank [01] was killed.* \(likewise rank [01]\)",
        report["skipped_because"]["memory-leak"],
    )


def test_a_job_that_mpirun_ends_loses_nothing(original):
    with started(*mpirun(2, "job", "hang"), env=pocl_environment()) as launcher:
        await_files("ready.0", "ready.1")
        assert len(summary("job")["ranks"]) == 2
        launcher.terminate()
        assert launcher.wait(TIMEOUT) != 0
    assert launches_by_rank("job") == {0: 10, 1: 20}
    assert not summary("job")["complete"]


def test_the_tasks_of_one_slurm_step_join_and_those_of_the_next_do_not(original):
    for rank in (1, 0):
        record("job", compile_program(SOURCE), "work", env=slurm(rank))
    assert len(caches("job")) == 2
    assert ranks_by_rule("job") == {"memory-leak": [1]}
    record("job", compile_program(SOURCE), "work", env=slurm(0, step=1, tasks=1))
    assert len(summary("job")["processes"]) == 1
    assert "imbalance" not in summary("job") and not caches("job")


def test_ranks_on_two_hosts_may_have_the_same_pid(original):
    apart = ["unshare", "--user", "--map-root-user", "--uts", "--pid", "--fork"]
    if run(*apart, "true", status=None).returncode:
        pytest.skip("this machine allows no namespaces")
    for rank, host in enumerate(["one", "two"]):
        launcher = [XPUTRACE, "record", "-o", "job", "--", compile_program(SOURCE), "work"]
        script = f'hostname {host} && exec "$@"'
        run(*apart, "sh", "-c", script, "sh", *launcher, env=slurm(rank))
    figures = json.loads(xputrace("summary", "--format", "json", "--by", "queue", "job").stdout)
    assert len({process["pid"] for process in figures["processes"]}) == 1
    assert [(rank["rank"], rank["host"]) for rank in figures["ranks"]] == [(0, "one"), (1, "two")]
    assert {kernel["queue"]: kernel["count"] for kernel in figures["kernels"]} == {
        "queue#1 of rank 0": 10,
        "queue#1 of rank 1": 20,
    }


def test_each_process_is_checked_by_itself(original):
    """Sixteen copies from pageable memory are advice, but not eight in each of two processes."""
    script = '"$0" seldom; "$0" seldom'
    record("many", "sh", "-c", script, compile_program(SOURCE), options=["--stacks=all"])
    record("one", compile_program(SOURCE), "often", options=["--stacks=all"])
    assert not caches("many")
    found = {
        name: "pageable-transfer" in [each["rule"] for each in check_json(name)[0]["findings"]]
        for name in ("many", "one")
    }
    assert found == {"many": False, "one": True}


def test_many_ranks_take_no_more_lines_and_few_descriptors():
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    template = Path(record_mixed("template", "errors"))
    texts = []
    for count in (12, 40):
        simulation.make_job(template, Path(f"job{count}"), count)
        texts += [
            output(view, "--no-cache", f"job{count}", preexec_fn=few_descriptors)[1]
            for view in ("summary", "check")
        ]
    assert [text.count("\n") for text in texts[:2]] == [text.count("\n") for text in texts[2:]]
    assert "Imbalance: 40 ranks on 5 hosts\n" in texts[2]
    assert texts[3].count("  on ranks 0-39\n") == texts[3].count("  --> ") > 2
