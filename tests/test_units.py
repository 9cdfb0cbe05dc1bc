"""Runs each cmocka executable, and counts each of its cases as a test."""

import functools
import re

import pytest
from support import BUILD, ROOT, environment, run


def table_of(source):
    return re.search(r"struct CMUnitTest tests\[\] = \{(.*?)\};", source.read_text(), re.S)[1]


CASES = [
    (source.stem, case)
    for source in sorted((ROOT / "tests" / "unit").glob("*_test.c"))
    for case in re.findall(r"\((\w+)\)", table_of(source))
]


@functools.cache
def outcome(executable):
    env = environment(CMOCKA_MESSAGE_OUTPUT="STDOUT")
    return run(BUILD / "tests" / "unit" / executable, env=env, status=None)


@pytest.mark.parametrize(("executable", "case"), CASES)
def test_case(executable, case):
    result = outcome(executable)
    if f"[  SKIPPED ] {case}\n" in result.stdout:
        pytest.skip("it does not apply to this machine")
    assert f"[       OK ] {case}\n" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize("executable", sorted({executable for executable, _ in CASES}))
def test_executable_succeeds(executable):
    result = outcome(executable)
    assert result.returncode == 0, result.stdout + result.stderr
