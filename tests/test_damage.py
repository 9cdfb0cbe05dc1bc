"""A damaged recording gives what is whole, says what is not, and never crashes a view."""

import json
import os
import random
import shutil

import pytest
from support import (
    compile_program,
    compile_sycl,
    record,
    sycl_environment,
    xputrace,
)

VIEWS = (["log", "--verbose"], ["summary"], ["check"], ["export", "--format", "jsonl"])
# More for a long run by hand, best with a build that has sanitizers.
ROUNDS = int(os.environ.get("XPUTRACE_DAMAGE_ROUNDS", "25"))


@pytest.fixture(scope="module", params=["opencl", "sycl"])
def whole(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "recording"
    options = ["--stacks=commands", "--no-compress"]
    if request.param == "opencl":
        record(folder, compile_program("opencl_known_work.c"), options=options)
    else:
        program = compile_sycl("sycl_workloads.cpp", "-fsycl-device-code-split=per_kernel")
        record(folder, program, "buffers", options=options, env=sycl_environment())
    return folder


def damage(path, chance):
    data = bytearray(path.read_bytes())
    used = len(data.rstrip(b"\0"))
    if chance.random() < 0.15:
        del data[chance.randrange(used) :]
    for _ in range(chance.choice([1, 4, 32]) if len(data) >= used else 0):
        at = chance.randrange(used)
        other = chance.randrange(used) & ~7
        if chance.random() < 0.5:
            data[at] = chance.choice([0, 0xFF, data[at] ^ 1 << chance.randrange(8)])
        else:  # a word from elsewhere is often a handle or a head that makes sense
            at &= ~3
            data[at : at + 8] = data[other : other + 8].ljust(8, b"\0")
    path.write_bytes(data)


def test_no_view_crashes_on_random_damage(whole, tmp_path):
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        copy = shutil.copytree(whole, tmp_path / str(seed))
        files = sorted(path for path in copy.rglob("*") if path.is_file())
        weights = [8 if path.suffix == ".segment" else 1 for path in files]
        damage(chance.choices(files, weights)[0], chance)
        for view in VIEWS:
            process = xputrace(*view, copy, status=None)
            assert process.returncode in (0, 1, 125), (seed, view, process.stderr[-3000:])
            assert "Sanitizer" not in process.stderr, (seed, view, process.stderr[-3000:])
            assert "runtime error" not in process.stderr, (seed, view, process.stderr[-3000:])
        for line in process.stdout.split("\n")[:-1]:
            assert json.loads(line)["type"] in ("call", "note", "folded"), seed
        shutil.rmtree(copy)


def test_a_cut_segment_gives_the_calls_before_the_cut(whole, tmp_path):
    every = xputrace("export", "--format", "jsonl", whole).stdout.splitlines()
    copy = shutil.copytree(whole, tmp_path / "cut")
    os.truncate(min(copy.glob("*.process/*.segment")), 1000)
    process = xputrace("export", "--format", "jsonl", copy)
    kept = process.stdout.splitlines()
    assert 2 < len(kept) < len(every)
    assert [json.loads(line)["name"] for line in kept] == [
        json.loads(line)["name"] for line in every[: len(kept)]
    ]
    assert "the recording is damaged" in process.stderr
    assert "not all calls were checked" in xputrace("check", copy, status=125).stderr
