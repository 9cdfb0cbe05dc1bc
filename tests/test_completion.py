"""The completions, typed into real shells on a terminal."""

import os
import pty
import re
import select
from contextlib import contextmanager
from pathlib import Path

import help_text
import pytest
from support import BUILD, TIMEOUT, environment, missing, run, started, tool

FOLDER = BUILD / "packaging"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
BASH = ("bash", "--norc", "--noprofile", "-i")
SHELLS = {
    "bash": (BASH, f"source '{FOLDER}/xputrace.bash'"),
    "bash-completion": (BASH, f"source {BASH_COMPLETION}; source '{FOLDER}/xputrace.bash'"),
    "zsh": (("zsh", "-f", "-i"), f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D"),
}


@contextmanager
def shell(name, folder):
    """Gives a function that types arguments, with tabs in them, and returns what they became."""
    (program, *arguments), set_up = SHELLS[name]
    master, terminal = pty.openpty()

    def enter(line):
        os.write(master, f"{line}\n".encode())
        output = ""
        while not (found := re.search(r"<(\d+)<(.*)>>", output)):
            assert select.select([master], [], [], TIMEOUT)[0], output
            output += os.read(master, 65536).decode(errors="replace")
        return found[2]

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = environment(TERM="dumb", HOME=folder, PATH=f"{folder}/bin:/usr/bin:/bin", INPUTRC="/")
    with started(tool(program), *arguments, env=env, cwd=folder, **streams):
        os.close(terminal)
        enter(f'{set_up}; xputrace() {{ echo "<$#<$*>>"; }}; xputrace')
        yield lambda typed: enter(f"xputrace {typed}")
    os.close(master)


@pytest.fixture(scope="module", params=SHELLS)
def complete(request, tmp_path_factory):
    if request.param == "bash-completion" and not BASH_COMPLETION.exists():
        missing("bash-completion")
    folder = tmp_path_factory.mktemp("home")
    for name in ("bin", "first.data", "inputs"):
        (folder / name).mkdir()
    for name in ("bin/solver-of-tests", "inputs/mesh one.txt", "first.txt"):
        (folder / name).touch(0o755)
    with shell(request.param, folder) as function:
        yield function


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("summ\t", "summary"),
        ("help expo\t", "help export"),
        ("--vers\t", "--version"),
        ("solver-of\t", "solver-of-tests"),
        ("./bin/sol\t", "./bin/solver-of-tests"),
        ("--stacks=comm\t", "--stacks=commands"),
        ("check --format sa\t", "check --format sarif"),
        ("summary --format sa\t", "summary --format sa"),
        ("summary --format=c\t", "summary --format=csv"),
        ("check --halt-on-error=s\t", "check --halt-on-error=stop"),
        ("check --halt-on-error inputs/m\t", "check --halt-on-error inputs/mesh one.txt"),
        ("check --disable race,memory-l\t", "check --disable race,memory-leak"),
        ("check --enable adv\t", "check --enable advice"),
        ("log --class memory,lau\t", "log --class memory,launch"),
        ("diff --fail-if=bytes,new-e\t", "diff --fail-if=bytes,new-errors"),
        ("record --api ur,lev\t", "record --api ur,level-zero"),
        ("check --suppressions first.t\t", "check --suppressions first.txt"),
        ("check --keep first\t", "check --keep first.data"),
        ("record -o first\t", "record -o first.data"),
        ("log first.d\t", "log first.data"),
        ("diff first.data first.d\t", "diff first.data first.data"),
        ("check -v -- solver-of\t", "check -v -- solver-of-tests"),
        ("record --job j solver-of\t", "record --job j solver-of-tests"),
        ("log -- solver-of-tests first.t\t", "log -- solver-of-tests first.txt"),
        ("record solver-of-tests --stac\t", "record solver-of-tests --stac"),
        ("solver-of-tests first.t\t", "solver-of-tests first.txt"),
        ("doctor --stac\t", "doctor --stac"),
        ("sycl-trace solver-of\t", "sycl-trace solver-of-tests"),
    ],
)
def test_a_word_is_completed_for_its_place(complete, typed, expected):
    assert complete(typed).rstrip("/") == expected


def abbreviations(words):
    """Each word that all but its last letter tells from the others, with that start."""
    starts = {word: word[:-1] for word in words}
    return [
        (start, word)
        for word, start in starts.items()
        if sum(other.startswith(start) for other in words) == 1
    ]


def test_all_that_the_help_lists_is_completed(complete):
    places = {"": help_text.commands(), "rules ": list(help_text.rules())}
    for command in help_text.commands():
        places[f"{command} --format "] = help_text.formats(command)
        places[f"{command}  "] = help_text.options(command)
    assert "--baseline" in places["check  "] and "sqlite" in places["export --format "]
    for before, words in places.items():
        for start, word in abbreviations(words):
            assert complete(f"{before}{start}\t").rstrip("=").split() == [*before.split(), word]


def test_shellcheck_passes_the_completion_for_bash():
    run(tool("shellcheck"), "--shell=bash", FOLDER / "xputrace.bash")
