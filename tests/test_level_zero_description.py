"""The description of Level Zero agrees with Debian's headers, and has every function of the loader.

Those headers are of an older version, and are held to what they have. XPUTRACE_LEVEL_ZERO_INCLUDE
names a folder with the headers that the description was drafted from, which must have all of it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from descriptions import Description, idle_counts, subjects, unannotated_handles, untyped_answers
from level_zero import include, newest_loader
from support import ROOT, exports
from vendor_headers import (
    Header,
    constant_claim,
    constant_names,
    layout_claims,
    missing,
    scalar_claims,
    signature_claims,
)

FOLDER = ROOT / "api/level-zero"
NEWEST = os.environ.get("XPUTRACE_LEVEL_ZERO_INCLUDE")
# Inputs that the header does not declare const, and outputs that only shapes.api declares.
MUTABLE_INPUTS = (
    r"ph(WaitEvents|Events|CommandLists|Kernels|Modules|Semaphores)|phDevices|dstptr|pCommandId|"
    r"pHint|pInspectDesc|desc|(signal|wait)Params|pOut|completionValue|deviceAddress"
)
# The ends of these names stand for whatever version the header has.
MOVING = r"\w+_CURRENT|\w+_FORCE_UINT32"
RENAMED_SINCE = {"ZE_FABRIC_VERTEX_EXP_TYPE_SUBEVICE", "ZE_PHYSICAL_MEM_FLAG_TBD"}


def header_claims(description, header):
    """Of the interface alone, since shapes.api gives some members a more telling type."""
    for name, described in description.types.items():
        if name in header.words and name.startswith("ze_"):
            yield from scalar_claims(name, described)
            yield from layout_claims(name, described["fields"])
        for constant in described["constants"]:
            if constant["name"] in header.words and not re.fullmatch(MOVING, constant["name"]):
                yield constant_claim(constant, described)
    for function in description.functions:
        name = function["name"]
        if name in header.prototypes and not name.endswith("ProcAddrTable"):
            yield from signature_claims(function, header, MUTABLE_INPUTS)


def slot_claims(folder, header):
    """The hook replaces entries of the program's dispatch tables by these numbers."""
    text = (folder / "interface.api").read_text()
    for name, getter, slot in re.findall(r"function (\w+) \w+ table=(\w+) slot=(\d+)", text):
        if name not in header.prototypes:
            continue
        table = header.prototypes[getter][2][1].strip(" *")
        entry = re.search(rf"ze_pfn{name[2:]}_t +(\w+);[^}}]*\}} {table};", header.text)
        test = f"offsetof({table}, {entry[1]}) == {slot} * sizeof(void *)" if entry else "0"
        yield test, f"{name} has another slot"


def faults_against(build, folder, headers):
    header = Header("#include <stdbool.h>\n#include <ze_ddi.h>\n", headers)
    description = Description(build / "conformance", folder, files=("interface.api",))
    constants = re.findall(r"\b(ZE_\w+) = ", header.text)
    wanted = {name for name in constants if not re.fullmatch(MOVING, name)} | set(header.prototypes)
    described = constant_names(description) | {each["name"] for each in description.functions}
    claims = [*header_claims(description, header), *slot_claims(folder, header)]
    return missing(wanted - RENAMED_SINCE, described) + header.refuted(claims)


@pytest.fixture(scope="module")
def description(build):
    return Description(build / "conformance", FOLDER)


def test_it_agrees_with_the_headers(build):
    assert faults_against(build, FOLDER, Path(NEWEST) if NEWEST else include()) == []
    if NEWEST:
        command = [sys.executable, "-m", "generator.draft", "level-zero", NEWEST]
        draft = subprocess.check_output(command, cwd=ROOT, text=True)
        assert draft == (FOLDER / "interface.api").read_text()


def test_it_has_every_function_of_the_newest_loader(description):
    # Those that start with zeLoader are between the loader's two halves.
    exported = {name for name in exports(newest_loader()) if re.match(r"ze(?!Loader)[A-Z]", name)}
    described = {each["name"] for each in description.functions if each["name"][2] != "x"}
    assert described == exported


# What a word in a function's name promises.
PROMISES = {
    r"Destroy": "destroys",
    r"Create": "creates",
    r"MemAlloc[DHS]": "allocates",
    r"zeMemFree": "frees",
    r"Append|Execute[A-Z]": "enqueues",
    r"AppendLaunch(?!Multiple)": "launches",
    r"Append\w*(Copy|Fill)": "writes",
    r"Synchronize": "waits",
    r"QueryStatus": "polls",
}


def test_every_call_has_its_meaning(description):
    faults = [*unannotated_handles(description), *untyped_answers(description)]
    faults += idle_counts(description, r"num(\w*Events|\w*Lists|Kernels|Devices|Modules|Ranges)")
    for function in description.functions:
        name = function["name"]
        for word, verb in PROMISES.items():
            if re.search(word, name) and not subjects(function, verb):
                faults.append(f"{name} lacks {verb}")
        for effect in (each for each in function["effects"] if each["verb"] == "enqueues"):
            events = {each["name"] for each in function["params"]} & {
                "phWaitEvents",
                "hSignalEvent",
            }
            faults += (f"{name} ignores {each}" for each in events - set(effect.values()))
    assert faults == []


# A text of interface.api, what replaces it, and the fault that must be found.
# fmt: off
MUTATIONS = [
    ("function zeMemFree ", "note zeMemFree ", "zeMemFree is missing"),
    ("zeGetFenceProcAddrTable slot=4", "zeGetFenceProcAddrTable slot=3",
     "zeFenceReset has another slot"),
    ("param size_t pattern_size", "param u32 pattern_size", "pattern_size has another type"),
    ("struct ze_copy_region_t 24", "struct ze_copy_region_t 32", "has another size"),
    ("field 8 u32 groupCountZ", "field 4 u32 groupCountZ", "groupCountZ lies elsewhere"),
    ("ZE_EVENT_POOL_FLAG_IPC 0x2", "ZE_EVENT_POOL_FLAG_IPC 0x8", "FLAG_IPC has another value"),
]
# fmt: on


def test_mistakes_are_found(build, tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "mutant")
    text = (folder / "interface.api").read_text()
    for old, new, _ in MUTATIONS:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "interface.api").write_text(text)
    found = "\n".join(faults_against(build, folder, include()))
    assert [fault for _, _, fault in MUTATIONS if fault not in found] == []
