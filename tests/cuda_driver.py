"""Builds the stand-ins of drivers/cuda, and programs that run on them."""

import hashlib
import os
from functools import cache

from cuda_headers import toolkit
from support import BUILD, CACHE, PROGRAMS, ROOT, compile_program, environment, missing, run, tool

SOURCES = ROOT / "tests" / "drivers" / "cuda"


def include_flags():
    return "-isystem", toolkit() / "include", "-I", SOURCES


def cupti_flags():
    folder = CACHE / "cupti/targets/x86_64-linux/include"
    if not (folder / "cupti_activity.h").exists():
        missing("CUPTI's headers", "run `scripts/install-conda-packages cupti`")
    return "-isystem", folder


def library(name, sources, *flags):
    """A shared library of that name, in a folder of its own; built once for each content."""
    sources = [PROGRAMS / source for source in sources]
    command = [
        tool("gcc"),
        "-Wall",
        "-Wextra",
        "-Werror",
        "-D_GNU_SOURCE",
        "-g",
        "-shared",
        "-fPIC",
    ]
    command += [f"-Wl,-soname,{name}", *sources, *flags]
    content = b"".join(path.read_bytes() for path in (*sources, SOURCES / "driver.h"))
    digest = hashlib.sha256(repr(command).encode() + content).hexdigest()[:16]
    output = BUILD / "tests" / "drivers" / digest / name
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        partial = output.with_suffix(f".{os.getpid()}")
        run(*command, "-o", partial)
        partial.rename(output)
    return output


@cache
def driver(*flags):
    sources = sorted(set(SOURCES.glob("*.c")) - {SOURCES / "cupti.c"})
    return library("libcuda.so.1", sources, *include_flags(), *flags)


@cache
def cupti():
    return library(
        "libcupti.so.13", [SOURCES / "cupti.c"], *include_flags(), *cupti_flags(), driver()
    )


def cuda_environment(*libraries, **variables):
    """An environment in which the loader finds these libraries first, and then the stand-ins."""
    folders = ":".join(str(each.parent) for each in (*libraries, driver(), cupti()))
    return environment(**{"LD_LIBRARY_PATH": folders, **variables})


def cuda_program(source, *flags, libraries=None):
    """A program that exports its scenarios, and is linked to the driver unless told otherwise."""
    libraries = (driver(),) if libraries is None else libraries
    flags = ("-g", "-rdynamic", "-pthread", *include_flags(), *flags)
    return compile_program(source, *flags, libraries=libraries)
