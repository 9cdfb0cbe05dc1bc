"""The README and the pages of docs/, held against the program."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import rules_page
from support import BUILD, ROOT, XPUTRACE, compile_program, pocl_environment, record, run, tool

README = (ROOT / "README.md").read_text()
PAGES = set((ROOT / "docs").glob("*.md"))
WITH_COMMANDS = "recording log summary diff ci filters windows clusters report exports rcp"


def test_the_page_of_rules_has_the_command_s_text():
    page = rules_page.PAGE.read_text()
    assert page == rules_page.refreshed(page), "run tests/rules_page.py"


def blocks(language, page=README):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page, re.M | re.S)
    return [text for kind, text in found if kind == language]


def shown_commands(program, page=README):
    lines = [line for block in blocks("sh", page) for line in block.splitlines()]
    return [line for line in lines if line.split()[:1] == [program]]


def as_a_reader(line):
    env = pocl_environment(PATH=f"{XPUTRACE.parent}:{Path.cwd()}:/usr/bin:/bin")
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


@pytest.fixture(scope="module")
def reader_s_folder(tmp_path_factory):
    """Has the programs, recordings and files that the pages name. Each program is the demo."""
    folder = tmp_path_factory.mktemp("reader")
    demo = compile_program(ROOT / "examples" / "demo.c")
    for name in ("app", "ctest", "python"):
        shutil.copy(demo, folder / name)
    for rank in (0, 13):
        step = pocl_environment(SLURM_JOB_ID=1, SLURM_STEP_ID=0, SLURM_PROCID=rank)
        record(folder / "job.data", demo, env=step)
    record(folder / "xputrace.data", demo)
    for name in ("before.data", "after.data", "main.data"):
        shutil.copytree(folder / "xputrace.data", folder / name)
    for name in ("session.atp", "old.atp", "new.atp"):
        shutil.copy(ROOT / "tests" / "traces" / "mixed.atp", folder / name)
    (folder / "rules.txt").write_text("APITrace.APIRules.RefTracker=False\n")
    return folder


@pytest.mark.parametrize("name", WITH_COMMANDS.split())
def test_a_page_s_commands_run(reader_s_folder, name):
    """But those for a server, which test_windows.py has."""
    shutil.copytree(reader_s_folder, ".", dirs_exist_ok=True)
    lines = shown_commands("xputrace", (ROOT / "docs" / f"{name}.md").read_text())
    assert lines
    for line in (line for line in lines if not re.search("server|resume", line)):
        result = as_a_reader(line)
        allowed = (0, 1) if line.split()[1] in ("check", "diff") else (0,)
        assert result.returncode in allowed and "xputrace: error" not in result.stderr, line


def test_the_library_s_example_builds_and_runs():
    run("cmake", "--install", BUILD, "--prefix", "tree")
    Path("app.c").write_text(blocks("c", (ROOT / "docs" / "library.md").read_text())[0])
    run(tool("gcc"), "app.c", "-Itree/include", "-Ltree/lib", "-lxputrace", "-Wl,-rpath,tree/lib")
    record("xputrace.data", compile_program(ROOT / "examples" / "demo.c"))
    assert run("./a.out").stdout == "clEnqueueReadBuffer failed\n"


def test_the_readme_s_make_targets_exist():
    """test_install.py runs each but `make test`, which is what runs this."""
    lines = shown_commands("make")
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)
        assert "cmake" in run(*words, "--dry-run", f"--directory={ROOT}").stdout


def without_code(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """Each one's file and anchor."""
    prose = re.sub(r"`[^`\n]*`", "", without_code(page))
    found = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)]*)\)", prose)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_code(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings}


def test_no_link_is_broken():
    for page in (ROOT / "README.md", *PAGES):
        for file, anchor in links(page):
            assert file.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(file), f"{page.name}: {file.name}#{anchor}"


def test_each_page_is_two_links_from_the_readme_at_most():
    listed = {file for file, _ in links(ROOT / "README.md")} & PAGES
    assert PAGES - listed - {file for page in listed for file, _ in links(page)} == set()
