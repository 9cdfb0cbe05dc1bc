"""The demo, and an installed tree."""

import os

from support import BUILD, ROOT, compile_program, pocl_environment, run


def test_the_demo_shows_its_faults_and_succeeds():
    output = run(ROOT / "scripts" / "demo", env=pocl_environment(XPUTRACE_BUILD=BUILD)).stdout
    assert "2 x 21 = 42" in output
    for rule in ("memory-leak", "object-leak", "out-of-bounds"):
        assert f"error[{rule}]" in output


def test_an_installed_tree_works_after_a_move(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    os.rename("first", "moved here")
    os.symlink("moved here/bin/xputrace", "link")
    program = compile_program("opencl_processes.c")
    script = 'echo "$OPENCL_LAYERS"; "$0" marks 1'
    result = run("./link", "log", "--", "sh", "-c", script, program, env=pocl_environment())
    assert result.stdout.startswith(str(tmp_path / "moved here"))
    assert "clGetPlatformInfo(platform#1" in result.stderr
