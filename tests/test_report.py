"""The HTML report, driven in headless Chromium, offline and from file://."""

import re
from pathlib import Path

from checking import check_json
from exporting import ODD_SHORT, TIMELINE, node, recorded
from support import compile_program, pocl_environment, summary, tool, xputrace


def tour(recording, *names):
    """What each tour of tests/consumers/report.mjs saw."""
    if recording:
        xputrace("report", "-o", "xputrace.html", recording)
    return node("report.mjs", tool("chromium"), *(f"{name}=xputrace.html" for name in names))


def number(text):
    return int(text.replace(",", ""))


def nanoseconds(text):
    value, unit = re.match(r"([\d.]+) (\w+)", text).groups()
    return float(value) * 1000 ** ["ns", "µs", "ms", "s"].index(unit)


def test_the_page_shows_the_summary_a_timeline_and_both_themes():
    recording = recorded("diamond")
    expected = summary(recording)
    figures, timeline, themes = tour(recording, "figures", "timeline", "themes")

    assert figures["verdict"] == expected["verdict"]["text"][0]
    assert figures["figures"][3:] == [str(expected["processes"][0]["calls"]), "10", "640 KiB"]
    for shown, kernel in zip(figures["kernels"], expected["kernels"], strict=True):
        assert (shown[0], number(shown[2])) == (kernel["name"], kernel["count"])
        assert abs(nanoseconds(shown[1]) / kernel["device_ns"] - 1) < 0.006
    assert figures["found"] == "5 found"
    counts = sorted(row["count"] for row in expected["calls"])
    assert [number(row[2]) for row in figures["ascending"]] == counts
    assert [number(row[2]) for row in figures["descending"]] == counts[::-1]
    assert figures["memory"] == "device memory: peak 128 KiB, 0 B at the end"
    assert figures["memoryColours"] > 1 and not figures["isFolded"]

    assert timeline["found"] == "5 found"
    assert "buffer\nbuffer#1" in timeline["call"] and "size\n65536" in timeline["call"]
    assert timeline["line"].endswith("// line: write")
    length = nanoseconds(timeline["call"].split("\n")[1])
    assert abs(nanoseconds(timeline["near"]) / length - 1.5) < 0.02
    assert timeline["next"] == "clEnqueueNDRangeKernel"
    assert timeline["work"].startswith("slow\n") and "on opencl queue#2" in timeline["work"]
    assert "slow" in timeline["clicked"]
    assert timeline["again"] == timeline["whole"]

    assert themes["chosen"] == themes["light"]
    assert all(themes["dark"][part] != themes["light"][part] for part in ("page", "canvas"))


def test_the_page_outlives_a_window_narrower_than_its_labels():
    (seen,) = tour(recorded("diamond"), "narrow")
    assert seen["after"] == seen["before"]


def test_each_finding_of_a_program_leads_to_its_call():
    command = ("--keep", "kept", "--", compile_program(TIMELINE), "faults")
    assert "wrote xputrace.html" in xputrace("report", *command, env=pocl_environment()).stderr
    (seen,) = tour(None, "findings")
    findings = check_json("kept", status=1)[0]["findings"]
    assert [(f["rule"], f["message"], f["call"], f["focus"]) for f in seen["findings"]] == [
        (f"{f['severity']}[{f['rule']}]", f["message"], f["call"], "stage") for f in findings
    ]
    lines = {finding["rule"]: finding["line"] for finding in seen["findings"]}
    assert lines["error[race]"].endswith("// line: race")
    assert lines["error[memory-leak]"].endswith("// line: buffer")


def test_a_long_run_is_folded_but_for_its_findings_and_says_so():
    recording = recorded("long_run", ROUNDS=80000)
    (seen,) = tour(recording, "findings")
    figures = summary(recording)
    calls, timed = figures["processes"][0]["calls"], figures["kernels"][0]["timed"]
    folded, slices = map(number, re.match(r"Folded: (\S+) of (\S+) ", seen["folding"]).groups())
    assert slices == calls + timed and slices // 4 < folded < slices
    assert number(seen["figures"][3]) == calls
    (fault,) = (finding for finding in seen["findings"] if "out-of-bounds" in finding["rule"])
    assert fault["call"] == "clEnqueueFillBuffer" and "offset\n1\n" in fault["chosen"]
    assert Path("xputrace.html").stat().st_size < 5 << 20


def test_odd_text_stays_text():
    (seen,) = tour(recorded("odd_text"), "text")
    assert seen["elements"] == 0
    assert seen["kernels"][0][0].startswith(ODD_SHORT)
    assert '"=1+1</script><img src=x' in seen["build"] and "\\x1b[31m\\xff\\n" in seen["build"]
    assert re.fullmatch(r"\d+ of \d+", seen["found"])
    assert "onerror=alert" not in Path("xputrace.html").read_text()


def test_a_program_without_calls_has_a_page_too():
    process = xputrace("report", "--", "sh", "-c", "exit 3", status=3)
    assert "no GPU calls" in process.stderr
    assert tour(None, "empty") == [
        {"verdict": "No kernel, copy or fill was run", "found": "0 found"}
    ]
