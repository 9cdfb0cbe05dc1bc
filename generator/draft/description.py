"""The lines of a description: how they are held, merged across versions and printed."""

from dataclasses import dataclass, field, replace

Words = tuple[str, ...]

VALUED = ("enum", "flags", "properties")
KIND_ORDER = ("alias", "handle", *VALUED, "union", "struct", "function")


class DraftError(Exception):
    """The header holds something that cannot be described."""


@dataclass(frozen=True)
class Line:
    """An indented line: `facts` is what the compiler knows, `tags` what the comments add."""

    facts: Words
    tags: Words = ()


@dataclass(frozen=True)
class Declaration:
    kind: str
    name: str
    words: Words = ()
    lines: list[Line] = field(default_factory=list)

    def identity(self) -> tuple[object, ...]:
        """Equal for two versions that one declaration can serve."""
        layout = () if self.kind in VALUED else tuple(line.facts for line in self.lines)
        return (self.kind, self.name, self.words, layout)


def value_line(kind: str, name: str, number: int, tags: Words = ()) -> Line:
    # Headers write bits and registry numbers in hexadecimal, which is what people search for.
    spelled = hex(number) if kind == "flags" or number >= 0x100 else str(number)
    return Line(("value", name, spelled), tags)


def only(present: list[str], versions: list[str]) -> Words:
    return () if present == versions else ("only=" + ",".join(present),)


def merge_values(variants: dict[str, Declaration]) -> list[Line]:
    present: dict[Line, list[str]] = {}
    for version, declaration in variants.items():
        for line in declaration.lines:
            present.setdefault(line, []).append(version)
    lines = [Line(line.facts, line.tags + only(at, list(variants))) for line, at in present.items()]
    return sorted(lines, key=lambda line: int(line.facts[2], 0))


def merge(releases: dict[str, list[Declaration]]) -> list[Declaration]:
    """One list for all releases (oldest first), with `only=` on just what differs."""
    groups: dict[tuple[object, ...], dict[str, Declaration]] = {}
    for version, declarations in releases.items():
        for declaration in declarations:
            groups.setdefault(declaration.identity(), {})[version] = declaration
    merged = []
    for variants in groups.values():
        # Vendors mend their tags over time, so the newest ones stand for all.
        newest = list(variants.values())[-1]
        lines = merge_values(variants) if newest.kind in VALUED else newest.lines
        words = newest.words + only(list(variants), list(releases))
        merged.append(replace(newest, words=words, lines=lines))
    return merged


def render(preamble: list[str], declarations: list[Declaration]) -> str:
    """Sorted by name, so that a new header gives a short diff and variants stand together."""
    text = list(preamble)
    previous = ""
    for each in sorted(declarations, key=lambda each: (KIND_ORDER.index(each.kind), each.name)):
        if each.kind != previous or each.kind not in ("alias", "handle"):
            text.append("")
        previous = each.kind
        text.append(" ".join((each.kind, each.name, *each.words)))
        text += ["    " + " ".join(line.facts + line.tags) for line in each.lines]
    return "\n".join(text) + "\n"
