"""The man page, as man shows it."""

import re

import help_text
from support import BUILD, XPUTRACE, environment, run, tool


def man_page():
    page = BUILD / "packaging" / "xputrace.1"
    env = environment(LC_ALL="C.UTF-8", MANWIDTH=80)
    return run(tool("man"), "--warnings=w", "--local-file", page, env=env)


def test_man_has_no_warning():
    assert man_page().stderr == ""


def test_the_man_page_has_all_that_the_help_has():
    text = man_page().stdout
    words = " ".join(text.split())
    assert run(XPUTRACE, "--version").stdout.strip() in words
    for command in help_text.commands():
        usage, _, description, *_ = help_text.help_of(command).splitlines()
        for line in (usage.removeprefix("Usage:"), description):
            assert " ".join(line.split()) in words
        for example in help_text.section(help_text.help_of(command), "Examples").splitlines():
            assert example.strip() in text
        for option in help_text.options(command):
            assert re.search(rf"^ +(-\w, )?{option}\b", text, re.M)
    for rule, severity in help_text.rules().items():
        assert f"{rule} ({severity})" in words
