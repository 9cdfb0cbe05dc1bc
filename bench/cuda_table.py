"""The turns of one workload as a Markdown table. Each round is held against its own untraced."""

import random
from dataclasses import dataclass
from statistics import fmean, median

from bench.estimates import Estimate, bootstrap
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
        return [fmean(times) for times in zip(*self.processes, strict=True)]

    def ratios(self, untraced: "Row") -> list[float]:
        return [a / b for a, b in zip(self.rounds(), untraced.rounds(), strict=True)]

    def resampled(self) -> "Row":
        return Row(self.name, random.choices(self.processes, k=len(self.processes)))

    def added(self, untraced: "Row") -> float:
        return (median(self.ratios(untraced)) - 1) * median(untraced.rounds())


def rows_of(setup: Setup) -> list[Row]:
    players = [player for player in setup.players if not player.has_failed]
    rows = [Row(setup.name, [player.nanoseconds for player in players])]
    if setup.has_aftermath and players:
        whole = [[t + p.aftermath / p.steps_done for t in p.nanoseconds] for p in players]
        seconds = duration(fmean(player.aftermath for player in players))
        rows.append(Row(f"{setup.name}, with {seconds} after the end", whole))
    return rows


def ratio_of(row: Row, untraced: Row) -> Estimate:
    """A process keeps its luck with addresses through all rounds, so processes are drawn too."""

    def draw() -> float:
        ratios = row.resampled().ratios(untraced.resampled())
        return median(random.choices(ratios, k=len(ratios)))

    return bootstrap(median(row.ratios(untraced)), draw)


def figures(row: Row, untraced: Row, yardstick: Row | None) -> list[str]:
    ratio = ratio_of(row, untraced)
    alone = sorted(median(Row("", [times]).ratios(untraced)) for times in row.processes)
    return [
        duration(median(row.rounds())),
        f"{ratio.value:.3f}",
        f"{ratio.low:.3f}–{ratio.high:.3f}",
        f"{alone[0]:.3f}–{alone[-1]:.3f}",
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
