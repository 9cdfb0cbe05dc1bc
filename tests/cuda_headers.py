"""Holds the description of CUDA against NVIDIA's headers and the symbols of the driver."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import support
from descriptions import Description, Item, idle_counts, untyped_answers
from vendor_headers import (
    Claim,
    Header,
    constant_claim,
    constant_names,
    layout_claims,
    missing,
    scalar_claims,
    signature_claims,
)

INCLUDES = """\
#include <stdint.h>
typedef uint32_t GLenum, GLuint, VdpDevice, VdpOutputSurface, VdpVideoSurface;
typedef int32_t EGLint;
typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR, VdpGetProcAddress;
#define __CUDA_API_VERSION_INTERNAL
#include <cudaGL.h>
#include <cudaEGL.h>
#include <cudaVDPAU.h>
#include <cudaProfiler.h>
"""
PADDING = r"reserved\d?|_?\w*pad(ding)?|_oversize"
# The names that the description gives to unnamed unions.
UNNAMED = {"CUgraphNodeParams": "params", "CUdevResource_v1": "resource"}
# The structs that shapes.api has in the place of a union, and the member that each stands for.
STAND_INS = {
    f"CUstreamMemOp_{verb}{bits}": f"CUstreamBatchMemOpParams_v1_{verb}Value"
    for verb in ("wait", "write")
    for bits in (32, 64)
}
# Inputs that the headers do not declare const, by the functions that have them.
MUTABLE_INPUTS = {
    r"cuCheckpoint.*": "args",
    r"cuCtxCreate.*": "paramsArray|ctxCreateParams",
    r"cuDevResourceGenerateDesc|cuGraphics(Map|Unmap)Resources.*": "resources",
    r"cuEGLStream.*(Frame|Disconnect)": "conn|pStream",
    r"cuGraph(Exec)?NodeSetParams": "nodeParams",
    r"cuLaunchCooperativeKernelMultiDevice": "launchParamsList",
    r"cuLibraryLoad.*|cuLink.*|cuModuleLoadDataEx": r"\w*[oO]ptions",
    r"cuMem.*Batch.*": r"dsts|srcs|dptrs|sizes|attrs\w*|prefetchLoc\w+|opList|paramsArray",
    r"cuMem.*Pool.*": "location|shareData",
    r"cuMemMapArrayAsync.*": "mapInfoList",
    r"cu(Pointer|MemRange)GetAttributes": "attributes|dataSizes",
    r"cuStreamBatchMemOp.*": "paramArray",
    r"cuStreamUpdateCaptureDependencies.*": "dependencies",
    r"cuTexRefSetBorderColor": "pBorderColor",
    r"cuVDPAU.*": "vdpGetProcAddress",
}
COUNTS = r"(num|nb)(?!(Mipmap)?Levels|Channels|Blocks|Devices|_?bytes)\w+|\w+(Pairs|Desc)Count"
# Of the hook's notes, and in no header.
OWN_TYPES = ("transfer_direction",)
# Selects nothing, or only ends its list.
NO_ANSWER = ("CU_LAUNCH_ATTRIBUTE_IGNORE", "CU_LAUNCH_ATTRIBUTE_MAX")


def toolkit() -> Path:
    """The folder with CUDA's include/ and lib/stubs/."""
    folder = support.CACHE / "cuda/targets/x86_64-linux"
    if not (folder / "include/cuda.h").exists():
        support.missing("CUDA's headers", "run `scripts/install-conda-packages cuda`")
    return folder


def read_headers(scratch: Path) -> Header:
    for name in ("GL/gl.h", "EGL/egl.h", "EGL/eglext.h"):
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).touch()
    return Header(INCLUDES, toolkit() / "include", (f"-I{scratch}",))


def exported_functions() -> set[str]:
    command = ["nm", "--dynamic", "--defined-only", str(toolkit() / "lib/stubs/libcuda.so")]
    names = re.findall(r" T (cu[A-Z]\w+)", subprocess.check_output(command, text=True))
    assert "cuInit" in names
    return set(names)


def declared_fields(header: Header) -> Iterator[tuple[str, list[str]]]:
    """Each typedef's fields, with those of an inner struct before the field that holds it."""
    body = r"\{(?:[^{}]|INNER)*\}"
    nested = body.replace("INNER", body.replace("INNER", r"\{[^{}]*\}"))
    pattern = rf"typedef (?:struct|union)\s+\w*\s*({nested})\s*(CU\w+);"
    for text, name in re.findall(pattern, header.text):
        # Of the two names of one value, the description has the wider.
        text = text.replace("cuuint32_t value;", "")
        fields = re.findall(r"(\w+)\s*(?:\[[^\]]*\])?;", text)
        yield name, [each for each in fields if not re.fullmatch(PADDING, each)] or fields


def is_inner(outer: str, field: Item) -> bool:
    return field["spelling"] == f"{outer}_{field['name']}"


def described_fields(description: Description, name: str) -> Iterator[str]:
    for field in description.types[name]["fields"]:
        if is_inner(name, field):
            inner = described_fields(description, field["spelling"])
            yield from (each for each in inner if not re.fullmatch(PADDING, each))
        if UNNAMED.get(name) != field["name"]:
            yield field["name"]


def inner_typedefs(description: Description, name: str) -> Iterator[tuple[str, str]]:
    """Each inner struct, with C text that gives it the name that the description has for it."""
    for field in description.types[name]["fields"]:
        if is_inner(name, field) and name not in UNNAMED:
            inner = field["spelling"]
            yield inner, f"typedef __typeof__((({name} *)0)->{field['name']}) {inner};\n"
            yield from inner_typedefs(description, inner)


def record_claims(description: Description, name: str) -> Iterator[Claim]:
    described = description.types[name]
    yield from scalar_claims(name, described)
    for field in described["fields"]:
        fields = [field]
        if UNNAMED.get(name) == field["name"]:
            choices = description.types[field["type"]]["fields"]
            fields = [each | {"offset": field["offset"] + each["offset"]} for each in choices]
        yield from layout_claims(name, fields)


def stand_in_claims(description: Description) -> Iterator[Claim]:
    size = description.types["CUstreamMemOp"]["size"]
    yield f"sizeof(CUstreamBatchMemOpParams) == {size}", "CUstreamMemOp has another size"
    for name, original in STAND_INS.items():
        for field in description.types[name]["fields"]:
            test = f"offsetof({original}, {field['name']}) == {field['offset']}"
            yield test, f"{name}.{field['name']} lies elsewhere"


def number_claims(description: Description, header: Header) -> Iterator[Claim]:
    aliases = {name: description.types[target] for name, target in description.aliases.items()}
    for name, described in (description.types | aliases).items():
        if name not in OWN_TYPES:
            yield from (constant_claim(each, described) for each in described["constants"])
        if re.match(r"cu|CU", name) and name in header.words:
            yield from scalar_claims(name, described)


def function_claims(function: Item, header: Header) -> Iterator[Claim]:
    mutable = [names for of, names in MUTABLE_INPUTS.items() if re.fullmatch(of, function["name"])]
    yield from signature_claims(function, header, "|".join(mutable))
    for param in function["params"]:
        if re.fullmatch("|".join(mutable), param["name"]):
            yield str(int(not param["output"])), f"{function['name']}: {param['name']} is an input"


def faults_of_shapes(description: Description) -> list[str]:
    faults = [*idle_counts(description, COUNTS), *untyped_answers(description)]
    # No function shows these two unions as they are declared.
    unused = ("CUstreamBatchMemOpParams_v1", "CUasyncNotificationInfo_info")
    fields = [f["name"] for name in unused for f in description.types[name]["fields"]]
    allowed = {f"{name} has no `when`" for name in (*fields, "fence")}
    allowed |= {f"{name} has no `of`" for name in NO_ANSWER}
    return [fault for fault in faults if fault not in allowed]


def faults_against_cuda(description: Description, header: Header) -> list[str]:
    described = {function["name"] for function in description.functions}
    faults = missing(set(header.prototypes) | exported_functions(), described)
    enumerators = re.findall(r"[{,]\s*(CU\w+)\s*(?==(?!\s*0x7FFFFFFF)|[,}])", header.text)
    wanted = {name for name in enumerators if not re.fullmatch(r"CU_CTX_\w+_MASK", name)}
    faults += missing(wanted, constant_names(description))
    records = {}
    for name, fields in declared_fields(header):
        records |= {name: "", **dict(inner_typedefs(description, name))}
        if list(described_fields(description, name)) != fields:
            faults.append(f"{name} has other fields")
    claims = [*number_claims(description, header), *stand_in_claims(description)]
    claims += [claim for name in records for claim in record_claims(description, name)]
    claims += [claim for each in description.functions for claim in function_claims(each, header)]
    # Where a description has u64, this header has not uint64_t but the longer type of that size.
    claims = [(re.sub(r"\bu64\b", "unsigned long long", test), fault) for test, fault in claims]
    return faults + header.refuted(claims, "".join(records.values()))
