"""The demo, and each way to install: outside the checkout, for a user who is not root."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import cuda_driver
import pytest
from checking import faults, place
from support import (
    BUILD,
    CACHE,
    ROOT,
    compile_program,
    environment,
    line_of,
    missing,
    pocl_environment,
    run,
    tool,
)

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
LEAKY = "installed_leak.c"
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so|ld-linux|linux-vdso")
MANUAL = ("man/man1/xputrace.1*", "bash-completion/completions/xputrace", "zsh/*/_xputrace")


def empty_home():
    """Not among pytest's folders, which only their owner may enter."""
    with tempfile.TemporaryDirectory(prefix="xputrace home ", dir="/tmp") as folder:
        os.chown(folder, NOBODY.get("user", -1), NOBODY.get("group", -1))
        yield Path(folder)


home = pytest.fixture(empty_home, name="home")
cluster_home = pytest.fixture(empty_home, name="cluster_home", scope="module")


def as_user(home, *command, variables=None, **options):
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", **(variables or {})}
    return run(*command, cwd=home, env=env, **NOBODY, **options)


def findings(home, xputrace, *command, variables):
    options = ("--format=json", "-o", "findings.json")
    as_user(home, xputrace, "check", *options, "--", *command, variables=variables, status=1)
    assert (home / "findings.json").stat().st_uid != 0
    report = json.loads((home / "findings.json").read_text())
    return [(each["rule"], place(each["location"])) for each in faults(report)]


def assert_finds_the_leak(home, prefix):
    program = shutil.copy(compile_program(LEAKY), home)
    pocl = {"OCL_ICD_VENDORS": pocl_environment()["OCL_ICD_VENDORS"]}
    found = findings(home, prefix / "bin" / "xputrace", program, variables=pocl)
    assert found == [("memory-leak", (LEAKY, line_of(LEAKY, "leak"), "main"))]


def assert_has_the_manual(prefix):
    for pattern in (*MANUAL, "doc/xputrace/docs/install.md*"):
        assert list((prefix / "share").glob(pattern)), pattern


def unoptimised():
    """Such a build takes a fifth of the time. The outer make's flags are not for this one."""
    return environment(CMAKE_BUILD_TYPE="None", MAKEFLAGS="")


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


def test_the_readme_s_targets_in_a_clone_from_a_git_url(home):
    if not (ROOT / ".git").exists():
        missing("a git repository", "clone the project")
    tool("dpkg-shlibdeps")
    # The user may not be able to read the checkout.
    run(tool("git"), "clone", "--quiet", "--bare", f"file://{ROOT}", home / "xputrace.git")
    run("chown", "--recursive", f"--reference={home}", home)
    as_user(home, "git", "clone", "--quiet", f"file://{home}/xputrace.git", "source")
    variables = {
        "CMAKE_BUILD_TYPE": "None",
        "OCL_ICD_VENDORS": pocl_environment()["OCL_ICD_VENDORS"],
    }
    make = ("make", "-C", "source", "demo", "deb", "install", f"PREFIX={home}/.local")
    assert "error[memory-leak]" in as_user(home, *make, variables=variables, timeout=1800).stdout
    assert list(home.glob("source/build/xputrace_*.deb"))
    shutil.rmtree(home / "source")
    assert_finds_the_leak(home, home / ".local")
    assert_has_the_manual(home / ".local")


@pytest.fixture(scope="module")
def deb():
    tool("dpkg-shlibdeps")
    return run(ROOT / "scripts" / "pack-deb", env=environment(XPUTRACE_BUILD=BUILD)).stdout.strip()


def test_the_deb_finds_a_leak(deb, home):
    run("dpkg-deb", "--extract", deb, home / "root")
    assert_finds_the_leak(home, home / "root" / "usr")
    assert_has_the_manual(home / "root" / "usr")


def needed_by(path):
    return re.findall(r"NEEDED +(\S+)", run("objdump", "--private-headers", path).stdout)


def binaries(prefix):
    return [prefix / "bin" / "xputrace", *prefix.glob("lib/*.so.*"), *prefix.glob("lib/*/*.so*")]


def test_the_deb_depends_on_the_packages_of_its_libraries(deb):
    run("dpkg-deb", "--extract", deb, "root")
    libraries = {name for path in binaries(Path("root/usr")) for name in needed_by(path)}
    pattern = f"*/{run('gcc', '-print-multiarch').stdout.strip()}/"
    owners = run("dpkg-query", "--search", *(pattern + name for name in libraries)).stdout
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    assert {each.split()[0] for each in depends.split(",")} == set(
        re.findall(r"(?m)^[^: ]+(?=:)", owners)
    )


def test_lintian_finds_no_error_in_the_deb(deb):
    assert "E: " not in run(tool("lintian"), "--fail-on=error", deb, timeout=1800).stdout


@pytest.fixture(scope="module")
def portable():
    prefix = CACHE / "portable"
    if not prefix.exists():
        missing("conda-forge's compiler", "run `scripts/install-conda-packages portable`")
    return prefix


@pytest.fixture(scope="module")
def unpacked(portable, cluster_home, tmp_path_factory):
    """The tarball's tree, in a home folder. Its build is gone."""
    build = tmp_path_factory.mktemp("build")
    run("make", "-C", ROOT, "tarball", f"BUILD={build}", env=unoptimised(), timeout=1800)
    (tarball,) = build.glob("xputrace-*.tar.gz")
    as_user(cluster_home, "tar", "--extract", "--file", shutil.copy(tarball, cluster_home))
    shutil.rmtree(build)
    return cluster_home / tarball.name.removesuffix(".tar.gz")


def test_the_tarball_finds_a_leak(unpacked):
    assert_finds_the_leak(unpacked.parent, unpacked)
    assert_has_the_manual(unpacked)


def test_the_tarball_needs_only_glibc_2_28(unpacked):
    for path in binaries(unpacked):
        headers = run("objdump", "--private-headers", path).stdout
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28, path
        assert "GLIBC_ABI" not in headers
        assert not re.search(r"R(UN)?PATH +(.*:)?/", headers), path
        for line in run("ldd", path).stdout.splitlines():
            assert GLIBC.search(line.split()[0]) or str(unpacked) in line, path


def test_the_tarball_has_a_licence_for_each_library(unpacked):
    folder = unpacked / "share" / "doc" / "xputrace" / "licences"
    packages = dict(re.findall(r"^(\S+): (\S+), under", (folder / "README").read_text(), re.M))
    bundled = {
        path.name for path in unpacked.glob("lib/xputrace/*.so*") if "xputrace" not in path.name
    }
    assert "libdw.so.1" in bundled and set(packages) == bundled | {"libc++abi.a"}
    for library, package in packages.items():
        assert "sqlite" in library or any((folder / package).iterdir())
    assert (folder / "headers").read_text().count("Copyright") == 2


def test_the_tarball_traces_a_program_on_glibc_2_28(unpacked, portable):
    """Both have that release's own loader and libraries, and the program is reached by the gate."""
    home = unpacked.parent
    (sysroot,) = portable.glob("*/sysroot")
    glibc = shutil.copytree(
        sysroot / "lib64", home / "glibc", ignore=shutil.ignore_patterns("*.a", "gconv", "locale")
    )
    (loader,) = glibc.glob("ld-linux*")
    (compiler,) = portable.glob("bin/*-gcc")
    flags = ("-g", "-D_GNU_SOURCE", *cuda_driver.include_flags())
    sources = set(cuda_driver.SOURCES.glob("*.c")) - {cuda_driver.SOURCES / "cupti.c"}
    driver, program = glibc / "libcuda.so.1", home / "program"
    run(
        compiler,
        *flags,
        "-shared",
        "-fPIC",
        "-Wl,-soname,libcuda.so.1",
        *sources,
        "-o",
        driver,
        "-pthread",
        "-ldl",
    )
    source = ROOT / "tests" / "programs" / "released_cuda.c"
    run(compiler, *flags, "-rdynamic", source, driver, "-o", program, "-ldl")
    tree = shutil.copytree(unpacked, home / "on old glibc", symlinks=True)
    for path in (program, tree / "bin" / "xputrace"):
        run(portable / "bin" / "patchelf", "--set-interpreter", loader, path)
    run(portable / "bin" / "patchelf", "--remove-rpath", program, driver)

    variables = {"LD_LIBRARY_PATH": str(glibc)}
    assert "version 2.28" in as_user(home, loader, glibc / "libc.so.6").stdout
    command = (program, "work_and_leak", "clean")
    found = findings(home, tree / "bin" / "xputrace", *command, variables=variables)
    assert found == [("memory-leak", (source.name, line_of(source, "leak"), "work_and_leak"))]
