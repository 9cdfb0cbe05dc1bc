"""Makes tests/recordings/released-N.tar.xz, which test_released_files.py opens for good.

Once for each version N of the format, as root, with the build that first writes it:

    /usr/bin/python3 tests/keep_released_files.py

Each API gets a folder with a recording of a faulty program, and what this build makes of it once
the program is gone: its calls, its summary, its findings as a baseline, and their suppressions. All
is recorded in PLACE under another host name, so nothing in the archive names the machine.
"""

import ctypes
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import cuda_driver
import level_zero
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


def archive_for(recording):
    version = (Path(recording) / "format").read_text().split()[-1]
    return ROOT / "tests" / "recordings" / f"released-{version}.tar.xz"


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


def opencl():
    return [placed(compile_program(ROOT / "examples" / "demo.c", *DEBUG))], {}


def nvtx():
    headers = CACHE / "cuda/targets/x86_64-linux/include"
    return [placed(compile_program("released_ranges.c", *DEBUG, "-isystem", headers))], {}


def sycl():
    """With Unified Runtime and OpenCL beneath it."""
    libraries = RUNTIMES / sycl_prefix().name / "lib"
    vendor = PROGRAMS / "intel.icd"
    (listed,) = (sycl_prefix() / "etc/OpenCL/vendors").glob("intel*.icd")
    vendor.write_text(listed.read_text().replace(str(CACHE), str(RUNTIMES)))
    program = compile_sycl("faults_sycl_leak.cpp", *DEBUG)
    copy = placed(program, CACHE / "portable/bin/patchelf", "--remove-rpath")
    return [copy, "use-after-free"], {"LD_LIBRARY_PATH": libraries, "OCL_ICD_VENDORS": PROGRAMS}


def cuda():
    for library in (cuda_driver.driver(), cuda_driver.cupti()):
        placed(library, "strip", "--strip-debug")
    program = placed(cuda_driver.cuda_program("released_cuda.c", *DEBUG))
    return [program, "work_and_leak", "clean"], {"LD_LIBRARY_PATH": PROGRAMS}


def level_zero_api():
    driver = placed(level_zero.driver(), "strip", "--strip-debug")
    program = compile_program(
        "released_level_zero.c", *DEBUG, "-rdynamic", libraries=["-lze_loader"]
    )
    variables = {"ZE_ENABLE_ALT_DRIVERS": driver, "LD_LIBRARY_PATH": RUNTIMES / "level-zero/lib"}
    return [placed(program), "work_and_leak", "clean"], variables


RECIPES = {"opencl": opencl, "sycl": sycl, "cuda": cuda, "level-zero": level_zero_api, "nvtx": nvtx}


def record_all():
    for folder in (PROGRAMS, RUNTIMES, *map(Path, RECIPES)):
        folder.mkdir()
    run("mount", "--bind", "--read-only", CACHE, RUNTIMES)
    for name, recipe in RECIPES.items():
        command, variables = recipe()
        env = pocl_environment(HOME=PROGRAMS, TMPDIR=PROGRAMS, PWD=PLACE, **variables)
        options = ("-o", f"{name}/recording", "--stacks=commands")
        run(XPUTRACE, "record", *options, "--", *command, env=env)
    run("umount", RUNTIMES)
    shutil.rmtree(PROGRAMS)


def write_views(folder):
    def view(*arguments, status=0):
        run(XPUTRACE, *arguments, "recording", cwd=folder, status=status)

    view("export", "--format=jsonl", "-o", "calls.jsonl")
    view("summary", "--format=json", "-o", "summary.json")
    view("check", "--format=json", "-o", "baseline.json", status=1)
    view("check", "--gen-suppressions=suppressions.txt", status=1)


def main():
    if len(sys.argv) != 1:
        sys.exit(__doc__)
    hide_the_machine()
    with in_place():
        if TREE:
            shutil.copytree(TREE, PLACE / "tree", symlinks=True)
        else:
            run("cmake", "--install", BUILD, "--prefix", PLACE / "tree", "--strip")
        record_all()
        archive = archive_for("opencl/recording")
        if archive.exists():
            sys.exit(f"{archive} exists, and what a release wrote is never made again")
        for name in RECIPES:
            write_views(name)
        kept = [path for name in RECIPES for path in (PLACE / name).rglob("*") if path.is_file()]
        if traces := list(traces_of_the_machine(kept, {ROOT, BUILD, CACHE, Path.home()})):
            sys.exit("\n".join(traces))
        pack(sorted(kept, key=lambda path: (path.suffix or path.name, path)), archive)
    print(f"{archive}: {archive.stat().st_size} bytes")


if __name__ == "__main__":
    main()
