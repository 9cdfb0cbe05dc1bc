"""What a C header declares, with its types spelled as descriptions spell them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from .compiler import Node, Source
from .description import Declaration, Line, Words

BUILT_IN = {
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)},
    "unsigned char": "u8",
    "unsigned short": "u16",
    "int": "i32",
    "unsigned int": "u32",
    "long long": "i64",
    "unsigned long long": "u64",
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
    c_type: str


Tagger = Callable[[Member, list[Member]], Words]


def untagged(member: Member, siblings: list[Member]) -> Words:
    return ()


def member_of(node: Node) -> Member:
    c_type = node["type"]["qualType"]
    return Member(node["name"], spell(c_type), node["loc"]["offset"], c_type)


def type_of_field(record: str, field: str) -> str:
    return f"__typeof__((({record} *)0)->{field})"


def members(node: Node, kind: str) -> list[Member]:
    found = []
    children = node.get("inner", [])
    for index, child in enumerate(children):
        if child["kind"] != kind:
            continue
        if "name" in child:
            found.append(member_of(child))
        else:
            # An unnamed union gives one field two names, and the later is the current one.
            found.append(members(children[index - 1], kind)[-1])
    return found


class Header:
    """The declarations whose names match `pattern`.

    A struct or union that is defined inside another is named `OUTER_FIELD`. `unions` has a field
    name for the unnamed union of some records.
    """

    def __init__(self, source: Source, pattern: str, unions: dict[str, str] | None = None) -> None:
        self._unions = unions or {}
        self._inner_types = ""  # C text that declares the names that are made here
        self._first_fields: dict[str, str] = {}  # of the unnamed unions, by their type's name
        self.typedefs: dict[str, str] = {}
        self.enums: dict[str, list[Member]] = {}
        self.records: dict[str, tuple[str, list[Member]]] = {}
        self.functions: dict[str, tuple[str, list[Member]]] = {}
        tree = source.syntax_tree()
        bodies = {node["id"]: node for node in tree if "inner" in node}
        for node in tree:
            if re.fullmatch(pattern, node.get("name", "")):
                self._add(node, bodies)
        self.numbers = replace(source, text=source.text + self._inner_types).evaluate(
            self._expressions()
        )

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
                self._add_record(name, body)

    def _add_record(self, name: str, body: Node) -> None:
        children = body["inner"]
        fields = members(body, "FieldDecl")
        places = [index for index, child in enumerate(children) if child["kind"] == "FieldDecl"]
        for number, place in enumerate(places):
            inner = children[place - 1]
            if place == 0 or not inner.get("completeDefinition"):
                continue
            if "name" in children[place]:
                fields[number] = self._add_inner(name, fields[number], inner)
            elif name in self._unions:
                fields[number] = self._add_unnamed(name, fields[number], inner)
        self.records[name] = (body["tagUsed"], fields)

    def _add_inner(self, outer: str, field: Member, body: Node) -> Member:
        name = f"{outer}_{field.name}"
        self._inner_types += f"typedef {type_of_field(outer, field.name)} {name};\n"
        self._add_record(name, body)
        return replace(field, type=name)

    def _add_unnamed(self, outer: str, field: Member, body: Node) -> Member:
        name = f"{outer}_{self._unions[outer]}"
        choices = [each.name for each in members(body, "FieldDecl")]
        twins = "".join(f"{type_of_field(outer, each)} {each};" for each in choices)
        self._inner_types += f"typedef union {{{twins}}} {name};\n"
        self._first_fields[name] = choices[0]
        self._add_record(name, body)
        return replace(field, name=self._unions[outer], type=name)

    def _offset_of(self, record: str, field: Member) -> str:
        return f"offsetof({record}, {self._first_fields.get(field.type, field.name)})"

    def _expressions(self) -> list[str]:
        wanted = [value.name for values in self.enums.values() for value in values]
        for name, (_, fields) in self.records.items():
            wanted += [f"sizeof({name})", *(self._offset_of(name, each) for each in fields)]
        return wanted

    def offset(self, record: str, field: Member) -> int:
        return self.numbers[self._offset_of(record, field)]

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
