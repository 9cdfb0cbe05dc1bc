"""Holds a description against a vendor's header.

It shares nothing with the tool that drafts descriptions: names come from the preprocessed text,
and all else is put to the C compiler as static assertions.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from descriptions import Description, Item, accounted_for, subjects

UR = "#include <stdbool.h>\n#include <ur_api.h>\n"
OPENCL = """\
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl_icd.h>
/* Older headers have this type under a longer name. */
typedef cl_properties cl_command_properties_khr;
"""
BUILT_INS = "".join(
    f"typedef uint{bits}_t u{bits}; typedef int{bits}_t i{bits};\n" for bits in (8, 16, 32, 64)
)
BUILT_INS += "typedef float f32; typedef double f64;\n"

# Types that the description declares and no current header does.
OWN_TYPES = {
    "cl_status",
    "cl_execution_status",
    "cl_device_partition_kind",
    "cl_mutable_dispatch_svm_arg",
}
# Those of cl_khr_command_buffer_mutable_dispatch before 0.9.2, and their names in such a header.
OLDER_TYPES = {
    "cl_command_buffer_structure_type_khr": "cl_command_buffer_structure_type_khr",
    "cl_mutable_base_config_khr": "cl_mutable_base_config_khr",
    "cl_mutable_dispatch_config_khr_older": "cl_mutable_dispatch_config_khr",
}
# What that change gave another layout or number under the same name.
REDEFINED = {"cl_mutable_dispatch_config_khr", "CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR"}
# Inputs that the headers do not declare const.
MUTABLE_INPUTS = (
    r"queues|phAdapters|phDevices|pLengths|phKernelAlternatives|pCopyRegion|pDesc|pPoolDesc|"
    r"pExternal\w+Desc|reimport_props"
)

Claim = tuple[str, str]  # a constant expression, and what is wrong if it is false


class Header:
    def __init__(self, includes: str, folder: Path, options: tuple[str, ...] = ()) -> None:
        self.includes = includes
        self.folder = folder
        self.options = options
        text = self.compile("", "-E", "-P").stdout
        self.text = re.sub(r"__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)|\[\[\w+\]\]", "", text)
        self.words = set(re.findall(r"\w+", self.text))
        defines = self.compile("", "-E", "-dM").stdout
        self.macros = dict(re.findall(r"#define (\w+) (.*)", defines))
        self.prototypes = dict(self._prototypes())
        assert self.prototypes, f"no header was found in {folder}"

    def compile(self, body: str, *options: str) -> subprocess.CompletedProcess[str]:
        command = [
            "cc",
            "-std=gnu2x",
            "-w",
            f"-I{self.folder}",
            *self.options,
            *options,
            "-xc",
            "-",
        ]
        return subprocess.run(command, input=self.includes + body, capture_output=True, text=True)

    def _prototypes(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Each function's result and parameters, as names and C types."""
        for statement in self.text.split(";"):
            found = re.fullmatch(
                r"\s*(?:extern)?([\w\s*]+?)\b((?:cl|cu|ur|ze)[A-Z]\w+)\s*\((.*)\)\s*",
                statement,
                re.S,
            )
            if found and "typedef" not in found[1]:
                # A description has void* for a callback, and a pointer for an array parameter.
                params = re.sub(r"void\s*\(\s*\*\s*(\w+)\)\s*\([^)]*\)", r"void *\1", found[3])
                params = re.sub(r"(\w+)\[\]", r"*\1", params)
                pairs = re.findall(r"\s*([^,]*[\s*])(\w+)\s*(?:,|$)", params)
                named = [(name, c_type) for c_type, name in pairs if name != "void"]
                yield found[2], [("result", found[1]), *named]

    def field_names(self, name: str) -> list[str] | None:
        """None for a struct with another nested in it."""
        body = re.search(rf"\{{([^{{}}]*)\}}\s*{name};", self.text)
        if not body or body[1].lstrip().startswith(";"):
            return None
        return re.findall(r"(\w+)\s*(?:\[\w+\])?;", body[1])

    def refuted(self, claims: list[Claim], typedefs: str = "") -> list[str]:
        body = typedefs + "".join(f'_Static_assert({test}, "{fault}");\n' for test, fault in claims)
        # Descriptions have no const.
        result = self.compile(BUILT_INS + body, "-fsyntax-only", "-Dconst=", "-include", "stddef.h")
        errors = re.findall(r"error: (.*)", result.stderr)
        assert bool(errors) == bool(result.returncode), result.stderr
        return errors


def same_type(first: str, second: str) -> str:
    return f"__builtin_types_compatible_p({' '.join(first.split())}, {second})"


def scalar_claims(name: str, described: Item) -> Iterator[Claim]:
    yield f"sizeof({name}) == {described['size']}", f"{name} has another size"
    if described["kind"] in ("integer", "enum", "flags", "properties"):
        yield f"(({name})-1 < 0) == {int(described['signed'])}", f"{name} has another sign"


def field_claims(name: str, described: Item, header: Header) -> Iterator[Claim]:
    names = [field["name"] for field in described["fields"]]
    yield str(int(header.field_names(name) in (names, None))), f"{name} has other fields"
    yield from layout_claims(name, described["fields"])


def layout_claims(name: str, fields: list[Item]) -> Iterator[Claim]:
    for field in fields:
        where = f"{name}.{field['name']}"
        spelling = re.sub(r"\w+", lambda word: OLDER_TYPES.get(word[0], word[0]), field["spelling"])
        actual = f"__typeof__((({name} *)0)->{field['name']})"
        yield f"offsetof({name}, {field['name']}) == {field['offset']}", f"{where} lies elsewhere"
        yield same_type(actual, spelling), f"{where} has another type"


def constant_claim(constant: Item, described: Item) -> Claim:
    width = f"u{8 * described['size']}"
    test = f"({width})({constant['name']}) == ({width}){constant['number']}ull"
    return test, f"{constant['name']} has another value"


def type_claims(description: Description, header: Header, absent: set[str]) -> Iterator[Claim]:
    """`absent` names the types and constants that this header is not expected to have."""
    aliases = {name: description.types[target] for name, target in description.aliases.items()}
    for name, described in (description.types | aliases).items():
        for constant in described["constants"]:
            if constant["name"] not in absent:
                yield constant_claim(constant, described)
        if re.fullmatch(r"(cl_|CL|ur_|size_t)\w*", name) and name not in absent:
            c_name = OLDER_TYPES.get(name, name)
            yield from scalar_claims(c_name, described)
            if described["fields"]:
                yield from field_claims(c_name, described, header)


def signature_claims(
    function: Item, header: Header, mutable_inputs: str = MUTABLE_INPUTS
) -> Iterator[Claim]:
    members = [function["result"], *function["params"]]
    declared = header.prototypes.get(function["name"], [])
    if [member["name"] for member in members] != [name for name, _ in declared]:
        yield "0", f"{function['name']} has other parameters"
        return
    for member, (name, c_type) in zip(members, declared, strict=True):
        where = f"{function['name']}: {name}"
        yield same_type(c_type, member["spelling"]), f"{where} has another type"
        if name == "result" or "void" in c_type or "*" not in c_type:
            continue
        if "const" not in c_type and not re.fullmatch(mutable_inputs, name):
            yield str(int(member["output"])), f"{where} is an output"
        elif "const" in c_type and c_type.count("*") == 1:
            yield str(int(not member["output"])), f"{where} is an input"


def missing(wanted: set[str], described: set[str]) -> list[str]:
    return [f"{name} is missing" for name in sorted(wanted - described)]


def constant_names(description: Description) -> set[str]:
    return {each["name"] for kind in description.types.values() for each in kind["constants"]}


def ur_id_claims(function: Item, text: str) -> Iterator[Claim]:
    """The hook finds a function by its id, and its arguments by their place in a params struct."""
    name = function["name"]
    after = re.search(rf"(UR_FUNCTION_\w+) = \d+, +///< Enumerator for ::{name}\n", text)
    before = re.search(rf"/// Enumerator for ::{name}\s+(UR_FUNCTION_\w+)", text)
    found = after or before
    if not found:
        yield "0", f"{name} has no id"
        return
    yield f"{found[1]} == {function.get('id', -1)}", f"{name} has another id"
    struct = f"ur_{found[1].removeprefix('UR_FUNCTION_').lower()}_params_t"
    for index, param in enumerate(function["params"]):
        test = f"offsetof({struct}, p{param['name']}) == {index} * sizeof(void *)"
        yield test, f"{struct} has {param['name']} elsewhere"


def ur_ownership_faults(function: Item, text: str) -> Iterator[str]:
    """Where the header tags a parameter [alloc], [retain] or [release], so must the meaning."""
    expected = {
        "alloc": accounted_for(function),
        "retain": subjects(function, "retains"),
        "release": subjects(function, "releases", "destroys", "frees"),
    }
    prototype = re.search(rf"UR_APICALL\s+{function['name']}\((.*?)\);\n\n", text, re.S)
    # One comment opens with a direction for each parameter, before or after it.
    tags = re.findall(r"///<? (\[(?:in|out)\b.*)", prototype[1] if prototype else "")
    if len(tags) != len(function["params"]):
        yield f"{function['name']} has not one comment for each parameter"
    for param, tagged in zip(function["params"], tags, strict=False):
        for tag, annotated in expected.items():
            if f"[{tag}]" in tagged and param["name"] not in annotated:
                yield f"{function['name']} ignores the [{tag}] of {param['name']}"


def faults_against_ur(description: Description, include: Path) -> list[str]:
    header = Header(UR, include)
    text = (include / "ur_api.h").read_text()
    claims = list(type_claims(description, header, set()))
    faults = missing(set(header.prototypes), {each["name"] for each in description.functions})
    constants = re.findall(r"\b(UR_(?!FUNCTION_)\w+)(?<!FORCE_UINT32)\s*=", header.text)
    faults += missing(set(constants), constant_names(description))
    for function in description.functions:
        claims += [*signature_claims(function, header), *ur_id_claims(function, text)]
        faults += ur_ownership_faults(function, text)
    return faults + header.refuted(claims)


def opencl_sections(include: Path) -> dict[str, str]:
    """The text of cl_ext.h under each extension's banner."""
    parts = re.split(r"\n\* (cl_\w+)", (include / "CL/cl_ext.h").read_text())
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def opencl_functions(header: Header) -> set[str]:
    """Those of the dispatch table, of every cl_khr extension, and of Intel's shared memory."""
    table = re.search(r"struct _cl_icd_dispatch \{(.*?)\}", header.text, re.S)
    assert table
    usm = opencl_sections(header.folder)["cl_intel_unified_shared_memory"]
    wanted = re.findall(r"(\w+);", table[1]) + re.findall(r"\n(cl\w+INTEL)\(", usm)
    wanted += [name for name in header.prototypes if re.fullmatch(r"cl(?!Icd)\w+KHR", name)]
    return {*wanted, "clCreateBufferWithPropertiesINTEL"} & set(header.prototypes)


def opencl_constants(header: Header) -> set[str]:
    """Every error code, and every number that the core header takes from the registry."""
    core = re.findall(r"#define (CL_\w+) +0x1\w{3}\b", (header.folder / "CL/cl.h").read_text())
    errors = [name for name, text in header.macros.items() if re.fullmatch(r"-\d+", text)]
    return {
        name for name in core + errors if re.fullmatch(r"CL_(?!\w+_EXP$|\w+_LIST_END)\w+", name)
    }


def opencl_route_claim(function: Item, sections: dict[str, str] | None) -> Claim:
    name = function["name"]
    if "id" in function:
        test = f"offsetof(cl_icd_dispatch, {name}) == {function['id']} * sizeof(void *)"
        return test, f"{name} has another slot"
    in_section = sections is None or f"\n{name}(" in sections.get(function.get("extension", ""), "")
    return str(int(in_section)), f"{name} is of another extension"


def faults_against_opencl(description: Description, include: Path, newest: bool) -> list[str]:
    """The newest header must have all that is described. Another is held to what it has."""
    header = Header(OPENCL, include)
    # Older headers do not head every extension with its name.
    sections = opencl_sections(include) if newest else None
    has_older_structs = "cl_mutable_base_config_khr" in header.words
    absent = OWN_TYPES | (REDEFINED if has_older_structs else set(OLDER_TYPES))
    if not newest:
        names = {*description.types, *description.aliases, *constant_names(description)}
        absent |= names - header.words - set(header.macros) - set(OLDER_TYPES)
    claims = list(type_claims(description, header, absent))
    for function in description.functions:
        other_form = "since" if has_older_structs else "before"
        if other_form not in function and (newest or function["name"] in header.prototypes):
            claims += signature_claims(function, header)
            claims.append(opencl_route_claim(function, sections))
    faults = missing(opencl_functions(header), {each["name"] for each in description.functions})
    faults += missing(opencl_constants(header), constant_names(description)) if newest else []
    return faults + header.refuted(claims)
