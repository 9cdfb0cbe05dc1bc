"""What xputrace is held to, and whether it holds."""

from dataclasses import dataclass
from math import inf

from bench.estimates import (
    UNTRACED,
    Estimate,
    Round,
    Statistic,
    adds,
    estimate,
    time_of,
    times,
)
from bench.table import duration, show


@dataclass
class Target:
    work: str
    measure: str
    figure: Estimate | float | None  # None if something that it needs is not installed
    most: float = inf
    least: float = -inf

    def allows(self, value: float) -> bool:
        return self.least <= value <= self.most

    def row(self) -> list[str]:
        bound = f"≤ {self.most:.3g}" if self.most < inf else f"≥ {self.least:.3g}"
        if self.figure is None:
            return [self.work, self.measure, bound, "", "", "absent"]
        figure = self.figure
        value = figure.value if isinstance(figure, Estimate) else figure
        verdict, interval = "yes" if self.allows(value) else "NO", ""
        if isinstance(figure, Estimate) and figure.low < figure.high:
            interval = f"{number(figure.low)}–{number(figure.high)}"
            if self.allows(figure.low) != self.allows(figure.high):
                verdict += ", within the noise"
        return [self.work, self.measure, bound, number(value), interval, verdict]


def number(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"


def figure_of(statistic: Statistic, rounds: list[Round], *needs: str) -> Estimate | None:
    """None unless the set-ups that it needs have run."""
    has_run = rounds and all(setup in rounds[0][0] for setup in needs)
    return estimate(statistic, rounds) if has_run else None


def cost_row(setup: str, rounds: list[Round]) -> list[str]:
    if not (time := figure_of(time_of(setup), rounds, setup)):
        return [setup, "absent"]
    if setup == UNTRACED:
        return [setup, duration(time.value)]
    ratio, added = estimate(times(setup), rounds), estimate(adds(setup), rounds)
    return [
        setup,
        duration(time.value),
        f"{number(ratio.value)} ({number(ratio.low)}–{number(ratio.high)})",
        f"{duration(added.value)} ({duration(added.low)}–{duration(added.high)})",
    ]


def show_costs(work: str, setups: list[str], rounds: list[Round]) -> None:
    show(work, ["set-up", "time", "× untraced", "adds"], [cost_row(s, rounds) for s in setups])


def show_targets(targets: list[Target]) -> None:
    headings = ["work", "measure", "target", "figure", "95% within", "holds"]
    show("Targets", headings, [target.row() for target in targets])
