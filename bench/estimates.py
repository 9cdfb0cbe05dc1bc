"""Figures from paired rounds, each with the interval that the noise leaves it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median

# Each set-up's nanoseconds, taken close together.
Turn = dict[str, float]
# The turns of one set of processes.
Round = list[Turn]
Statistic = Callable[[Sequence[Turn]], float]

UNTRACED = "untraced"
RESAMPLES = 400


@dataclass
class Estimate:
    value: float
    low: float
    high: float


def bootstrap(value: float, draw: Callable[[], float]) -> Estimate:
    """`draw` gives the value anew from a resample. The interval holds 95% of those."""
    spread = sorted(draw() for _ in range(RESAMPLES))
    outside = RESAMPLES // 40
    return Estimate(value, spread[outside], spread[-1 - outside])


def estimate(statistic: Statistic, rounds: list[Round]) -> Estimate:
    """Processes differ, so rounds are drawn first, then turns."""

    def resample() -> list[Turn]:
        drawn = random.choices(rounds, k=len(rounds))
        return [turn for turns in drawn for turn in random.choices(turns, k=len(turns))]

    value = statistic([turn for turns in rounds for turn in turns])
    return bootstrap(value, lambda: statistic(resample()))


def time_of(setup: str) -> Statistic:
    return lambda turns: median(turn[setup] for turn in turns)


def times(setup: str, other: str = UNTRACED) -> Statistic:
    return lambda turns: median(turn[setup] / turn[other] for turn in turns)


def adds(setup: str, other: str = UNTRACED) -> Statistic:
    return lambda turns: median(turn[setup] - turn[other] for turn in turns)


def share(part: Statistic, whole: Statistic) -> Statistic:
    """A whole that is lost in the noise gives no share that could meet a target."""
    return lambda turns: part(turns) / size if (size := whole(turns)) > 0 else inf


def rate(amount: float, setup: str) -> Statistic:
    """So much a second."""
    return share(lambda _: amount * 1e9, time_of(setup))
