"""Python's files and lines in findings, held against Python's own tracebacks."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from checking import check, check_json, faults, place
from support import (
    CACHE,
    PROGRAMS,
    compile_program,
    line_of,
    missing,
    pocl_environment,
    record,
    system_calls,
)

CALLS = PROGRAMS / "python_calls.py"
NATIVE = "python_native.c"
DEBIAN = "/usr/bin/python3"
VERSIONS = ["3.9", "3.10", "debian", "3.12", "3.13", "3.14"]
DEPTH_LIMIT = 256


def prefix(version):
    path = CACHE / f"python-{version}"
    if not (path / "bin" / "python").exists():
        missing(f"Python {version}", "install micromamba, mamba or conda, then run `make test`")
    return path


def python(version):
    return DEBIAN if version == "debian" else prefix(version) / "bin" / "python"


def failures(*arguments, **options):
    """The findings about the call that the programs make fail, and the ended process."""
    report, process = check_json("--allow-incomplete", *arguments, **options)
    return [f for f in faults(report) if f["call"] == "clCreateBuffer"], process


def python_frames(finding):
    return tuple(
        (frame["file"], frame["line"], frame["function"])
        for frame in finding["stack"]
        if frame["offset"] == "0x0"
    )


def tracebacks(process):
    return [tuple(map(tuple, json.loads(line))) for line in process.stdout.splitlines()]


def line_with(text):
    (number,) = (n for n, line in enumerate(CALLS.read_text().splitlines(), 1) if text in line)
    return number


FAIL = (CALLS.name, line_with("return trace(), "), "fail")


@pytest.mark.parametrize("version", VERSIONS)
def test_every_stack_is_pythons_own_traceback(version):
    found, process = failures("--", python(version), "-I", CALLS, "kinds")
    expected = Counter(tracebacks(process))
    assert expected.total() == 39
    assert {python_frames(finding): finding["count"] for finding in found} == expected
    assert {place(finding["location"]) for finding in found} == {FAIL}


def test_a_deep_stack_keeps_its_innermost_frames():
    (finding,), process = failures("--", DEBIAN, CALLS, "deep")
    assert python_frames(finding) == tracebacks(process)[0][:DEPTH_LIMIT]


@pytest.mark.parametrize("version", VERSIONS)
def test_native_frames_of_the_user_keep_their_place(version):
    """Also under an interpreter that no shipped pattern names."""
    renamed = shutil.copy(python(version), Path.cwd() / "trainer")
    env = pocl_environment(PYTHONHOME="/usr" if version == "debian" else prefix(version))
    library = compile_program(NATIVE, "-g", "-shared", "-fPIC")
    found, _ = failures("--", renamed, CALLS, "called_back", library, env=env)
    direct, back, thread = (
        [place(frame) for frame in finding["stack"] if Path(frame["file"] or "").name in own]
        for own in [(NATIVE, CALLS.name)]
        for finding in found
    )
    native = (NATIVE, line_of(NATIVE, "native"), "fail_natively")
    module = (CALLS.name, line_with("globals()["), "<module>")
    assert direct == [native, (CALLS.name, line_with(".fail_natively("), "called_back"), module]
    assert back == [
        FAIL,
        (CALLS.name, line_with(".call_back("), "<lambda>"),
        (NATIVE, line_of(NATIVE, "back"), "call_back"),
        (CALLS.name, line_with(".call_back("), "called_back"),
        module,
    ]
    assert thread == [native]
    assert [place(finding["location"]) for finding in found] == [native, FAIL, native]


@pytest.mark.parametrize("version", VERSIONS)
def test_calls_go_on_while_the_interpreter_ends(version):
    found, process = failures("--", python(version), CALLS, "ending", status=None)
    assert "spin" in [finding["location"]["function"] for finding in found]
    assert any(not python_frames(finding) for finding in found)
    assert process.returncode in (0, 1), "it may leak, but not crash"


def test_an_interpreter_that_is_loaded_late_and_privately_and_then_unloaded():
    home = prefix("3.12")
    code = "import sys\ndef step():\n    sys.fail(None)\nstep()"
    command = (compile_program(NATIVE), home / "lib" / "libpython3.12.so", code)
    (before, during, after), _ = failures("--", *command, env=pocl_environment(PYTHONHOME=home))
    assert [place(frame) for frame in during["stack"][1:5]] == [
        (NATIVE, line_of(NATIVE, "method"), "fail_for_python"),
        ("<string>", 3, "step"),
        ("<string>", 4, "<module>"),
        (NATIVE, line_of(NATIVE, "run"), "run_python"),
    ]
    assert before["stack"][1]["line"] == line_of(NATIVE, "before")
    assert after["stack"][1]["line"] == line_of(NATIVE, "after")


def pretender(version):
    return compile_program(NATIVE, "-g", "-rdynamic", f'-DPRETENDED_VERSION="{version}"')


def test_an_unknown_release_is_named_once():
    found, process = failures("--", pretender("3.99.1"))
    assert process.stderr.count("Python lines are not shown for Python 3.99.1;") == 1
    assert {finding["location"]["line"] for finding in found} == {line_of(NATIVE, "native")}


@pytest.mark.parametrize("version", ["3.9.0", "3.11.0", "3.14.0"])
def test_memory_that_is_not_as_the_release_says_does_no_harm(version):
    found, _ = failures("--", pretender(version))
    assert sum(finding["count"] for finding in found) == 2001


def test_a_relative_name_is_found_after_the_program_has_left_its_folder():
    name = "d\udce9j\xe0.py"
    Path(name).write_text("import os\nos.chdir('/')\nfail()\n")
    env = pocl_environment(PWD=Path.cwd())
    shown = check("--skip-frames", CALLS.name, "--", DEBIAN, CALLS, "moved", name, env=env).stderr
    assert "    3 | fail()" in shown


@pytest.mark.parametrize(
    "name, is_own",
    [
        ("/venv/lib/python3.12/site-packages/torch/nn/linear.py", False),
        ("/usr/lib/python3/dist-packages/pyopencl/array.py", False),
        ("/usr/lib64/python3.13t/json/decoder.py", False),
        ("/tmp/torchinductor_ada/a5/model.py", False),
        (f"/cache/a5/c{'a5q' * 17}.py", False),
        ("<eval_with_key>.0 from /work/model.py:12 in forward", False),
        ("<frozen runpy>", False),
        ("<string>", False),
        ("<stdin>", True),
        ("<ipython-input-3-5a1f>", True),
        ("/work/lib/python/site.py", True),
    ],
)
def test_whose_code_a_file_is(name, is_own):
    script = Path("train.py").resolve()
    script.write_text(f"exec(compile('fail()', {name!r}, 'exec'))\n")
    (finding,), _ = failures("--skip-frames", CALLS.name, "--", DEBIAN, CALLS, "moved", script)
    assert finding["location"]["file"] == (name if is_own else str(script))


def test_a_pyopencl_program_is_shown_at_its_own_lines():
    program = PROGRAMS / "pyopencl_sum.py"
    record("trace", DEBIAN, program, options=["--stacks=commands"])

    def churn(*options):
        report, _ = check_json(*options, "trace")
        return [place(f["location"]) for f in report["findings"] if f["rule"] == "alloc-churn"]

    line = program.read_text().splitlines().index("    numbers = numbers + 1") + 1
    assert churn() == [(program.name, line, "<module>")]
    assert f"{line} | numbers = numbers + 1" in check("trace").stdout
    assert churn("--own", "*/pyopencl/array.py")[0][0] == "array.py"
    for pattern in ("file=pyopencl_sum.py", "function=__add__ file=pyopencl/array.py"):
        Path("known").write_text(f"alloc-churn {pattern}\n")
        assert churn("--suppressions", "known") == []


def test_a_baseline_holds_when_lines_move_but_not_for_a_new_function():
    script = Path("train.py")
    command = ("--", DEBIAN, CALLS, "moved", script)
    script.write_text("def old():\n    fail()\nold()\n")
    failures(*command)
    Path("findings.json").rename("baseline.json")
    script.write_text("def new():\n    fail()\nnew()\n" + script.read_text())
    (finding,), _ = failures("--baseline", "baseline.json", *command)
    assert finding["stack"][1]["function"] == "new"


def test_a_repeated_stack_makes_no_system_call():
    def cost(count):
        return system_calls(f"trace-{count}", DEBIAN, CALLS, "repeat", count)

    assert cost(20_000) - cost(1) < 1000
