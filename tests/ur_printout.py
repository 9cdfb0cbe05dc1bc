"""Reads calls as Unified Runtime's own printer writes them, and compares them with the export's."""

import re
from typing import NamedTuple

ADDRESS = re.compile("0x[0-9a-f]+")
# The printer shows only these pointers' addresses, and the export shows the bytes behind them.
DATA = {
    ("urKernelSetArgValue", "pArgValue"),
    ("urEnqueueUSMFill", "pPattern"),
    ("urProgramCreateWithIL", "pIL"),
}


class Target(NamedTuple):
    """What a pointer leads to."""

    value: object


def split(text):
    """At the commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for position, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        if character == "," and not depth:
            parts.append(text[start:position].strip())
            start = position + 1
    return [*parts, text[start:].strip()] if text else []


def parse_fields(text):
    pairs = (part.removeprefix(".").split(" = ", 1) for part in split(text))
    return {name: parse_value(value) for name, value in pairs}


def parse_value(text):
    if match := re.fullmatch(r"0x[0-9a-f]+ \((.*)\)", text):
        return Target(parse_value(match[1]))
    if match := re.fullmatch(r"\(struct \w+\)\{(.*)\}", text):
        return parse_fields(match[1])
    if match := re.fullmatch(r"(?:0x[0-9a-f]+ )?\{(.*)\}", text):
        return [parse_value(part) for part in split(match[1])]
    return None if text == "nullptr" else text


def scalars_agree(printed, ours, same_run):
    if isinstance(ours, bool):
        # Releases before 2025.3 print a ur_bool_t as a character.
        return printed in (str(int(ours)), str(ours).lower(), chr(ours))
    if ADDRESS.fullmatch(str(ours)) and re.fullmatch(r"0x[0-9a-f]+|[1-9]\d*", printed):
        return not same_run or int(printed, 0) == int(ours, 16)
    return printed.replace(" | ", "|") == str(ours)


def agree(printed, ours, same_run):
    if isinstance(printed, Target):
        # Of an array that its header does not mark as one, the printer shows the first element.
        return agree(printed.value, ours[0] if isinstance(ours, list) else ours, same_run)
    if isinstance(printed, dict):
        return (
            isinstance(ours, dict)
            and list(printed) == list(ours)
            and all(agree(printed[key], ours[key], same_run) for key in printed)
        )
    if isinstance(printed, list):
        ours = ours or []
        return len(printed) == len(ours) and all(
            agree(one, other, same_run) for one, other in zip(printed, ours, strict=True)
        )
    if printed is None or ours is None:
        return printed is ours
    return scalars_agree(printed, ours, same_run)


def call_agrees(arguments, result, call, same_run):
    """Addresses are compared if both saw the same run; otherwise only whether they are null."""
    if result != call["result"] or list(arguments) != list(call["args"]):
        return False
    for name, printed in arguments.items():
        ours = call["args"][name]
        # The printer also shows what a failed call left in its outputs.
        is_unread = result != "UR_RESULT_SUCCESS" and ADDRESS.fullmatch(str(ours))
        if (call["name"], name) in DATA or (is_unread and isinstance(printed, Target)):
            if (printed is None) != (ours is None):
                return False
        elif not agree(printed, ours, same_run):
            return False
    return True
