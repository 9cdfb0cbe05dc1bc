"""What `xputrace --help` and `xputrace rules` list."""

import re
from functools import cache

from support import xputrace


def section(text, title):
    return text.partition(f"\n{title}:")[2].partition("\n\n")[0]


@cache
def commands():
    return re.findall(r"^  (\S+)", section(xputrace("--help").stdout, "Commands"), re.M)


@cache
def help_of(command):
    return xputrace(command, "--help").stdout


def options(command):
    """The long ones; none for a command that has another tool's."""
    listed = help_of(command).partition("\nOptions:")[2].partition("\nExamples:")[0]
    return re.findall(r"^  (?:-\w, |    )(--[\w-]+)", listed, re.M)


def formats(command):
    return re.findall(r"\w+", section(help_of(command), "Formats"))


@cache
def rules():
    """Each one's severity, by its id."""
    return dict(line.split()[:2] for line in xputrace("rules").stdout.splitlines())
