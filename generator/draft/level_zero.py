"""Drafts the interface of Level Zero's core API from ze_api.h and ze_ddi.h."""

import re
from pathlib import Path

from .compiler import Source
from .description import Declaration, DraftError, Line, Words, render
from .header import SIZE_T, Header, Member
from .ur import enums, typedefs
from .ur_tags import Tags

INCLUDES = "#include <ze_ddi.h>\n"
# Less the types of the dispatch tables' entries and of the loader's tracing layer.
NAMES = r"ze[A-Z]\w+|ze_(?!pfn|dditable|\w*((?<!_cb)_params|callbacks)_t$)\w+|zex_\w+"
# The header counts these by a pointer, so there is no bound before the call.
ANSWER_LIMIT = 1024


class LevelZeroTags(Tags):
    def of_value(self, value: Member) -> Words:
        found = re.match(r"::(ze_\w+_t)\b", self.comment(value))
        return (f"of={found[1]}",) if found and "_STRUCTURE_TYPE_" in value.name else ()

    def of_field(self, field: Member, fields: list[Member]) -> Words:
        if field.name == "pNext":
            return ("chain=ze_structure_type_t",)
        # An answer that a struct counts by a pointer is left as an address.
        extent = self.extent(field, fields)
        return ("opaque",) if len(extent) > 1 else extent

    def of_param(self, param: Member, params: list[Member]) -> Words:
        if param.name == "pNext":
            return ("as=ze_base_desc_t*",)
        if not param.type.endswith("*") or param.type == "void*":
            return ()
        direction = re.match(r"\[(in,)?out\]", self.comment(param))
        if not direction:
            return self.extent(param, params)
        # Of a struct that is tagged [in,out], the caller gives only its type and its chain.
        is_room = direction[1] and re.fullmatch(r"p(Count|Size)", param.name)
        return ("inout" if is_room else "out", *self.extent(param, params))

    def extent(self, member: Member, siblings: list[Member]) -> Words:
        found = re.search(r"\[range\(0, ?(\*?)`?(\w+)`?\)\]", self.comment(member))
        if not found or found[2] not in [each.name for each in siblings]:
            return ()
        return (
            (f"count={ANSWER_LIMIT}", f"filled={found[2]}") if found[1] else (f"count={found[2]}",)
        )


def is_getter(name: str) -> bool:
    return name.endswith("ProcAddrTable")


def table_places(header: Header) -> dict[str, Words]:
    """For each function, the getter that fills its dispatch table, and its place there."""
    places: dict[str, Words] = {}
    for getter, (_, params) in header.functions.items():
        if not is_getter(getter):
            continue
        _, entries = header.records[params[1].type.removesuffix("*")]
        for slot, entry in enumerate(entries):
            name = re.sub(r"ze_pfn(\w+)_t", r"ze\1", entry.type)
            if name not in header.functions:
                raise DraftError(f"the table of {getter} has {name}, which is not declared")
            places[name] = (f"table={getter}", f"slot={slot}")
    return places


def getter(header: Header, name: str) -> Declaration:
    """Its table is only an address, since the caller's may be shorter than the header's."""
    result, (version, table) = header.functions[name]
    lines = [Line(("param", version.type, version.name)), Line(("param", "void*", table.name))]
    return Declaration("function", name, (result,), lines)


def draft(include: Path) -> str:
    text = (include / "ze_api.h").read_bytes()
    version = re.search(rb"@version v(\S+)", text)
    if not version:
        raise DraftError(f"{include / 'ze_api.h'} states no version")
    tags = LevelZeroTags(text)
    header = Header(Source(INCLUDES, include), NAMES)
    places = table_places(header)
    declarations = [
        SIZE_T,
        # Each struct's name is also declared ahead of it.
        *(each for each in typedefs(header, "ze_bool_t") if each.name not in header.records),
        *enums(header, tags),
        *(header.record(name, tags.of_field) for name in header.records if "dditable" not in name),
        *(
            getter(header, name)
            if is_getter(name)
            else header.function(name, places[name], tags.of_param)
            for name in header.functions
        ),
    ]
    preamble = [
        f"# Drafted from ze_api.h {version[1].decode()}. Do not edit; run:",
        "#   python3 -m generator.draft level-zero INCLUDE",
        "",
        "api level-zero",
        "status ze_result_t",
    ]
    return render(preamble, declarations)
