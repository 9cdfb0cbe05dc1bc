"""Turns the bracketed tags in ur_api.h's comments into shape words."""

import re

from .description import Words
from .header import Member, spell

TRAILING_COMMENT = re.compile(rb"[^\n/]*((?:\s*///<.*)+)")


class Tags:
    def __init__(self, header: bytes) -> None:
        self.header = header

    def comment(self, member: Member) -> str:
        """A member's comment, on one line. It follows the member up to 2025.1, then precedes it."""
        if trailing := TRAILING_COMMENT.match(self.header, member.offset):
            return " ".join(trailing[1].decode().replace("///<", " ").split())
        start = self.header.rfind(b"\n\n", 0, member.offset)
        above: list[str] = []
        for line in reversed(self.header[start : member.offset].decode().splitlines()[:-1]):
            if line.lstrip().startswith("///"):
                above.insert(0, line.strip(" /"))
            elif above:
                break
        return " ".join(above)

    def of_value(self, value: Member) -> Words:
        comment = self.comment(value)
        found = re.match(r"\[(?:::)?([a-z][\w *]+(?:\[\d*\])?)\]|::(ur_\w+_t)$", comment)
        return (f"of={spell(found[1] or found[2])}",) if found else ()

    def of_field(self, field: Member, fields: list[Member]) -> Words:
        if field.name == "pNext":
            return ("chain=ur_structure_type_t",)
        if selector := re.search(r"\[tagged_by\((\w+)\)\]", self.comment(field)):
            return (f"select={selector[1]}",)
        return self.extent(field, fields)

    def of_param(self, param: Member, params: list[Member]) -> Words:
        extent = self.extent(param, params)
        # The header also says [out] of handles passed by value and of user data.
        if not param.type.endswith("*") or (param.type == "void*" and not extent):
            return ()
        direction = re.match(r"\[(in, ?)?out\]", self.comment(param))
        return (*(("inout" if direction[1] else "out",) if direction else ()), *extent)

    def extent(self, member: Member, siblings: list[Member]) -> Words:
        comment = self.comment(member)
        if count := re.search(r"\[range\(0, ?(\w+)\)\]", comment):
            return (f"count={count[1]}",)
        if query := re.search(r"\[typename\((\w+), ?(\w+)\)\]", comment):
            filled = [f"filled={each.name}" for each in siblings if each.name.endswith("SizeRet")]
            return (f"count={query[2]}", *filled, f"select={query[1]}")
        return ()
