"""How fast recordings are read, in how much memory, and how both grow with the size."""

import os
import shutil
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from bench import lttng, programs
from bench.estimates import Round, Turn, estimate, rate, times
from bench.options import RECORDING, Options
from bench.runs import on_one_core, output_of, peak_mib, run, weighed, with_variables
from bench.table import duration, show
from bench.targets import Target, figure_of
from bench.turns import Setup, play

PINNED, BABELTRACE = "summary, on one core", "babeltrace2's counter"
SQLITE = "export --format sqlite"
# Their output grows with the calls.
WRITERS = ["log", *(f"export --format {name}" for name in ("jsonl", "chrome", "perfetto")), SQLITE]
VIEWS = ["summary", PINNED, "check", *WRITERS, "export --format folded", "export --format dot"]
LARGER = "ten times"


@dataclass
class Recording:
    path: Path
    calls: int
    peaks: dict[str, float] = field(default_factory=dict)  # each view's, in MiB

    def bytes_a_call(self) -> float:
        return sum(file.stat().st_size for file in self.path.rglob("*")) / self.calls


def record(options: Options, path: Path, loop: str, count: int, *flags: str) -> Recording:
    command = [*programs.opencl_loop(loop), str(count)]
    run(options.record(command, "-o", str(path), *flags), path.parent)
    return Recording(path, options.verify(path, "clGetDeviceInfo", count * (loop == "query")))


def view_command(options: Options, view: str, recording: Recording) -> list[str]:
    words = ["summary"] if view == PINNED else view.split()
    return [options.xputrace, *words, *["-o", "database"] * (view == SQLITE), str(recording.path)]


def time_view(options: Options, view: str, recording: Recording) -> float:
    with programs.scratch() as folder, on_one_core() if view == PINNED else nullcontext():
        nanoseconds = run(weighed(view_command(options, view, recording)), folder)
        recording.peaks[view] = max(recording.peaks.get(view, 0), peak_mib(folder))
    return nanoseconds


def megabytes_of(options: Options, view: str, recording: Recording) -> float:
    with programs.scratch() as folder:
        size = sum(map(len, output_of(view_command(options, view, recording), folder)))
        return (os.path.getsize(folder / "database") if view == SQLITE else size) / 1e6


@dataclass
class Reading:
    """The views of one loop's recording, and of another that is ten times as long."""

    work: str
    views: list[str]
    small: Recording
    large: Recording
    rounds: list[Round] = field(default_factory=list)

    def time_views(self, options: Options) -> Turn:
        turn = {}
        for view in self.views:
            turn[view] = time_view(options, view, self.small)
            turn[f"{view} {LARGER}"] = time_view(options, view, self.large)
        return turn

    def row(self, view: str) -> list[str]:
        speed = estimate(rate(self.large.calls, f"{view} {LARGER}"), self.rounds).value
        return [
            view,
            duration(1e9 / speed),
            f"{speed / 1e6:.2f}",
            f"{self.small.peaks[view]:.1f} MiB",
            f"{self.large.peaks[view]:.1f} MiB",
        ]

    def show(self) -> None:
        headings = ["view", "a call", "M calls/s", "peak at a tenth", "peak"]
        title = f"{self.work}: {self.large.calls:,} calls"
        show(title, headings, [self.row(view) for view in self.views])

    def rate_targets(self) -> Iterator[Target]:
        pinned = estimate(rate(self.large.calls / 1e6, f"{PINNED} {LARGER}"), self.rounds)
        yield Target(self.work, "`summary`, M calls/s on one core", pinned, least=20)
        check = estimate(times(f"summary {LARGER}", f"check {LARGER}"), self.rounds)
        yield Target(self.work, "`check`'s rate, ÷ `summary`'s", check, least=1 / 4)

    def growth_targets(self) -> Iterator[Target]:
        """Of the view that is worst at each. The bounds on growth leave a tenth for noise."""
        slower = {v: estimate(times(f"{v} {LARGER}", v), self.rounds) for v in self.views}
        view = max(slower, key=lambda view: slower[view].value)
        yield Target(self.work, f"time at ten times the size, ×: `{view}`", slower[view], 11)
        yield from memory_targets(self.work, LARGER, self.small, self.large)


def memory_targets(work: str, how_much: str, small: Recording, large: Recording) -> list[Target]:
    growth = {view: peak / small.peaks[view] for view, peak in large.peaks.items()}
    grown = max(growth, key=lambda view: growth[view])
    largest = max(large.peaks, key=lambda view: large.peaks[view])
    return [
        Target(work, f"peak at {how_much} the size, ×: `{grown}`", growth[grown], 1.1),
        Target(work, f"peak, MiB: `{largest}`", large.peaks[largest], 100),
    ]


def prepare(
    options: Options, folder: Path, work: str, loop: str, count: int, views: list[str]
) -> Reading:
    small = record(options, folder / "small", loop, count)
    large = record(options, folder / "large", loop, 10 * count)
    plain = record(options, folder / "plain", loop, 10 * count, "--no-compress")
    sizes = [f"{plain.bytes_a_call():.1f}", f"{large.bytes_a_call():.1f}"]
    show(f"{work}: bytes a call", ["as written", "as kept"], [sizes])
    return Reading(work, views, small, large)


def lttng_counter(folder: Path, count: int) -> list[str] | None:
    """A command that counts the events of LTTng's trace of the cheap calls."""
    with lttng.daemon() as variables:
        if not variables or not shutil.which("babeltrace2"):
            return None
        with lttng.session(variables, keep=folder / "lttng"):
            run(with_variables(variables, [*programs.opencl_loop("query"), str(count)]), folder)
    return ["babeltrace2", "lttng", "--component=sink.utils.counter", "--params=step=+0"]


def cheap_calls(options: Options, work: str, folder: Path, rounds: int) -> list[Target]:
    count = 2_000_000
    reading = prepare(options, folder, work, "query", count, ["summary", PINNED, "check"])
    counter = lttng_counter(folder, count)
    for _ in range(rounds):
        peer = {BABELTRACE: run(counter, folder)} if counter else {}
        reading.rounds.append([peer | reading.time_views(options)])
    reading.show()
    figure = figure_of(times(BABELTRACE, "summary"), reading.rounds, BABELTRACE)
    faster = Target(work, f"`summary`'s rate, ÷ that of {BABELTRACE}", figure, least=25)
    return [faster, *reading.rate_targets(), *reading.growth_targets()]


def mixed_calls(options: Options, work: str, folder: Path, rounds: int) -> list[Target]:
    # Enough to fill the model's memory of released objects.
    reading = prepare(options, folder, work, "mixed", 350_000, VIEWS)
    reading.rounds = [[reading.time_views(options)] for _ in range(rounds)]
    reading.show()
    targets = list(reading.rate_targets())
    for view in WRITERS:
        megabytes = megabytes_of(options, view, reading.large)
        figure = estimate(rate(megabytes, f"{view} {LARGER}"), reading.rounds)
        targets.append(Target(work, f"`{view}`, MB/s", figure, least=300))
    return [*targets, *reading.growth_targets()]


def reading(options: Options) -> list[Target]:
    targets = []
    for work, measure in (("reading cheap calls", cheap_calls), ("reading mixed", mixed_calls)):
        if options.wants(work):
            with programs.scratch() as folder:
                targets += measure(options, work, folder, max(1, options.rounds // 2))
    return targets


def record_in_bursts(options: Options, folder: Path, count: int) -> tuple[Recording, float]:
    """Also gives the MiB that this added to the program. A loop of nothing but calls would write
    faster than its segments are compressed, and need a disk that holds them all."""
    command, steps = weighed(programs.opencl_loop("query")), min(count, 2_000_000)
    setups = [Setup("untraced", command, 1, 1), Setup("record", options.record(command), 1, steps)]
    play(setups, folder, count // steps)
    untraced, traced = (setup.players[0] for setup in setups)
    calls = options.verify(traced.folder / RECORDING, "clGetDeviceInfo", count // steps * steps)
    added = peak_mib(traced.folder) - peak_mib(untraced.folder)
    return Recording(traced.folder / RECORDING, calls), added


def read_once(options: Options, count: int) -> tuple[Recording, float]:
    with programs.scratch() as folder:
        recording, added = record_in_bursts(options, folder, count)
        rows = [["record", "", f"{added:+.1f} MiB"]]
        # A database is no stream, and would fill the disk.
        for view in (view for view in VIEWS if view not in (PINNED, SQLITE)):
            nanoseconds = time_view(options, view, recording)
            rows.append([view, duration(nanoseconds), f"{recording.peaks[view]:.1f} MiB"])
        title = f"{recording.calls:,} calls, in {recording.bytes_a_call():.1f} bytes each"
    show(title, ["command", "time", "peak"], rows)
    return recording, added


def long_run(options: Options) -> list[Target]:
    work = f"{options.calls:,} calls or more"
    small, added_to_small = read_once(options, options.calls // 100)
    large, added = read_once(options, options.calls)
    return [
        Target(work, "`record` adds, MiB", added, 8),
        Target(work, "more than at a hundredth of the size, MiB", added - added_to_small, 1),
        *memory_targets(work, "a hundred times", small, large),
    ]
