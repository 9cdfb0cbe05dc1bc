"""Drafts Unified Runtime's interface from the ur_api.h of several releases."""

import re
from pathlib import Path

from .compiler import Source
from .description import Declaration, DraftError, merge, render, value_line
from .header import SIZE_T, Header
from .ur_tags import Tags

INCLUDES = "#include <stdbool.h>\n#include <ur_api.h>\n"


def squashed(name: str) -> str:
    """What urUSMFree, UR_FUNCTION_USM_FREE and ur_usm_free_params_t have in common."""
    return re.sub(r"^UR_FUNCTION_|^ur|_params_t$|_", "", name).lower()


def enums(header: Header, tags: Tags) -> list[Declaration]:
    declarations = []
    for name, values in header.enums.items():
        if name == "ur_function_t":
            continue
        kind = "flags" if name.endswith("_flag_t") else "enum"
        lines = [
            value_line(kind, each.name, header.numbers[each.name], tags.of_value(each))
            for each in values
            if not each.name.endswith("_FORCE_UINT32")
        ]
        plural = re.sub("_flag_t$", "_flags_t", name)
        declarations.append(Declaration(kind, plural, ("u32",), lines))
        if plural != name:
            declarations.append(Declaration("alias", name, (plural,)))
    return declarations


def typedefs(header: Header, truth: str) -> list[Declaration]:
    # The header makes its truth value a plain byte.
    targets = header.typedefs | {truth: "bool"}
    return [
        Declaration("handle", name)
        if name.endswith("_handle_t")
        else Declaration("alias", name, (target,))
        for name, target in targets.items()
        if not name.endswith("_flags_t") or name.replace("_flags_t", "_flag_t") not in header.enums
    ]


def check_argument_order(header: Header) -> None:
    """The hook is given a ur_*_params_t, and reads it as one pointer per parameter, in order."""
    structs = {
        squashed(name): [(field.name, field.type) for field in fields]
        for name, (_, fields) in header.records.items()
        if name.endswith("_params_t")
    }
    for name, (_, params) in header.functions.items():
        if structs.get(squashed(name), []) != [(f"p{p.name}", f"{p.type}*") for p in params]:
            raise DraftError(f"the params struct of {name} does not follow its signature")


def functions(header: Header, tags: Tags) -> list[Declaration]:
    ids = {squashed(each.name): header.numbers[each.name] for each in header.enums["ur_function_t"]}
    return [
        header.function(name, (f"id={ids[squashed(name)]}",), tags.of_param)
        for name in header.functions
    ]


def release(include: Path) -> list[Declaration]:
    tags = Tags((include / "ur_api.h").read_bytes())
    header = Header(Source(INCLUDES, include), r"ur[A-Z_]\w+")
    check_argument_order(header)
    records = [
        header.record(name, tags.of_field)
        for name in header.records
        if not name.endswith("_params_t")
    ]
    types = typedefs(header, "ur_bool_t")
    return [SIZE_T, *types, *enums(header, tags), *records, *functions(header, tags)]


def header_version(include: Path) -> str:
    found = re.search(r"@version v(\S+)", (include / "ur_api.h").read_text())
    if not found:
        raise DraftError(f"{include / 'ur_api.h'} states no version")
    return found[1]


def draft(includes: dict[str, Path]) -> str:
    headers = ", ".join(f"{header_version(path)} ({name})" for name, path in includes.items())
    preamble = [
        f"# Drafted from ur_api.h {headers}. Do not edit; run:",
        "#   python3 -m generator.draft ur " + " ".join(f"{name}=INCLUDE" for name in includes),
        "",
        "api ur",
        "versions " + " ".join(includes),
        "status ur_result_t",
    ]
    return render(preamble, merge({name: release(path) for name, path in includes.items()}))
