"""A description as xputrace's own parser reads it, and the checks that need no header.

Each check yields one sentence per fault.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Item = dict[str, Any]

FILES = ("interface.api", "shapes.api", "meaning.api")

# What a word in a function's name promises, unless the function matches the exception.
PROMISES = (
    (r"Retain", {"retains"}, None),
    # Commands release objects to another API, and urUSMReleaseExp undoes an import.
    (r"Release", {"releases", "destroys"}, r"clEnqueueRelease.*|urUSMReleaseExp|.*Callback"),
    (r"Destroy", {"destroys"}, None),
    (r"Free", {"frees", "destroys"}, None),
    (r"Alloc", {"allocates", "creates"}, r".*AllocInfo.*"),
    (r"Create", {"creates"}, None),
    (r"Enqueue", {"enqueues"}, None),
    (r"^clCommand|Append", {"appends"}, None),
    (r"SetKernelArg|KernelSetArg", {"sets-argument"}, None),
    (r"NDRangeKernel|KernelLaunch", {"launches"}, r".*Update.*"),
    (r"Get.*Info", {"probes"}, None),
)
COUNTS = r"[nN]um(?!_mip_levels|MipLevel|_?[sS]amples).*|.*Count|work_dim|.*[wW]orkDim"


class Description:
    def __init__(
        self, conformance: Path, folder: Path, version: str = "", files: tuple[str, ...] = FILES
    ) -> None:
        command = [str(conformance), version, *(str(folder / file) for file in files)]
        dump = json.loads(subprocess.check_output(command))
        self.aliases: dict[str, str] = dump["aliases"]
        self.types: dict[str, Item] = {each["name"]: each for each in dump["types"]}
        self.functions: list[Item] = [each for each in dump["functions"] if not each["note"]]

    def target(self, member: Item) -> Item | None:
        """The type that a pointer leads to."""
        kind = self.types[member["type"]]
        return self.types[kind["target"]] if kind["kind"] == "pointer" else None

    def member_lists(self) -> Iterator[tuple[str, list[Item]]]:
        yield from ((each["name"], each["params"]) for each in self.functions)
        yield from ((each["name"], each["fields"]) for each in self.types.values())


def subjects(function: Item, *verbs: str) -> set[str]:
    return {effect.get("subject") for effect in function["effects"] if effect["verb"] in verbs}


def accounted_for(function: Item) -> set[str]:
    """The handles and addresses that a function is said to hand out."""
    events = {effect.get("signals") for effect in function["effects"]}
    return subjects(function, "creates", "lends", "allocates") | events


def unannotated_handles(description: Description) -> Iterator[str]:
    for function in description.functions:
        for member in (function["result"], *function["params"]):
            handed_out = description.target(member) or description.types[member["type"]]
            is_handle = member["output"] and handed_out["kind"] == "handle"
            if is_handle and member["name"] not in accounted_for(function):
                yield f"{function['name']} hands out {member['name']} without saying so"


def broken_promises(description: Description) -> Iterator[str]:
    for function in description.functions:
        name = function["name"]
        for word, verbs, exception in PROMISES:
            promised = re.search(word, name) and not (exception and re.fullmatch(exception, name))
            if promised and not subjects(function, *verbs):
                yield f"{name} lacks {' or '.join(sorted(verbs))}"


def unordered_commands(description: Description) -> Iterator[str]:
    """A wait list or a blocking flag that the model misses would show as a false race."""
    for function in description.functions:
        for effect in (each for each in function["effects"] if each["verb"] == "enqueues"):
            for name in (param["name"] for param in function["params"]):
                orders = re.fullmatch(r"blocking.*|event_(wait_)?list|phEventWaitList", name)
                if orders and name not in effect.values():
                    yield f"{function['name']} ignores {name}"


def untyped_answers(description: Description) -> Iterator[str]:
    for owner, members in description.member_lists():
        types = {member["name"]: member["type"] for member in members}
        for member in members:
            if member["name"] in ("param_value", "pPropValue") and "select" not in member:
                yield f"{owner} does not say what selects the type of {member['name']}"
            selector = member.get("chain") or types.get(member.get("select"))
            if selector and description.target(member):
                for constant in description.types[selector]["constants"]:
                    if "of" not in constant:
                        yield f"{constant['name']} has no `of`"
    for each in description.types.values():
        if each["kind"] == "union":
            yield from (f"{f['name']} has no `when`" for f in each["fields"] if "when" not in f)


def idle_counts(description: Description, counts: str = COUNTS) -> Iterator[str]:
    """A count that no array names means that only the array's first element is recorded."""
    for owner, members in description.member_lists():
        used = {member.get("count") for member in members}
        for member in members:
            is_count = re.fullmatch(counts, member["name"]) and not description.target(member)
            if is_count and member["name"] not in used:
                yield f"{owner} has no array counted by {member['name']}"


def faults_of_meaning(description: Description) -> list[str]:
    checks = (
        unannotated_handles,
        broken_promises,
        unordered_commands,
        untyped_answers,
        idle_counts,
    )
    return sorted({fault for check in checks for fault in check(description)})
