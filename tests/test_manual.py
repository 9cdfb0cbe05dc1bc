"""The README and the pages of docs/, held against the program."""

import re
import shlex
import shutil
from pathlib import Path

import rules_page
from support import ROOT, XPUTRACE, compile_program, pocl_environment, run, tool

README = (ROOT / "README.md").read_text()


def test_the_page_of_rules_has_the_command_s_text():
    page = rules_page.PAGE.read_text()
    assert page == rules_page.refreshed(page), "run tests/rules_page.py"


def blocks(language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", README, re.M | re.S)
    return [text for kind, text in found if kind == language]


def shown_commands(program):
    lines = [line for block in blocks("sh") for line in block.splitlines()]
    return [line for line in lines if line.split()[:1] == [program]]


def as_a_reader(line):
    env = pocl_environment(PATH=f"{XPUTRACE.parent}:/usr/bin:/bin")
    return run("sh", "-c", line, env=env, status=None)


def test_the_readme_s_finding_is_what_check_prints():
    shutil.copytree(ROOT / "examples", "examples")
    run(tool("gcc"), "-g", "-o", "demo", "examples/demo.c", "-lOpenCL")
    command, _, shown = blocks("")[0].partition("\n")
    assert "error[" in shown
    assert shown in as_a_reader(command.removeprefix("$ ")).stderr


def test_the_readme_s_commands_run():
    """On the demo, which has faults."""
    shutil.copy(compile_program(ROOT / "examples" / "demo.c"), "app")
    for name in ("old.data", "new.data"):
        assert as_a_reader(f"xputrace record -o {name} ./app").returncode == 0
    lines = shown_commands("xputrace")
    assert len(lines) > 5
    for line in lines:
        result = as_a_reader(line)
        assert result.returncode == (line.split()[1] == "check"), f"{line}\n{result.stderr}"
        assert "xputrace: " not in result.stderr or line.split()[1] == "report", line
    assert Path("xputrace.html").exists()


def test_the_readme_s_make_targets_exist():
    """test_install.py runs what they do; `make test` is what runs this."""
    lines = shown_commands("make")
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)
        assert "cmake" in run(*words, "--dry-run", f"--directory={ROOT}").stdout


def test_the_readme_links_every_page_and_no_link_is_broken():
    pages = sorted((ROOT / "docs").glob("*.md"))
    assert [page.name for page in pages if f"(docs/{page.name}" not in README] == []
    for page in (ROOT / "README.md", *pages):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
