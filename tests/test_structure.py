"""The source keeps the shape that docs/architecture.md describes."""

import re

import pytest
from support import ROOT, run, tool

# A folder includes only itself and those before it.
ORDER = ["src/base", "src/text", "src/schema", "src/format", "generator", "src/gate"]
ORDER += ["src/recorder", "src/symbols", "src/model", "src/rules", "src/views", "src/library"]
ORDER += ["src/cli", "packaging"]
# These are loaded into the program, where they link nothing of the rest.
INJECTED = ("src/gate", "src/recorder")
TOKEN = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
# What a rule shows to its reader may name any function.
PROSE = re.compile(r'\.(?:explanation|wrong|right) =(?:\s*"(?:\\.|[^"\\\n])*")+')


def sources(folder):
    found = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".S")]
    assert found, folder
    return sorted(found)


def foreign_includes(folder):
    """Each file, with a header of another folder that it includes, and that folder."""
    for path in sources(folder):
        for name in re.findall(r'^#\s*include "(.+)"', path.read_text(), re.M):
            for header in ((path.parent / name).resolve(), ROOT / "src" / name):
                for owner in ORDER:
                    if owner != folder and header.is_relative_to(ROOT / owner) and header.exists():
                        yield str(path.relative_to(ROOT)), name, owner


def test_every_folder_has_its_place_in_the_order():
    folders = {f"src/{path.name}" for path in (ROOT / "src").iterdir() if path.is_dir()}
    assert folders <= set(ORDER)


def test_includes_point_one_way():
    assert any(owner == "src/model" for *_, owner in foreign_includes("src/rules"))
    backwards = [
        (path, name)
        for place, folder in enumerate(ORDER)
        for path, name, owner in foreign_includes(folder)
        if owner not in ORDER[:place]
    ]
    assert backwards == []


def test_readers_know_the_recorder_only_by_its_recording():
    readers = [folder for folder in ORDER if folder not in (*INJECTED, "src/cli")]
    found = [each for folder in readers for each in foreign_includes(folder)]
    assert [each for each in found if each[2] in INJECTED] == []


def function_names():
    descriptions = "".join(path.read_text() for path in ROOT.glob("api/*/interface.api"))
    return set(re.findall(r"^function (\w+)", descriptions, re.M))


def named_functions(code, names):
    """Words in strings that are a function's name or its start, such as `cuMem`; names in SYCL's
    namespace; and whatever a function's name is searched for."""
    strings = [token for token in TOKEN.findall(PROSE.sub("", code)) if token[0] == '"']
    searched = re.findall(r'str\w+\([\w>()*-]*function\)?->name, "(\w+)"', code)
    searched += re.findall(r'strstr\(name, "([A-Z]\w+)"', code)
    return searched + [
        word
        for word in re.findall(r"(?:sycl::)?\w*", " ".join(strings))
        if word in names
        or word.startswith("sycl::")
        or (re.match(r"[a-z]+[A-Z]", word) and any(name.startswith(word) for name in names))
    ]


def test_a_named_function_is_noticed():
    code = '/* "clFlush" */ f("clFinish", \'"\', "cuMem", "zeppelin"); .wrong = "a" "clFlush"'
    code += '; strstr(function->name, "Info"); g("sycl::")'
    assert named_functions(code, function_names()) == ["Info", "clFinish", "cuMem", "sycl::"]


def test_no_rule_or_view_names_a_function_of_an_api():
    """What a function means belongs in its description, in api/. A note is xputrace's own."""
    names = function_names()
    found = {
        str(path.relative_to(ROOT)): words
        for folder in ("src/model", "src/rules", "src/views")
        for path in sources(folder)
        if (words := named_functions(path.read_text(), names))
    }
    assert found == {}


def test_every_word_of_the_vocabulary_is_both_said_and_heard():
    """A word that no description has, or that no code reads, only misleads."""
    header = (ROOT / "src/schema/meaning.h").read_text()
    said = {
        word.split("=")[0]
        for path in ROOT.glob("api/*/meaning.api")
        for line in re.findall(r"^ +(.*)", path.read_text(), re.M)
        for word in line.split()
    }
    code = "".join(path.read_text() for folder in ORDER for path in sources(folder))
    heard = set(re.findall(r"\b(?:KEY_|VERB_BIT\(|VERB_)(\w+)", code))
    manual = (ROOT / "docs/descriptions.md").read_text()
    words = re.findall(r'X\((\w+), "(.+?)"\)', header)
    assert len(words) > 100
    assert [word for name, word in words if word not in said or name not in heard] == []
    assert [word for _, word in words if not re.search(f"`{word}[`=]", manual)] == []


def test_each_api_has_record_kinds_of_its_own():
    """The generator sees one description at a time, so it cannot tell."""
    hooks = [path.read_text() for path in ROOT.glob("api/*/hooks.api")]
    places = {int(re.search(r"^hooks .*place=(\d+)", text, re.M)[1]) for text in hooks}
    assert len(places) == len(hooks) and places <= set(range(7))


@pytest.mark.parametrize("page", ["adding-a-rule.md", "adding-an-export.md"])
def test_the_code_of_a_how_to_compiles(page):
    code = re.search(r"```c\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
    flags = ("-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-I", ROOT / "src")
    run(tool("gcc"), *flags, "-x", "c", "-", input=code)
