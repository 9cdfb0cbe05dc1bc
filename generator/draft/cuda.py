"""Drafts the interface of CUDA's driver from cuda.h and the headers beside it."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from .compiler import Source
from .cuda_constants import constant_types
from .description import Declaration, Words, render
from .header import SIZE_T, Header, Member

# With the first macro, the headers declare every symbol of the driver under its own name. The
# typedefs are all that they need of OpenGL, EGL and VDPAU.
INCLUDES = """\
#define __CUDA_API_VERSION_INTERNAL
typedef unsigned int GLenum, GLuint, VdpDevice, VdpOutputSurface, VdpVideoSurface;
typedef int EGLint;
typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR, VdpGetProcAddress;
#include <cuda.h>
#include <cudaEGL.h>
#include <cudaGL.h>
#include <cudaProfiler.h>
#include <cudaVDPAU.h>
"""
FOREIGN_HEADERS = ("GL/gl.h", "EGL/egl.h", "EGL/eglext.h")
NAMES = r"(cu|CU|GL|EGL|Vdp)\w+"

UNNAMED_UNIONS = {"CUgraphNodeParams": "params", "CUdevResource_v1": "resource"}
PADDING = r"reserved\d?|pad|padding|_internal_padding|_oversize"

# Integers in the header, but they name objects.
NUMBERED_HANDLES = ("CUmemGenericAllocationHandle", "CUsurfObject", "CUtexObject")
RETYPED = {
    # Device and host memory share one address space.
    "CUdeviceptr_v2": "void*",
    # A launch takes either.
    "CUkernel": "CUfunction",
    **{f"{name}_v1": name for name in NUMBERED_HANDLES},
}


def typedef(name: str, target: str) -> Declaration:
    if name in NUMBERED_HANDLES or target.endswith("_st*"):
        return Declaration("handle", name)
    return Declaration("alias", name, (target,))


def without_padding(record: Declaration) -> Declaration:
    """A struct of nothing but reserved bytes is a token that one process gives another."""
    lines = [line for line in record.lines if not re.fullmatch(PADDING, line.facts[-1])]
    return replace(record, lines=lines or record.lines)


def records(header: Header) -> list[Declaration]:
    names = [name for name in header.records if not re.fullmatch(rf"\w+_({PADDING})", name)]
    return [without_padding(header.record(name)) for name in names]


def direction(param: Member, siblings: list[Member]) -> Words:
    """What is not const is taken to be written. shapes.api has the exceptions."""
    if param.name == "result":
        # In shapes.api this name means the return value. It is an array of unstated length.
        return ("out", "opaque")
    is_const = param.c_type.startswith("const") and param.type.count("*") == 1
    is_data = param.type in ("void*", "VdpGetProcAddress*")
    return ("out",) if "*" in param.type and not is_const and not is_data else ()


def declarations(source: Source) -> list[Declaration]:
    header = Header(source, NAMES, UNNAMED_UNIONS)
    return [
        SIZE_T,
        *(typedef(name, target) for name, target in (header.typedefs | RETYPED).items()),
        *constant_types(header, source),
        *records(header),
        *(header.function(name, (), direction) for name in header.functions),
    ]


def draft(include: Path) -> str:
    with tempfile.TemporaryDirectory() as empty_headers:
        for name in FOREIGN_HEADERS:
            Path(empty_headers, name).parent.mkdir(exist_ok=True)
            Path(empty_headers, name).touch()
        source = Source(INCLUDES, include, (f"-I{empty_headers}",))
        version = source.evaluate(["CUDA_VERSION"])["CUDA_VERSION"]
        preamble = [
            f"# Drafted from the headers of CUDA {version // 1000}.{version % 1000 // 10}. "
            "Do not edit; run:",
            "#   python3 -m generator.draft cuda INCLUDE",
            "",
            "api cuda",
            "status CUresult",
        ]
        return render(preamble, declarations(source))
