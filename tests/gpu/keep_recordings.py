"""Makes tests/recordings/cuda.tar.xz, which test_cuda_recordings.py judges where there is no GPU.

As root on a machine with a GPU, with the Python that has PyTorch and a TREE from scripts/pack-tree:

    PYTHONPATH=tests python3 tests/gpu/keep_recordings.py TREE tests/recordings/cuda.tar.xz

The archive has the recordings, the sources as they were, and the symbols and lines of `faults`
without its code. All is done in PLACE under another host name, so nothing in it names the machine.
"""

import ctypes
import io
import os
import shutil
import socket
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda_scenarios import ALL, forms
from gpu_support import HAS_GPU, NO_GPU, SOURCES
from support import ROOT, environment, run

PLACE = Path("/opt/xputrace-tests")
HOST = "host"
CLONE_NEWUTS, ADDR_NO_RANDOMIZE = 0x04000000, 0x0040000


def hide_the_machine():
    """For this process and its children alone."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(CLONE_NEWUTS) != 0:
        sys.exit(f"cannot take another host name: {os.strerror(ctypes.get_errno())}")
    socket.sethostname(HOST)
    # Addresses that are the same in every run make the archive much smaller.
    libc.personality(ADDR_NO_RANDOMIZE)


def run_there(*command):
    folder = PLACE / "scratch"
    run(*command, cwd=PLACE, env=environment(HOME=folder, TMPDIR=folder, OMP_NUM_THREADS=1))


def build(tree):
    shutil.copytree(tree, PLACE / "tree", symlinks=True)
    shutil.copytree(SOURCES, PLACE / "sources", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("programs", "recordings", "scratch"):
        (PLACE / folder).mkdir()
    output = PLACE / "programs"
    targets = output / "faults", output / "workloads"
    run_there("make", f"--jobs={os.cpu_count()}", "-C", "sources", f"OUTPUT={output}", *targets)


def commands():
    """The options and the command of each recording, by its name."""
    for form in ("faulty", "correct"):
        race = PLACE / "sources" / "torch_race.py"
        yield f"torch-race-{form}", ("--no-device-times", "--", sys.executable, race, form)
    yield "static-runtime", ("--", PLACE / "programs" / "workloads")
    for scenario in ALL:
        for form in forms(scenario):
            yield f"{scenario}-{form}", ("--", PLACE / "programs" / "faults", scenario.name, form)


def record(name, command):
    xputrace = PLACE / "tree" / "bin" / "xputrace"
    run_there(xputrace, "record", "-o", f"recordings/{name}", "--stacks=commands", *command)


def files():
    """What is kept, with like files together."""
    run_there("objcopy", "--only-keep-debug", "programs/faults")
    sources = [*PLACE.glob("sources/faults*"), PLACE / "sources" / "torch_race.py"]
    recorded = [path for path in PLACE.glob("recordings/**/*") if path.is_file()]
    recorded.sort(key=lambda path: (path.suffix or path.name, path))
    return [*sorted(sources), PLACE / "programs" / "faults", *recorded]


def traces_of_the_machine(paths, folders):
    for path in paths:
        if path.suffix == ".launch" and not path.name.startswith(f"{HOST}."):
            yield f"{path} names the host"
        content = path.read_bytes()
        yield from (
            f"{path} names {each}" for each in folders if os.fsencode(f"{each}/") in content
        )


def pack(paths, archive):
    """Without owners or dates. A file that an earlier one equals becomes a link to it."""
    first = {}
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        for path in paths:
            content, entry = path.read_bytes(), tarfile.TarInfo(str(path.relative_to(PLACE)))
            if first.setdefault(content, entry.name) == entry.name:
                entry.size = len(content)
            else:
                entry.type, entry.linkname = tarfile.LNKTYPE, first[content]
            tar.addfile(entry, io.BytesIO(content))


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not HAS_GPU:
        sys.exit(NO_GPU)
    tree, archive = (Path(argument).resolve() for argument in sys.argv[1:])
    private = {ROOT, tree, Path.home(), Path(tempfile.gettempdir())}
    hide_the_machine()
    PLACE.mkdir(parents=True)
    try:
        build(tree)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(record, *zip(*commands(), strict=True)))
        kept = files()
        traces = list(traces_of_the_machine(kept, private))
        if traces:
            archive = archive.with_name(f"{archive.name}.rejected")
        pack(kept, archive)
    finally:
        shutil.rmtree(PLACE)
    print(f"{archive}: {archive.stat().st_size} bytes")
    sys.exit("\n".join(traces) or None)


if __name__ == "__main__":
    main()
