"""Makes the archives of tests/recordings that test_released_files.py opens for good.

Once for each version N of the format, as root, with the build that releases it:

    /usr/bin/python3 tests/keep_released_files.py

released-N.tar.xz has a folder for each API, and released-N-runs.tar.xz one for each kind of run. A
folder has a recording, and what this build makes of it once the program is gone: its calls, its
summary, its findings as a baseline, their suppressions, and the keys of each output for scripts.
All is recorded in PLACE under another host name, so nothing in an archive names the machine.
"""

import ctypes
import json
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import cuda_driver
import level_zero
import output_keys
from support import (
    BUILD,
    CACHE,
    ROOT,
    TREE,
    compile_program,
    compile_sycl,
    pocl_environment,
    run,
    sycl_prefix,
)

sys.path.append(str(ROOT / "tests" / "gpu"))

from keep_recordings import PLACE, hide_the_machine, pack, traces_of_the_machine  # noqa: E402

CLONE_NEWNS = 0x20000
XPUTRACE = PLACE / "tree" / "bin" / "xputrace"
PROGRAMS, RUNTIMES = PLACE / "programs", PLACE / "runtimes"
DEBUG = ("-g", f"-ffile-prefix-map={ROOT}={PLACE}", f"-ffile-prefix-map={CACHE}={RUNTIMES}")
CALLS_KEPT = 1000
SPLITS = ("shape", "size", "device", "context", "queue", "range")
# Between them, these show each key that only an option brings.
VIEWS = (
    "export --format=jsonl",
    "export --format=sqlite",
    "summary --format=json",
    "summary --format=csv",
    *(f"summary --format=json --by={by}" for by in SPLITS),
    "summary --format=json --function=*",
    "check --format=json",
    "check --format=json --function=*",
    "check --format=sarif",
    "diff --format=json --verbose --function=* --fail-if=parting ../job/recording",
)


def archives_for(recording):
    """The recipes of each archive, by its path."""
    version = (Path(recording) / "format").read_text().split()[-1]
    name = ROOT / "tests" / "recordings" / f"released-{version}"
    return {Path(f"{name}.tar.xz"): APIS, Path(f"{name}-runs.tar.xz"): RUNS}


@contextmanager
def in_place():
    """PLACE is a file system that only this process and its children see."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        sys.exit(f"cannot have mounts of its own: {os.strerror(ctypes.get_errno())}")
    run("mount", "--make-rprivate", "/")
    PLACE.mkdir(parents=True)
    run("mount", "--types", "tmpfs", "tmpfs", PLACE)
    try:
        os.chdir(PLACE)
        yield
    finally:
        run("umount", "--lazy", PLACE)
        PLACE.rmdir()


def placed(program, *command):
    """A copy in PROGRAMS, after `command` has had it."""
    copy = shutil.copy(program, PROGRAMS)
    if command:
        run(*command, copy)
    return copy


def record(folder, *command, options=(), status=0, **variables):
    env = pocl_environment(HOME=PROGRAMS, TMPDIR=PROGRAMS, PWD=PLACE, **variables)
    options = ("-o", f"{folder}/recording", "--stacks=commands", *options)
    run(XPUTRACE, "record", *options, "--", *command, env=env, status=status)


def opencl(folder):
    record(folder, placed(compile_program(ROOT / "examples" / "demo.c", *DEBUG)))


def nvtx(folder, *options):
    headers = CACHE / "cuda/targets/x86_64-linux/include"
    program = compile_program("released_ranges.c", *DEBUG, "-isystem", headers)
    record(folder, placed(program), options=options)


def sycl(folder):
    """With Unified Runtime and OpenCL beneath it."""
    libraries = RUNTIMES / sycl_prefix().name / "lib"
    vendor = PROGRAMS / "intel.icd"
    (listed,) = (sycl_prefix() / "etc/OpenCL/vendors").glob("intel*.icd")
    vendor.write_text(listed.read_text().replace(str(CACHE), str(RUNTIMES)))
    program = compile_sycl("faults_sycl_leak.cpp", *DEBUG)
    copy = placed(program, CACHE / "portable/bin/patchelf", "--remove-rpath")
    record(folder, copy, "use-after-free", LD_LIBRARY_PATH=libraries, OCL_ICD_VENDORS=PROGRAMS)


def cuda(folder):
    for library in (cuda_driver.driver(), cuda_driver.cupti()):
        placed(library, "strip", "--strip-debug")
    program = placed(cuda_driver.cuda_program("released_cuda.c", *DEBUG))
    record(folder, program, "work_and_leak", "clean", LD_LIBRARY_PATH=PROGRAMS)


def level_zero_api(folder):
    driver = placed(level_zero.driver(), "strip", "--strip-debug")
    program = compile_program(
        "released_level_zero.c", *DEBUG, "-rdynamic", libraries=["-lze_loader"]
    )
    variables = {"ZE_ENABLE_ALT_DRIVERS": driver, "LD_LIBRARY_PATH": RUNTIMES / "level-zero/lib"}
    record(folder, placed(program), "work_and_leak", "clean", **variables)


def job(folder):
    program = placed(compile_program("opencl_rank.c", *DEBUG))
    step = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 3}
    for rank in range(3):
        record(folder, program, "work", SLURM_PROCID=rank, **step)


def ranges_as_window(folder):
    nvtx(folder, "--capture-range=step")


def dropped_start(folder):
    """Its segments are plain, which lets so few calls reach the size."""
    program = placed(compile_program("opencl_processes.c", *DEBUG))
    record(folder, program, "marks", 165_000, options=["--max-size=8M", "--no-compress"])


def crash(folder):
    """Inside a call."""
    program = placed(compile_program("opencl_processes.c", *DEBUG))
    record(folder, program, "crash", 3, status=None)


def polls(folder):
    program = placed(compile_program("opencl_polls.c", *DEBUG, "-rdynamic"))
    record(folder, program, "spin", "clean", POLLS=1000)


def python(folder):
    script = placed(ROOT / "tests" / "programs" / "released_leak.py")
    record(folder, "/usr/bin/python3", script)


APIS = {"opencl": opencl, "sycl": sycl, "cuda": cuda, "level-zero": level_zero_api, "nvtx": nvtx}
RUNS = {
    "job": job,
    "ranges": nvtx,
    "window": ranges_as_window,
    "dropped-start": dropped_start,
    "crash": crash,
    "polls": polls,
    "python": python,
}


def record_all(recipes):
    for folder in (PROGRAMS, *map(Path, recipes)):
        folder.mkdir()
    run("mount", "--bind", "--read-only", "--mkdir", CACHE, RUNTIMES)
    for folder, recipe in recipes.items():
        recipe(folder)
    run("umount", RUNTIMES)
    shutil.rmtree(PROGRAMS)


def write_views(folder):
    def view(*arguments):
        return run(XPUTRACE, *arguments, "recording", cwd=folder, status=None).stdout

    calls = view("export", "--format=jsonl").splitlines(keepends=True)
    Path(folder, "calls.jsonl").write_text("".join(calls[:CALLS_KEPT]))
    Path(folder, "summary.json").write_text(view("summary", "--format=json"))
    Path(folder, "baseline.json").write_text(view("check", "--format=json"))
    Path(folder, "suppressions.txt").write_text(view("check", "--gen-suppressions"))
    if folder in RUNS:
        keys = {each: sorted(output_keys.of_view(XPUTRACE, each, folder)) for each in VIEWS}
        Path(folder, "keys.json").write_text(json.dumps(keys, indent=1))


def keep(recipes, archive):
    record_all(recipes)
    for folder in recipes:
        write_views(folder)
    kept = [path for folder in recipes for path in (PLACE / folder).rglob("*") if path.is_file()]
    if traces := list(traces_of_the_machine(kept, {ROOT, BUILD, CACHE, Path.home()})):
        sys.exit("\n".join(traces))
    pack(sorted(kept, key=lambda path: (path.suffix or path.name, path)), archive)
    print(f"{archive}: {archive.stat().st_size} bytes")


def main():
    if len(sys.argv) != 1:
        sys.exit(__doc__)
    hide_the_machine()
    with in_place():
        if TREE:
            shutil.copytree(TREE, PLACE / "tree", symlinks=True)
        else:
            run("cmake", "--install", BUILD, "--prefix", PLACE / "tree", "--strip")
        record(".", "true")
        for archive, recipes in archives_for("recording").items():
            if archive.exists():
                print(f"{archive} exists, and what a release wrote is never made again")
            else:
                keep(recipes, archive)


if __name__ == "__main__":
    main()
