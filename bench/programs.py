"""Finds the runtimes, and builds the programs and layers that are measured."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("XPUTRACE_BUILD") or SOURCES.parent / "build").resolve()
XPUTRACE = str(BUILD / "xputrace")
OUTPUT = BUILD / "bench"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xputrace"
SYCL_PREFIX = CACHE / "sycl-2025.3"
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
NVIDIA = {"OCL_ICD_VENDORS": "libnvidia-opencl.so.1"}


def has_nvidia_gpu() -> bool:
    return Path("/dev/nvidiactl").exists() or Path("/proc/driver/nvidia").exists()


def choose_opencl(xputrace: str) -> None:
    """For all that this process starts: pocl, or else NVIDIA's, behind a packed tree's loader."""
    os.environ |= POCL if Path(POCL["OCL_ICD_VENDORS"]).exists() or not has_nvidia_gpu() else NVIDIA
    os.environ.pop("OCL_ICD_FILENAMES", None)
    loader = Path(xputrace).parent.parent / "lib" / "ocl-icd"
    for name in ("C_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH") if loader.exists() else ():
        os.environ[name] = ":".join(filter(None, [str(loader), os.environ.get(name)]))


def sycl_tool(name: str) -> str | None:
    return shutil.which(name, path=SYCL_PREFIX / "bin") or shutil.which(name)


def sycl_variables() -> dict[str, str]:
    if not SYCL_PREFIX.exists():
        return {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors"}
    return {
        "PATH": f"{SYCL_PREFIX / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(SYCL_PREFIX / "lib"),
        "OCL_ICD_VENDORS": str(SYCL_PREFIX / "etc/OpenCL/vendors"),
    }


@contextmanager
def scratch() -> Iterator[Path]:
    """On the build folder's disk: /tmp may be memory, which costs differently."""
    OUTPUT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=OUTPUT, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def build(compiler: str, source: str, *flags: str, variables: dict[str, str] | None = None) -> str:
    output = OUTPUT / Path(source).stem
    changed = max(path.stat().st_mtime for path in [SOURCES / source, *SOURCES.glob("*.h")])
    if not output.exists() or output.stat().st_mtime < changed:
        OUTPUT.mkdir(parents=True, exist_ok=True)
        command = [compiler, "-O2", "-g", f"-I{SOURCES}", str(SOURCES / source), *flags]
        subprocess.run([*command, "-o", output], check=True, env=os.environ | (variables or {}))
    return str(output)


def build_c(source: str, *flags: str) -> str:
    return build("cc", source, "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=300", *flags)


def opencl_loop(loop: str, threads: int = 1) -> list[str]:
    """A command that still lacks its count, or its FIFOs."""
    return [build_c("opencl_calls.c", "-lOpenCL", "-pthread"), loop, str(threads)]


def opencl_layer(source: str, *libraries: str) -> dict[str, str]:
    return {"OPENCL_LAYERS": build_c(source, "-shared", "-fPIC", *libraries)}


def sycl_loop(loop: str) -> list[str] | None:
    icpx = sycl_tool("icpx")
    if not icpx:
        return None
    return [build(icpx, "sycl_calls.cpp", "-fsycl", variables=sycl_variables()), loop]
