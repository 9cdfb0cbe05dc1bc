"""Finds the runtimes, and builds the programs and layers that are measured."""

import os
import shutil
import subprocess
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("XPUTRACE_BUILD") or SOURCES.parent / "build").resolve()
XPUTRACE = str(BUILD / "xputrace")
OUTPUT = BUILD / "bench"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xputrace"
SYCL_PREFIX = CACHE / "sycl-2025.3"
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}


def sycl_tool(name: str) -> str | None:
    return shutil.which(name, path=SYCL_PREFIX / "bin") or shutil.which(name)


def sycl_variables() -> dict[str, str]:
    if not SYCL_PREFIX.exists():
        return {}
    return {
        "PATH": f"{SYCL_PREFIX / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(SYCL_PREFIX / "lib"),
        "OCL_ICD_VENDORS": str(SYCL_PREFIX / "etc/OpenCL/vendors"),
    }


def build(compiler: str, source: str, *flags: str, variables: dict[str, str] | None = None) -> str:
    output = OUTPUT / Path(source).stem
    changed = max(path.stat().st_mtime for path in [SOURCES / source, *SOURCES.glob("*.h")])
    if not output.exists() or output.stat().st_mtime < changed:
        OUTPUT.mkdir(parents=True, exist_ok=True)
        command = [compiler, "-O2", "-g", f"-I{SOURCES}", str(SOURCES / source), *flags]
        subprocess.run([*command, "-o", output], check=True, env=os.environ | (variables or {}))
    return str(output)


def build_c(source: str, *flags: str) -> str:
    return build("cc", source, "-DCL_TARGET_OPENCL_VERSION=300", *flags)


def opencl_program() -> str:
    return build_c("opencl_calls.c", "-lOpenCL")


def opencl_layer(source: str, *libraries: str) -> str:
    return build_c(source, "-shared", "-fPIC", *libraries)


def sycl_program() -> str | None:
    icpx = sycl_tool("icpx")
    return icpx and build(icpx, "sycl_calls.cpp", "-fsycl", variables=sycl_variables())
