"""Reads what OpenCL's headers say only in comments: each constant's type, each function's
extension."""

import re
from pathlib import Path

FILES = ("cl.h", "cl_ext.h", "cl_gl.h", "cl_egl.h")

# Most groups of constants are headed by their type's name. These are not.
HEADINGS = {
    r"error (codes|type)": "cl_status",
    r"command execution status": "cl_execution_status",
    r"command type|.*CL_EVENT_COMMAND_TYPE": "cl_command_type",
    r"\w+ cl_context_properties": "cl_context_properties",
    r"clGetProgramInfo": "cl_program_info",
    r"cl_semaphore_type$": "cl_semaphore_type_khr",
    r"cl_mem_alloc_info_intel": "cl_mem_info_intel",
    r"cl_unified_shared_memory_capabilities": "cl_device_unified_shared_memory_capabilities_intel",
    # Not values of the type that they start with, but fields, list ends and the like.
    r"cl_uint |cl_version$|cl_khronos_vendor_id|cl_device_partition_property_ext - ": "",
}


def type_of_heading(heading: str) -> str:
    for pattern, name in HEADINGS.items():
        if re.match(pattern, heading, re.IGNORECASE):
            return name
    first = heading.split()[0]
    return first if first.startswith("cl_") else ""


def constants_in(path: Path) -> list[tuple[str, str]]:
    found = []
    group = ""
    for line in path.read_text().splitlines():
        heading = re.fullmatch(r"/\* (.+?) *\*/", line)
        constant = re.match(r"#define (CL_\w+)\s", line)
        if heading and "reserved" not in heading[1].lower():
            group = type_of_heading(heading[1])
        elif not line and path.name != "cl.h":
            # Only the core header, which is not generated, has blank lines inside a group.
            group = ""
        elif constant and group and "_LIST_END" not in constant[1]:
            found.append((group, constant[1]))
    return found


def constants_by_type(include: Path) -> dict[str, list[str]]:
    """Core names come first, so that they are shown in place of an extension's synonyms."""
    groups: dict[str, list[str]] = {}
    for file in FILES:
        for group, constant in constants_in(include / "CL" / file):
            if constant not in groups.setdefault(group, []):
                groups[group].append(constant)
    return groups


def extensions_by_function(include: Path) -> dict[str, str]:
    extensions = {}
    for file in FILES[1:]:
        extension = ""
        for line in (include / "CL" / file).read_text().splitlines():
            if banner := re.match(r"\* (cl_\w+)", line):
                extension = banner[1]
            elif prototype := re.match(r"(cl[A-Z][A-Za-z0-9]+)\(", line):
                extensions[prototype[1]] = extension
    return extensions
