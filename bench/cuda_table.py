"""The turns of one workload as a Markdown table. Each round is held against its own untraced."""

from dataclasses import dataclass
from math import sqrt
from statistics import mean, median

from bench.table import duration, markdown
from bench.turns import Setup

HEADINGS = ["set-up", "step", "× untraced", "95% within", "by process", "× in all", "adds", "share"]
# What the others' added cost is a share of.
YARDSTICK = "compute-sanitizer"


@dataclass
class Row:
    name: str
    processes: list[list[float]]  # a step's time in each round

    def rounds(self) -> list[float]:
        return [mean(times) for times in zip(*self.processes, strict=True)]

    def ratios(self, untraced: "Row") -> list[float]:
        return sorted(a / b for a, b in zip(self.rounds(), untraced.rounds(), strict=True))

    def added(self, untraced: "Row") -> float:
        return (median(self.ratios(untraced)) - 1) * median(untraced.rounds())


def rows_of(setup: Setup) -> list[Row]:
    players = [player for player in setup.players if not player.has_failed]
    rows = [Row(setup.name, [player.nanoseconds for player in players])]
    if setup.has_aftermath and players:
        whole = [[t + p.aftermath / p.steps_done for t in p.nanoseconds] for p in players]
        seconds = duration(mean(player.aftermath for player in players))
        rows.append(Row(f"{setup.name}, with {seconds} after the end", whole))
    return rows


def interval(ratios: list[float]) -> str:
    """Where the median of these sorted ratios lies, by the sign test."""
    outside = max(0, int(len(ratios) / 2 - 0.98 * sqrt(len(ratios))))
    return f"{ratios[outside]:.3f}–{ratios[-1 - outside]:.3f}"


def figures(row: Row, untraced: Row, yardstick: Row | None) -> list[str]:
    ratios = row.ratios(untraced)
    alone = sorted(median(Row("", [times]).ratios(untraced)) for times in row.processes)
    return [
        duration(median(row.rounds())),
        f"{median(ratios):.3f}",
        interval(ratios),
        " ".join(f"{ratio:.3f}" for ratio in alone),
        # The median leaves out what is rare and slow, such as a new file. This does not.
        f"{sum(row.rounds()) / sum(untraced.rounds()):.3f}",
        duration(row.added(untraced)),
        f"{row.added(untraced) / yardstick.added(untraced):.2%}" if yardstick else "",
    ]


def format_table(workload: str, setups: list[Setup]) -> str:
    """The first set-up is the untraced one."""
    rows = [row for setup in setups for row in rows_of(setup)]
    untraced = rows[0]
    if not untraced.processes:
        return f"{workload}: it did not run"
    yardstick = next((row for row in rows if row.name == YARDSTICK and row.processes), None)
    absent = {setup.name for setup in setups if not setup.command}
    lines = []
    for row in rows:
        excuse = ["absent" if row.name in absent else "failed"]
        lines.append([row.name, *(figures(row, untraced, yardstick) if row.processes else excuse)])
    return f"{workload}, {len(untraced.rounds())} rounds\n\n{markdown(HEADINGS, lines)}\n"
