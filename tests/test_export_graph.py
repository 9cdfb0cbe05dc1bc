"""The task graph, as Graphviz reads it."""

import json
import tarfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from checking import check_json
from exporting import ODD_SHORT, TIMELINE, export, recorded
from support import ROOT, compile_program, record, run, summary, tool


class Graph:
    """Tasks by the first word of their labels, and edges by those of their ends."""

    def __init__(self, recording, *options):
        process = run(tool("dot"), "-Tjson0", export("dot", recording, *options))
        assert process.stderr == ""
        self.whole = json.loads(process.stdout)
        self.tasks = self.whole.get("objects", [])
        names = [task["label"].replace("\\n", " ").split()[0] for task in self.tasks]
        self.named = dict(zip(names, self.tasks, strict=True))
        self.edges = {
            (names[edge["tail"]], names[edge["head"]], edge["class"]): edge
            for edge in self.whole.get("edges", [])
        }

    def counts(self, key="count"):
        return {ends: int(edge[key]) for ends, edge in self.edges.items() if int(edge[key])}


def test_a_loop_is_folded_and_its_critical_path_takes_the_slower_branch():
    recording = recorded("diamond")
    graph = Graph(recording)
    assert [task["count"] for task in graph.tasks] == ["5"] * 5
    path = {
        ("host-to-device", "slow", "declared"): 5,
        ("slow", "device-to-host", "declared"): 5,
        ("device-to-host", "clFinish", "host"): 5,
        ("clFinish", "host-to-device", "host"): 4,
    }
    assert graph.counts() == path | {
        ("host-to-device", "quick", "declared"): 5,
        ("quick", "device-to-host", "declared"): 5,
        ("slow", "slow", "queue"): 4,
    }
    figures = summary(recording)
    for kernel in figures["kernels"]:
        assert int(graph.named[kernel["name"]]["device_ns"]) == kernel["device_ns"]
    # A busy machine can make the quick kernel the slower in some round, so it is worked out.
    rounds = """select sum(longest) from (select max(duration_ns) as longest from
                (select *, row_number() over (partition by name order by call) as round
                 from executions) group by round, iif(kind = 'kernel', kind, name))"""
    longest = run(tool("sqlite3"), export("sqlite", recording), rounds).stdout
    assert int(graph.whole["critical_ns"]) == int(longest)
    critical = {name: int(task["critical"]) for name, task in graph.named.items()}
    assert critical["slow"] + critical["quick"] == critical["host-to-device"] == 5
    assert graph.counts("critical")["host-to-device", "slow", "declared"] == critical["slow"]


def test_a_barrier_joins_an_out_of_order_queue():
    graph = Graph(recorded("barrier"))
    barrier = "clEnqueueBarrierWithWaitList"
    assert [task["class"] for task in graph.tasks] == [
        "kernel",
        "kernel",
        "command",
        "kernel",
        "wait",
    ]
    ends = {(edge["tail"], edge["head"]) for edge in graph.whole["edges"]}
    assert ends == {(0, 2), (1, 2), (2, 3), (3, 4)}
    assert graph.named[barrier]["critical"] == "1"
    assert sorted(task["critical"] for task in graph.tasks[:2]) == ["0", "1"]


@pytest.mark.parametrize("options", [[], ["--disable=race"]])
def test_a_race_is_red_unless_its_rule_is_off(options):
    edges = Graph(recorded("faults"), *options).edges
    races = {ends: edge["color"] for ends, edge in edges.items() if "race" in ends[2]}
    assert races == ({} if options else {("host-to-device", "fill", "race"): "#dc2626"})


def test_each_race_of_the_recordings_from_a_gpu_is_drawn():
    with tarfile.open(ROOT / "tests" / "recordings" / "cuda.tar.xz") as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall()
    drawn, reported = Counter(), Counter()
    for pattern in ("order-*", "graphs-*", "torch-race-*"):
        for recording in Path("recordings").glob(pattern):
            edges = Graph(recording).whole.get("edges", [])
            findings = check_json(recording, status=None)[0]["findings"]
            drawn.update((recording.name, e["class"]) for e in edges if "race" in e["class"])
            reported.update((recording.name, f["rule"]) for f in findings if "race" in f["rule"])
    # Two kernels of one line are one finding.
    assert drawn >= reported and set(drawn) == set(reported) and len(drawn) > 5


def test_a_long_run_has_a_small_graph_and_its_whole_path():
    graph = Graph(recorded("long_run", ROUNDS=80000))
    kernel = graph.named["quick"]
    assert len(graph.tasks) < 5
    assert (kernel["count"], kernel["critical"]) == ("80000", "80000")
    assert graph.whole["critical_ns"] == kernel["device_ns"]


def test_without_stacks_or_device_times_the_path_counts_commands():
    record("plain", compile_program(TIMELINE), "diamond", options=["--no-device-times"])
    graph = Graph("plain")
    assert "no device time was measured" in graph.whole["label"]
    assert sum(int(task["critical"]) for task in graph.tasks) == 4 * 5


def test_sycl_s_own_graph_orders_buffers_and_host_tasks():
    buffers = Graph(recorded("sycl:buffers"))
    work = {task["_gvid"]: task["class"] for task in buffers.tasks if task["class"] != "wait"}
    assert list(work.values()) == ["kernel", "kernel", "transfer"]
    first, second, copy = work
    declared = [edge for edge in buffers.whole["edges"] if edge["class"] == "declared"]
    assert {(edge["tail"], edge["head"]) for edge in declared} == {(first, second), (second, copy)}
    tasks = Graph(recorded("sycl:host_task"))
    host = tasks.named["host"]
    assert host["class"] == "host-task" and "sycl_workloads.cpp:" in host["label"]
    into = [edge for edge in tasks.whole["edges"] if edge["head"] == host["_gvid"]]
    assert (0, "declared") in {(edge["tail"], edge["class"]) for edge in into}
    assert {("host", "wait", "host"), ("wait", "host_task::'lambda0'", "host")} <= set(tasks.edges)


def test_odd_text_stays_text():
    picture = run(tool("dot"), "-Tsvg", export("dot", recorded("odd_text"))).stdout
    drawn = ElementTree.fromstring(picture)
    assert not [each for each in drawn.iter() if each.tag.endswith(("img", "script"))]
    lines = [each.text for each in drawn.iter() if each.tag.endswith("text")]
    assert any(line.startswith(ODD_SHORT) for line in lines), lines
