"""The results as one Markdown table. Ratios are of minima, which noise disturbs least."""

from itertools import groupby
from statistics import median

from bench.measure import Case

HEADINGS = ["workload", "set-up", "min", "median", "× untraced", "adds", "comparison", "peak"]
# What the others' added cost is held against.
YARDSTICKS = ("floor", "sycl-trace --ur.call")


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if abs(nanoseconds) >= size:
            return f"{nanoseconds / size:.2f} {unit}"
    return f"{nanoseconds:.1f} ns"


def comparison(added: float, minima: dict[str, float]) -> str:
    for name in YARDSTICKS:
        if minima.get(name, 0) > minima["untraced"]:
            return f"{added / (minima[name] - minima['untraced']):.3f} × {name.split()[0]}'s"
    return ""


def figures(case: Case, minima: dict[str, float]) -> list[str]:
    if not case.nanoseconds:
        return ["absent", "", "", "", "", ""]
    least = minima[case.setup]
    if "untraced" not in minima:
        ratios = ["", "", f"{1e3 / least:.2f} M calls/s"]
    elif case.setup == "untraced":
        ratios = ["1.00", "", ""]
    else:
        added = least - minima["untraced"]
        ratios = [f"{least / minima['untraced']:.2f}", duration(added), comparison(added, minima)]
    peak = f"{case.peak_kib / 1024:.1f} MiB"
    return [duration(least), duration(median(case.nanoseconds)), *ratios, peak]


def format_table(cases: list[Case]) -> str:
    rows = [HEADINGS]
    for workload, group in groupby(cases, lambda case: case.workload):
        alike = list(group)
        minima = {case.setup: min(case.nanoseconds) for case in alike if case.nanoseconds}
        rows += [[workload, case.setup, *figures(case, minima)] for case in alike]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
