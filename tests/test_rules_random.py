"""Random programs of queues, events and copies, whose races a search of the whole graph finds."""

import random
from dataclasses import dataclass, field

import pytest
from checking import check_json, faults
from support import PROGRAMS, compile_program

SIZE = 1024
ALIGNMENT = 128
COMMANDS = 100
HOST = "host"


@dataclass(frozen=True)
class Range:
    space: object
    start: int
    end: int

    def overlaps(self, other):
        return self.space == other.space and self.start < other.end and other.start < self.end


@dataclass
class Command:
    queue: int
    word: str
    after: set
    reads: list = field(default_factory=list)
    writes: list = field(default_factory=list)

    def clashes(self, other):
        pairs = [(a, b) for a in self.writes for b in other.reads + other.writes]
        pairs += [(a, b) for a in self.reads for b in other.writes]
        return any(a.overlaps(b) for a, b in pairs)


class Program:
    """The text for random_commands.c, and the order that the specification gives its commands."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.commands, self.memory, self.in_order = [], [], [], []
        self.awaited = set()
        # Seeds differ in kind too: from almost no order to almost total, and few waits to many.
        self.event_share = self.random.choice([0.1, 0.5, 0.9])
        self.wait_share = self.random.choice([0, 0.03, 0.2])
        self.largest = self.random.choice([64, 256, SIZE])
        self.add_queues()
        self.add_memory()
        while len(self.commands) < COMMANDS:
            self.add_step()

    def emit(self, word, queue=0, blocking=False, source=(0, 0), target=(0, 0), size=0, events=()):
        numbers = (queue, int(blocking), *source, *target, size, len(events), *events)
        self.lines.append(" ".join([word, *map(str, numbers)]))

    def add_queues(self):
        for _ in range(self.random.randint(2, 5)):
            self.in_order.append(self.random.random() < 0.5)
            self.emit("in-order" if self.in_order[-1] else "out-of-order")

    def add_memory(self):
        buffers = self.random.randint(2, 4)
        for number in range(buffers):
            self.memory.append(Range(number, 0, SIZE))
            self.emit("buffer", size=SIZE)
        for _ in range(self.random.randint(0, 4)):
            parent = self.random.randrange(buffers)
            start, end = sorted(self.random.sample(range(0, SIZE + 1, ALIGNMENT), 2))
            self.memory.append(Range(parent, start, end))
            self.emit("sub-buffer", source=(parent, start), size=end - start)

    def recent_events(self):
        recent = range(len(self.commands))[-self.random.choice([2, 8, COMMANDS]) :]
        return self.random.sample(recent, min(len(recent), self.random.randint(1, 3)))

    def on_queue(self, queue):
        return {number for number, command in enumerate(self.commands) if command.queue == queue}

    def add_step(self):
        queue = self.random.randrange(len(self.in_order))
        if not self.commands or self.random.random() >= self.wait_share:
            self.add_command(queue)
        elif self.random.random() < 0.5:
            self.awaited |= self.on_queue(queue)
            self.emit("finish", queue)
        else:
            events = self.recent_events()
            self.awaited |= set(events)
            self.emit("wait", events=events)

    def predecessors(self, queue, word, events):
        earlier = self.on_queue(queue)
        if not self.in_order[queue] and (events or word not in ("marker", "barrier")):
            earlier = {number for number in earlier if self.commands[number].word == "barrier"}
        return earlier | set(events) | self.awaited

    def pick(self, size, on_host):
        """An operand of a copy, as the interpreter names it and as bytes of its storage."""
        if on_host:
            number, whole = 0, Range(HOST, 0, 8 * SIZE)
        else:
            fitting = [(n, m) for n, m in enumerate(self.memory) if m.end - m.start >= size]
            number, whole = self.random.choice(fitting)
        # On a grid, ranges often just touch; one byte off it, they overlap by one byte.
        room = whole.end - whole.start - size
        offset = min(room, self.random.randrange(0, room + 1, 32) + (self.random.random() < 0.1))
        return (number, offset), Range(
            whole.space, whole.start + offset, whole.start + offset + size
        )

    def add_command(self, queue):
        word = self.random.choice(["write", "read", "copy", "fill"] * 2 + ["marker", "barrier"])
        size = self.random.randrange(32, self.largest + 1, 32)
        source, read = self.pick(size, on_host=word == "write")
        target, written = self.pick(size, on_host=word == "read")
        if word == "copy" and read.overlaps(written):
            return
        events = self.recent_events() if self.random.random() < self.event_share else []
        blocking = word in ("read", "write") and self.random.random() < self.wait_share
        command = Command(queue, word, self.predecessors(queue, word, events))
        if word not in ("marker", "barrier"):
            command.reads, command.writes = [] if word == "fill" else [read], [written]
        if blocking:
            self.awaited.add(len(self.commands))
        self.commands.append(command)
        self.emit(word, queue, blocking, source, target, size, events)

    def reachable(self, number):
        seen, waiting = set(), [number]
        while waiting:
            new = self.commands[waiting.pop()].after - seen
            seen |= new
            waiting += new
        return seen

    def races(self):
        """For each command that races with earlier ones, the set of those."""
        races = {}
        for later, command in enumerate(self.commands):
            unordered = set(range(later)) - self.reachable(later)
            if rivals := {n for n in unordered if command.clashes(self.commands[n])}:
                races[later] = rivals
        return races


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    table = ", ".join(f"site_{number}" for number in range(COMMANDS))
    lines = ['#include "random_commands.h"', *(f"SITE({number})" for number in range(COMMANDS))]
    source = tmp_path_factory.mktemp("random") / "sites.c"
    source.write_text("\n".join([*lines, f"site *const sites[] = {{{table}}};\n"]))
    return compile_program("random_commands.c", "-g", f"-I{PROGRAMS}", source)


def sites(locations):
    functions = (location["function"] for location in locations)
    return {int(name.removeprefix("site_")) for name in functions if name.startswith("site_")}


@pytest.mark.parametrize("seed", range(60))
def test_races_equal_those_of_a_search(interpreter, seed):
    program = Program(seed)
    expected = program.races()
    script = "\n".join(program.lines)
    report, _ = check_json("--", interpreter, input=script, status=1 if expected else 0)
    found = {}
    for finding in faults(report):
        assert (finding["rule"], finding["count"]) == ("race", 1), finding["message"]
        (later,) = sites([finding["location"]])
        assert later not in found
        (found[later],) = sites(item["location"] for item in finding["related"])
    assert found.keys() == expected.keys()
    assert {later: rival for later, rival in found.items() if rival not in expected[later]} == {}


def test_the_programs_have_both_ordered_and_unordered_clashes():
    """A generator that made nearly every clash a race, or none, would test little."""
    programs = [Program(seed) for seed in range(10)]
    racing = sum(len(program.races()) for program in programs)
    assert 0.1 < racing / (len(programs) * COMMANDS) < 0.7
