"""Drafts OpenCL's interface from the Khronos headers."""

import re
from dataclasses import replace
from pathlib import Path

from .compiler import Source
from .description import Declaration, DraftError, Line, render, value_line
from .header import SIZE_T, Header
from .opencl_groups import constants_by_type, extensions_by_function

INCLUDES = """\
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl_icd.h>
"""
# Leaves out the kernel language's vector types and the typedefs of function signatures.
NAMES = r"cl[A-Z][A-Za-z0-9]+|CLegl\w+|cl_(?!api_|\w+\d$|half$)\w+"
DISPATCH_TABLE = "cl_icd_dispatch"
HOOKED_EXTENSIONS = r"cl_khr_(?!icd).*|cl_intel_(unified_shared_memory|create_buffer_with_prop.*)"

# The header has plain cl_int where these values are meant.
UNDECLARED_ENUMS = {"cl_status": "cl_int", "cl_execution_status": "cl_int"}
SYNONYMS = {
    "cl_svm_mem_flags": "cl_mem_flags",
    "cl_queue_properties_khr": "cl_queue_properties",
}

# The version at which a provisional extension changed signatures, from its version history.
CHANGED_AT = {
    "cl_khr_command_buffer": "0.9.5",
    "cl_khr_command_buffer_mutable_dispatch": "0.9.2",
}
# The structs of the older clUpdateMutableCommandsKHR. One name was reused for another layout.
OLDER_STRUCTS = {
    "cl_mutable_base_config_khr": "cl_mutable_base_config_khr",
    "cl_mutable_dispatch_config_khr": "cl_mutable_dispatch_config_khr_older",
}
OLDER_ALIAS = "cl_command_buffer_structure_type_khr"


def built_in(typedefs: dict[str, str], name: str) -> str:
    return built_in(typedefs, typedefs[name]) if name in typedefs else name


def kind_of(name: str, target: str, has_values: bool) -> str:
    if target == f"_{name}*":
        return "handle"
    if name in SYNONYMS:
        return "alias"
    if target == "cl_bitfield":
        return "flags" if has_values else "alias"
    if re.search(r"\w_\w+_propert(y|ies)", name):
        return "properties"
    return "enum" if has_values else "alias"


def scalar_types(header: Header, source: Source) -> list[Declaration]:
    typedefs = header.typedefs | UNDECLARED_ENUMS | SYNONYMS
    defined = source.macros()
    groups = {
        name: [constant for constant in constants if constant in defined]
        for name, constants in constants_by_type(source.include).items()
        if name in typedefs
    }
    numbers = source.evaluate([constant for group in groups.values() for constant in group])
    declarations = []
    for name, target in typedefs.items():
        kind = kind_of(name, target, name in groups)
        if kind == "handle":
            declarations.append(Declaration(kind, name))
        elif kind == "alias":
            declarations.append(Declaration(kind, name, ("void*" if "*" in target else target,)))
        else:
            lines = [value_line(kind, each, numbers[each]) for each in groups.get(name, [])]
            declarations.append(Declaration(kind, name, (built_in(typedefs, name),), lines))
    return declarations


def older_types(older: Header) -> list[Declaration]:
    def renamed(line: Line) -> Line:
        word, offset, c_type, name = line.facts
        base = c_type.rstrip("*")
        return Line((word, offset, c_type.replace(base, OLDER_STRUCTS.get(base, base)), name))

    declarations = [Declaration("alias", OLDER_ALIAS, (older.typedefs[OLDER_ALIAS],))]
    for name, new_name in OLDER_STRUCTS.items():
        struct = older.record(name)
        declarations.append(replace(struct, name=new_name, lines=list(map(renamed, struct.lines))))
    return declarations


def older_form(function: Declaration, older: Header) -> Declaration:
    if function.name in older.functions:
        return older.function(function.name, function.words[1:])
    # The SVM commands came in 0.9.4, after the older header and before `properties` was added.
    lines = [line for line in function.lines if line.facts[-1] != "properties"]
    return replace(function, lines=lines)


def extension_forms(function: Declaration, extension: str, older: Header) -> list[Declaration]:
    before = older_form(function, older) if extension in CHANGED_AT else function
    if len(before.lines) == len(function.lines):
        return [function]
    return [
        replace(before, words=(*before.words, f"before={CHANGED_AT[extension]}")),
        replace(function, words=(*function.words, f"since={CHANGED_AT[extension]}")),
    ]


def functions(header: Header, include: Path, older: Header) -> list[Declaration]:
    slots = {field.name: slot for slot, field in enumerate(header.records[DISPATCH_TABLE][1])}
    extensions = extensions_by_function(include)
    declarations = []
    for name in header.functions:
        if name in slots:
            declarations.append(header.function(name, (f"id={slots[name]}",)))
        elif re.fullmatch(HOOKED_EXTENSIONS, extensions.get(name, "")):
            function = header.function(name, (f"extension={extensions[name]}",))
            declarations += extension_forms(function, extensions[name], older)
    return declarations


def command_buffer_version(include: Path) -> str:
    """The headers carry no release number. This is the part of them that moves fastest."""
    pattern = r"CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION CL_MAKE_VERSION\((.*)\)"
    found = re.search(pattern, (include / "CL/cl_ext.h").read_text())
    if not found:
        raise DraftError(f"{include / 'CL/cl_ext.h'} is too old to state extension versions")
    return found[1].replace(", ", ".")


def draft(include: Path, older_include: Path) -> str:
    preamble = [
        "# Drafted from the OpenCL 3.0 headers with cl_khr_command_buffer "
        f"{command_buffer_version(include)}, and older ones with 0.9.0.",
        "# Do not edit; run:",
        "#   python3 -m generator.draft opencl INCLUDE OLDER_INCLUDE",
        "",
        "api opencl",
        "status cl_status for=cl_int",
    ]
    source = Source(INCLUDES, include)
    header = Header(source, NAMES)
    older = Header(Source(INCLUDES, older_include), NAMES)
    if OLDER_ALIAS not in older.typedefs:
        raise DraftError(f"{older_include} does not hold the older provisional extensions")
    structs = [header.record(name) for name in header.records if name != DISPATCH_TABLE]
    types = [SIZE_T, *scalar_types(header, source), *structs, *older_types(older)]
    return render(preamble, types + functions(header, include, older))
