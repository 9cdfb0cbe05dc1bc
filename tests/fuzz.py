"""Damages recordings at random, and reads them with every view under the sanitizers.

Usage: fuzz.py ROUNDS [FIRST_SEED]. It prints each fault, and keeps its recording as fault-SEED.
"""

import gzip
import json
import random
import re
import resource
import shutil
import struct
import sys
import tarfile
import tempfile
from pathlib import Path

from checking import mixed
from support import (
    BUILD,
    PROGRAMS,
    ROOT,
    compile_program,
    environment,
    pocl_environment,
    run,
    xputrace,
)

SANITIZED = BUILD / "xputrace-sanitized"
PACKER = BUILD / "tests" / "unit" / "segment_packer"
LIMITS = "detect_leaks=0:max_allocation_size_mb=256:hard_rss_limit_mb=1024:exitcode=99"
SANITIZERS = {"ASAN_OPTIONS": LIMITS, "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}
CPU_SECONDS, OUTPUT_BYTES = 60, 256 << 20
EXPORTS = ("perfetto", "chrome", "jsonl", "sqlite", "folded", "dot", "programs")
VIEWS = (
    ("log",),
    ("log", "--verbose"),
    ("log", "--object", "buffer#1", "--from", "1ms"),
    ("summary", "--class", "memory,launch", "--slower-than", "1us"),
    *(("summary", "--format", name) for name in ("text", "json", "csv")),
    *(("check", "--format", name) for name in ("text", "json", "sarif")),
    *(("export", "--format", name) for name in EXPORTS),
    ("report",),
    ("diff", "whole"),
    ("diff", "--format", "json", "whole"),
)
EDGES = [0, 1, 2, 3, 63, 64, 65, 255, 4096]
EDGES += [2**bits + step for bits in (16, 20, 31, 32, 40, 62, 63, 64) for step in (-8, -1, 0)]
CHUNK = struct.Struct("<4sI120x")
KIND_SHIFT = 18
GZIP_MAGIC = b"\x1f\x8b"


def fresh_recordings(folder):
    """What this release writes, plain and packed: children, Python's frames, stored lines and a
    rank's cache, which serves only the build that wrote it."""
    processes, timeline = map(compile_program, ("opencl_processes.c", "opencl_timeline.c"))
    commands = {
        "forks": ("--no-compress", "--", processes, "forks", 300),
        "packed": ("--", processes, "forks", 3000),
        "python": ("--no-compress", "--", sys.executable, PROGRAMS / "python_workers.py", "fork"),
        "errors": ("--no-compress", *mixed("errors", "faulty")),
        "rank": ("--job", "fuzz", *mixed("errors", "faulty")),
        "threads": ("--", timeline, "threads"),
        **{
            name: ("--no-compress", "--", timeline, name)
            for name in ("diamond", "builds", "odd_text")
        },
    }
    for name, command in commands.items():
        rank = {"OMPI_COMM_WORLD_RANK": 1} if name == "rank" else {}
        env = pocl_environment(**SANITIZERS, **rank)
        run(SANITIZED, "record", "-o", folder / name, "--stacks=commands", *command, env=env)
    return [folder / name for name in commands]


def kept_recordings(folder, name):
    with tarfile.open(ROOT / "tests" / "recordings" / f"{name}.tar.xz") as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder / name)
    return sorted(path.parent for path in (folder / name).rglob("format"))


def records_of(segment):
    """The start and end of each record."""
    chunk = 0
    while segment[chunk : chunk + 4] == b"XPUC":
        at, chunk = chunk + CHUNK.size, chunk + CHUNK.unpack_from(segment, chunk)[1]
        while size := int.from_bytes(segment[at:chunk][:4], "little") % (1 << KIND_SHIFT) * 4:
            yield at, at + size
            at += size


def entries_of(table):
    at = 0
    while at + 8 <= len(table):
        end = at + 8 + int.from_bytes(table[at + 4 : at + 8], "little")
        yield at, end
        at = end


def change_number(data, start, end, chance):
    """To an edge, a neighbour, or a word from elsewhere, which is often a handle that is known."""
    width = chance.choice([4, 8])
    at = start + chance.randrange(max(end - start - width, 0) // 4 + 1) * 4
    other = chance.randrange(max(at - 2048, 0), min(at + 2048, len(data))) & ~3
    old, elsewhere = (int.from_bytes(data[each : each + width], "little") for each in (at, other))
    new = chance.choice(
        [chance.choice(EDGES), old + chance.choice([-1, 1, 64]), elsewhere, elsewhere]
    )
    data[at : at + width] = (new % 256**width).to_bytes(width, "little")


def change_values(data, parts, chance):
    """Leaves the framing whole, so that the damage reaches the model and the views."""
    for _ in range(chance.choice([1, 8, 64, 256])):
        start, end = chance.choice(parts)
        other, other_end = chance.choice(parts)
        if other_end - other == end - start and chance.random() < 0.5:
            data[start:end] = data[other:other_end]
        elif end - start >= 16:
            change_number(data, start + chance.choice([4, 8, 8, 8]), min(end, start + 256), chance)


def change_words(data, chance):
    lines = data.split(b"\n")
    for _ in range(chance.choice([1, 4, 16])):
        at = chance.randrange(len(lines))
        words = lines[at].split(b" ")
        like = [
            line for line in chance.sample(lines, min(len(lines), 50)) if line[:7] == lines[at][:7]
        ]
        others = chance.choice(like or lines).split(b" ")
        place = chance.randrange(len(words))
        words[place] = chance.choice([others[place % len(others)], b"%d" % chance.choice(EDGES)])
        lines[at] = chance.choice([b" ".join(words), b" ".join(words), b"", b" ".join(others)])
    data[:] = b"\n".join(lines)


def change_anything(data, chance):
    used = len(data.rstrip(b"\0")) or len(data)
    for _ in range(chance.choice([1, 4, 32])):
        end = chance.choice([used, min(used, CHUNK.size)])
        if chance.random() < 0.6:
            change_number(data, 0, end, chance)
        else:
            data[chance.randrange(end)] ^= 1 << chance.randrange(8)


def change_text(data, chance):
    for _ in range(chance.choice([1, 4, 16])):
        words = list(re.finditer(rb"[\w./]+|.", bytes(data), re.S))
        if words:
            start, end = chance.choice(words).span()
            data[start:end] = chance.choice(
                [chance.choice(words)[0], b"%d" % chance.choice(EDGES), b"-1", b""]
            )


def pack(segment):
    """A segment whose framing is damaged stays plain."""
    packed = segment.with_suffix(".packed")
    with segment.open("rb") as source, packed.open("wb") as sink:
        process = run(PACKER, stdin=source, stdout=sink, env=environment(**SANITIZERS), status=None)
    assert process.returncode in (0, 1), process.stderr
    (packed if process.returncode else segment).unlink()


def damage(path, chance):
    """Returns whether it only took something away, which a reader must notice."""
    data = bytearray(path.read_bytes())
    finder = records_of if path.suffix == ".segment" else entries_of
    has_parts = path.suffix == ".segment" or path.name == "table"
    parts, luck = list(finder(memoryview(bytes(data)))) if has_parts else [], chance.random()
    if luck < 0.04 or not data:
        path.unlink()
        return True
    if luck < 0.15:
        del data[chance.randrange(len(data.rstrip(b"\0")) or 1) :]
    elif data[:2] == GZIP_MAGIC and luck < 0.9:
        data = bytearray(gzip.decompress(data))
        change_text(data, chance)
        data = gzip.compress(data)
    elif parts and luck < 0.8:
        change_values(data, parts, chance)
    elif path.suffix == ".schema" or (b"\0" not in data and luck < 0.8):
        change_words(data, chance)
    else:
        change_anything(data, chance)
    path.write_bytes(data)
    return luck < 0.15


def limit_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_BYTES, OUTPUT_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def fault_of_view(view, recording):
    """None if it ends by itself, with a status of the contract and output that parses."""
    env = environment(**SANITIZERS)
    output = Path("output" if "programs" not in view else "programs")
    shutil.rmtree(output, ignore_errors=True)
    output.unlink(missing_ok=True)
    command = (SANITIZED, *view, "-o", output, recording)
    process = run(*command, env=env, status=None, preexec_fn=limit_resources)
    if process.returncode not in (0, 1, 125) or "out of memory" in process.stderr:
        told = re.findall(r"^(?:.*runtime error|.*ERROR|    #[0-5] ).*", process.stderr, re.M)
        return "\n".join([f"status {process.returncode}", *told[:7]])
    if process.returncode == 125 and not (process.stderr or output.exists()):
        return "it fails without a word"
    try:
        if process.returncode != 125 and {"json", "sarif", "chrome", "jsonl"} & set(view):
            text = output.read_text()
            for document in text.split("\n")[:-1] if "jsonl" in view else [text]:
                json.loads(document)
    except ValueError as error:
        return f"its output does not parse: {error}"
    return None


def hides_loss(recording):
    whole, cut = (
        xputrace("summary", "--format", "csv", r, status=None) for r in ("whole", recording)
    )

    def counts(process):
        return sorted(
            line.split(",")[:4] for line in process.stdout.splitlines() if line.startswith("call")
        )

    return counts(whole) != counts(cut) and not re.search("warning|error", cut.stderr)


def play(seed, families, view_count):
    """Yields a text for each fault."""
    chance = random.Random(seed)
    Path("whole").unlink(missing_ok=True)
    Path("whole").symlink_to(chance.choice(chance.choice(families)))
    copy = Path(shutil.copytree("whole", f"fault-{seed}"))
    files = sorted(path for path in copy.rglob("*") if path.is_file())
    weights = [{".segment": 6, ".packed": 6, ".lines": 3}.get(path.suffix, 1) for path in files]
    target = chance.choices(files, weights)[0]
    where = f"seed {seed}, {target.name} of {Path('whole').resolve().name}"
    # Format 1 does not say how many threads a process had.
    is_of_today = (copy / "format").read_text().split()[-1] != "1"
    if damage(target, chance) and is_of_today and hides_loss(copy):
        yield f"{where}: calls are missing, and no view says so"
    if target.suffix == ".segment" and target.exists() and chance.random() < 0.5:
        pack(target)
    for view in chance.sample(VIEWS, view_count):
        if fault := fault_of_view(view, copy):
            yield f"{where}, {' '.join(view)}: {fault}"


def faults(seeds, view_count=4):
    with tempfile.TemporaryDirectory(prefix="fuzz.") as name:
        folder = Path(name)
        families = [kept_recordings(folder, each) for each in ("released-1", "cuda")]
        families += [fresh_recordings(folder)] * 2
        for seed in seeds:
            found = list(play(seed, families, view_count))
            if not found:
                shutil.rmtree(f"fault-{seed}")
            yield from found


def main(rounds, first_seed=0):
    count = 0
    for count, fault in enumerate(faults(range(first_seed, first_seed + rounds)), 1):  # noqa: B007
        print(fault, flush=True)
    print(f"{count} faults in {rounds} recordings")
    return count > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
