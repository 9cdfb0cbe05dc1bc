"""Writes what `xputrace rules` says of each rule at the end of docs/rules.md:

/usr/bin/python3 tests/rules_page.py
"""

import re
import textwrap

import help_text
from support import ROOT, xputrace

PAGE = ROOT / "docs" / "rules.md"
MARK = "<!-- tests/rules_page.py writes the rest, from src/rules. -->\n"
EXPLAINED = re.compile(r"(\w+)\[.*?\]: (.*?)\n\n(.*?)\n\nWrong:\n(.*?)\nRight:\n(.*)", re.S)


def section(rule):
    text = xputrace("rules", rule).stdout
    severity, summary, explanation, wrong, right = EXPLAINED.fullmatch(text).groups()
    examples = f"// Wrong\n{textwrap.dedent(wrong)}\n// Right\n{textwrap.dedent(right)}"
    heading = f"### {rule}\n\n**{severity.capitalize()}:** {summary}."
    return f"\n{heading}\n\n{explanation}\n\n```cpp\n{examples}```\n"


def table():
    rows = {}
    for rule, severity in help_text.rules().items():
        rows.setdefault(severity, []).append(f"[`{rule}`](#{rule})")
    lines = [f"| {severity} | {', '.join(links)} |\n" for severity, links in rows.items()]
    return "\n| Severity | Rules |\n| --- | --- |\n" + "".join(lines)


def refreshed(page):
    return page.partition(MARK)[0] + MARK + table() + "".join(map(section, help_text.rules()))


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text()))
