"""A recording stands alone: it has its source lines, is private, and holds no secret."""

import gzip
import json
import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from checking import check_json, faults, place
from support import (
    PROGRAMS,
    XPUTRACE,
    line_of,
    pocl_environment,
    record,
    run,
    started,
    wait_until,
    xputrace,
)

SOURCE = "faults_inlined.c"
LEAK = (SOURCE, line_of(SOURCE, "inlined"), "make_buffer")
NOWHERE = (None, None, None)
VIEWS = [
    ["check"],
    ["check", "--format", "json"],
    ["check", "--skip-frames", "make_buffer"],
    ["export", "--format", "folded"],
    ["export", "--format", "chrome"],
]
BUILD_IDS = pytest.mark.parametrize("build_id", ["sha1", "none"])


def build(build_id="sha1", blank_lines=0):
    Path(SOURCE).write_text("\n" * blank_lines + (PROGRAMS / SOURCE).read_text())
    flags = ["-g", "-O2", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{PROGRAMS}"]
    run("gcc", *flags, f"-Wl,--build-id={build_id}", SOURCE, "-o", "app", "-lOpenCL")


def views(recording):
    return [xputrace(*view, recording, status=None).stdout for view in VIEWS]


def leaks(recording, *options):
    return faults(check_json(*options, recording, status=1)[0])


def forget_lines(recording):
    (lines,) = Path(recording).glob("*.lines")
    lines.unlink()


@BUILD_IDS
def test_views_are_the_same_after_a_rebuild_and_without_the_files(build_id):
    build(build_id)
    record("trace", "./app")
    shutil.copytree("trace", "from_disk")
    forget_lines("from_disk")
    expected = views("from_disk")
    assert f"{SOURCE}:{LEAK[1]}" in expected[0]
    assert "// line: inlined" in expected[0]
    assert views("trace") == expected
    build(build_id, blank_lines=3)
    assert views("trace") == expected
    os.remove("app")
    os.remove(SOURCE)
    assert views("trace") == expected


@BUILD_IDS
def test_without_stored_lines_a_rebuilt_program_shows_addresses(build_id):
    build(build_id)
    record("trace", "./app")
    forget_lines("trace")
    assert place(leaks("trace")[0]["location"]) == LEAK
    build(build_id, blank_lines=3)
    location = leaks("trace")[0]["location"]
    assert (place(location), location["module"]) == (NOWHERE, "app")


def test_without_stored_lines_an_edited_source_is_not_quoted():
    build()
    record("trace", "./app")
    forget_lines("trace")
    Path(SOURCE).write_text("edited\n" * 100)
    text = xputrace("check", "trace", status=1).stdout
    assert f"{SOURCE}:{LEAK[1]}" in text
    assert "edited" not in text


@BUILD_IDS
def test_two_builds_of_one_path_keep_their_own_lines(build_id):
    for blank_lines in (0, 3):
        build(build_id, blank_lines)
        record("trace", "./app", options=["--job", "one"])
    os.remove("app")
    assert sorted(leak["location"]["line"] for leak in leaks("trace")) == [LEAK[1], LEAK[1] + 3]


def test_a_debug_file_that_comes_later_gives_lines():
    build()
    run("objcopy", "--only-keep-debug", "app", "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    os.rename("app.debug", "elsewhere")
    record("trace", "./app")
    assert place(leaks("trace")[0]["location"]) == NOWHERE
    os.rename("elsewhere", "app.debug")
    assert place(leaks("trace")[0]["location"]) == LEAK


def test_lines_are_stored_before_a_long_run_is_killed():
    build()
    command = (XPUTRACE, "record", "-o", "trace", "--", "sh", "-c", "./app; exec cat")
    with started(*command, env=pocl_environment(), stdin=subprocess.PIPE) as launcher:
        wait_until(
            lambda: any(
                b"make_buffer" in gzip.decompress(lines.read_bytes())
                for lines in Path("trace").glob("*.lines")
            )
        )
        os.killpg(launcher.pid, signal.SIGKILL)
    os.remove("app")
    assert place(leaks("trace")[0]["location"]) == LEAK


def test_python_lines_outlive_the_script():
    Path("script.py").write_text(
        "import pyopencl as cl\n"
        "context = cl.create_some_context(False)\n"
        "try: cl.Buffer(context, cl.mem_flags.READ_ONLY, 1 << 60)\n"
        "except cl.Error: pass\n"
    )
    record("trace", "/usr/bin/python3", "script.py")
    before = xputrace("check", "trace").stdout
    assert "try: cl.Buffer(" in before
    os.remove("script.py")
    assert xputrace("check", "trace").stdout == before


def test_damaged_lines_are_not_believed():
    build()
    record("trace", "./app")
    os.remove("app")
    (lines,) = Path("trace").glob("*.lines")
    whole = lines.read_bytes()
    plain = gzip.compress(gzip.decompress(whole), 0)
    for damaged in (b"", whole[:-4], whole[: len(whole) // 2], plain.replace(b"make_", b"fake_")):
        lines.write_bytes(damaged)
        assert place(leaks("trace")[0]["location"]) == NOWHERE


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_a_recording(exists):
    build()
    if exists:
        os.mkdir("trace")
        os.chmod("trace", 0o777)
    record("trace", "./app", options=["--job", "one"], umask=0)
    paths = [Path("trace"), *Path("trace").rglob("*")]
    assert any(path.suffix == ".lines" for path in paths)
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600, 0o700}


def test_a_recording_holds_no_environment_and_no_buffer_contents():
    Path("script.py").write_text(
        "import os, numpy, pyopencl as cl\n"
        "secret = numpy.frombuffer(bytearray(os.environb[b'CANARY_NAME'] * 8), numpy.uint8)\n"
        "context = cl.create_some_context(False)\n"
        "queue = cl.CommandQueue(context)\n"
        "buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=secret)\n"
        "cl.enqueue_copy(queue, buffer, secret)\n"
        "cl.enqueue_copy(queue, secret, buffer)\n"
        "cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, secret.shape, secret.dtype)\n"
    )
    env = pocl_environment(CANARY_NAME="yellowbird", UNUSED_CANARY="yellowbird")
    for name, options in (("packed", []), ("plain", ["--no-compress"])):
        record(name, "/usr/bin/python3", "script.py", options=[*options, "--stacks=all"], env=env)
        for path in filter(Path.is_file, Path(name).rglob("*")):
            held = path.read_bytes()
            held = gzip.decompress(held) if path.suffix == ".lines" else held
            assert b"yellowbird" not in held, path
            assert b"UNUSED_CANARY" not in held, path
        exported = xputrace("export", "--format", "jsonl", name).stdout
        assert "clEnqueueWriteBuffer" in [json.loads(r).get("name") for r in exported.splitlines()]
        assert "yellowbird" not in exported
        assert b"yellowbird".hex() not in exported
