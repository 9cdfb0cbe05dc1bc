"""What a C header declares, with its types spelled as descriptions spell them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .compiler import Node, Source
from .description import Declaration, Line, Words

BUILT_IN = {
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)},
    "unsigned char": "u8",
    "int": "i32",
    "unsigned int": "u32",
    "intptr_t": "i64",
    "uintptr_t": "u64",
    "float": "f32",
    "double": "f64",
    "_Bool": "bool",
}
SIZE_T = Declaration("alias", "size_t", ("u64",))


def spell(c_type: str) -> str:
    """`const uint32_t *` becomes `u32*`, and a pointer to a function `void*`."""
    if "(" in c_type:
        return "void*"
    plain = re.sub(r"\b(const|struct|union|enum)\b", "", c_type)
    base = re.split(r"[*\[]", plain)[0]
    return BUILT_IN.get(base.strip(), base.strip()) + plain[len(base) :].replace(" ", "")


@dataclass(frozen=True)
class Member:
    """A parameter, field or enumerator. `offset` is where its name stands in its file."""

    name: str
    type: str
    offset: int


Tagger = Callable[[Member, list[Member]], Words]


def untagged(member: Member, siblings: list[Member]) -> Words:
    return ()


def members(node: Node, kind: str) -> list[Member]:
    found = []
    children = node.get("inner", [])
    for index, child in enumerate(children):
        if child["kind"] != kind:
            continue
        if "name" in child:
            c_type = spell(child["type"]["qualType"])
            found.append(Member(child["name"], c_type, child["loc"]["offset"]))
        else:
            # An unnamed union gives one field two names, and the later is the current one.
            found.append(members(children[index - 1], kind)[-1])
    return found


class Header:
    """The declarations whose names match `pattern`."""

    def __init__(self, source: Source, pattern: str) -> None:
        self.typedefs: dict[str, str] = {}
        self.enums: dict[str, list[Member]] = {}
        self.records: dict[str, tuple[str, list[Member]]] = {}
        self.functions: dict[str, tuple[str, list[Member]]] = {}
        tree = source.syntax_tree()
        bodies = {node["id"]: node for node in tree if "inner" in node}
        for node in tree:
            if re.fullmatch(pattern, node.get("name", "")):
                self._add(node, bodies)
        self.numbers = source.evaluate(self._expressions())

    def _add(self, node: Node, bodies: dict[str, Node]) -> None:
        name = node["name"]
        if node["kind"] == "FunctionDecl":
            result = spell(node["type"]["qualType"].partition("(")[0])
            self.functions[name] = (result, members(node, "ParmVarDecl"))
        elif node["kind"] == "TypedefDecl":
            body = bodies.get(node["inner"][0].get("ownedTagDecl", {}).get("id"))
            if body is None:
                self.typedefs[name] = spell(node["type"]["qualType"])
            elif body["kind"] == "EnumDecl":
                self.enums[name] = members(body, "EnumConstantDecl")
            else:
                self.records[name] = (body["tagUsed"], members(body, "FieldDecl"))

    def _expressions(self) -> list[str]:
        wanted = [value.name for values in self.enums.values() for value in values]
        for name, (_, fields) in self.records.items():
            wanted += [f"sizeof({name})", *(f"offsetof({name}, {each.name})" for each in fields)]
        return wanted

    def offset(self, record: str, field: Member) -> int:
        return self.numbers[f"offsetof({record}, {field.name})"]

    def record(self, name: str, tags: Tagger = untagged) -> Declaration:
        kind, fields = self.records[name]
        lines = [
            Line(("field", str(self.offset(name, each)), each.type, each.name), tags(each, fields))
            for each in fields
        ]
        return Declaration(kind, name, (str(self.numbers[f"sizeof({name})"]),), lines)

    def function(self, name: str, words: Words, tags: Tagger = untagged) -> Declaration:
        result, params = self.functions[name]
        lines = [Line(("param", each.type, each.name), tags(each, params)) for each in params]
        return Declaration("function", name, (result, *words), lines)
