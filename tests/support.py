"""What the tests share: running xputrace, compiling test programs, and choosing a runtime."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("XPUTRACE_BUILD") or ROOT / "build").resolve()
# An installed tree that is tested in place of the build; see scripts/pack-tree.
TREE = os.environ.get("XPUTRACE_TREE") and Path(os.environ["XPUTRACE_TREE"]).resolve()
XPUTRACE = (TREE / "bin" if TREE else BUILD) / "xputrace"
RECORDER = (TREE / "lib" / "xputrace" if TREE else BUILD) / "libxputrace-recorder.so"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xputrace"
SYCL_VERSIONS = ("2025.1", "2025.2", "2025.3")
# Only so that a hang ends. No test passes or fails by how long something takes.
TIMEOUT = 180
# The variables that choose another OpenCL runtime, while tests/gpu runs pocl's tests on it.
in_place_of_pocl = {}


def missing(what, remedy="run `make test`, which installs it"):
    """Ends a test that lacks something. In CI that is a failure, so that nothing goes untested."""
    message = f"{what} is missing: {remedy}"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def tool(name):
    return shutil.which(name) or missing(name)


def environment(**variables):
    """The tests' own environment, less what would change a trace, plus `variables`."""
    unwanted = ("XPTI_", "UR_", "OPENCL_", "ONEAPI_", "SYCL_", "NO_COLOR", "XPUTRACE_LAUNCH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {name: str(value) for name, value in variables.items()}


def pocl_environment(**variables):
    """An environment in which pocl is the only OpenCL platform."""
    if in_place_of_pocl:
        return environment(**in_place_of_pocl | variables)
    icd = Path("/etc/OpenCL/vendors/pocl.icd")
    if not icd.exists():
        missing("pocl")
    return environment(**{"OCL_ICD_VENDORS": icd, **variables})


def sycl_prefix(version="2025.3"):
    """The conda prefix of one release of Intel's SYCL runtime."""
    prefix = CACHE / f"sycl-{version}"
    if not (prefix / "lib" / "libur_loader.so.0").exists():
        missing(f"SYCL {version}", "install micromamba, mamba or conda, then run `make test`")
    return prefix


def _uses_icpx_on_path(version):
    return version is None and not (CACHE / "sycl-2025.3").exists() and shutil.which("icpx")


def sycl_environment(version=None, **variables):
    """An environment for SYCL programs, in which Intel's CPU runtime is the only OpenCL platform.

    With no version: the newest prefix or, where there is none, that of the icpx on PATH.
    """
    if _uses_icpx_on_path(version):
        return environment(**variables)
    prefix = sycl_prefix(version or "2025.3")
    runtime = {"LD_LIBRARY_PATH": prefix / "lib", "OCL_ICD_VENDORS": prefix / "etc/OpenCL/vendors"}
    return environment(**runtime | variables)


@contextmanager
def started(*command, env=None, **options):
    """A process in a group of its own, so that leaving the block ends its children too."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [str(word) for word in command],
        env=environment() if env is None else env,
        start_new_session=True,
        **streams | {"encoding": "utf-8", "errors": "surrogateescape"} | options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(*command, status=0, input=None, timeout=TIMEOUT, **options):
    """Runs a command, and gives its CompletedProcess with both outputs as text.

    It must end with `status`, unless that is None. Other options are those of Popen.
    """
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with started(*command, **options) as process:
        stdout, stderr = process.communicate(input, timeout)
    if status is not None:
        assert process.returncode == status, f"{process.args}\n{stdout}\n{stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def wait_until(condition, pause=0.01):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it hangs"
        time.sleep(pause)


def shell_status(process):
    """The status that a shell would show for an ended process."""
    return 128 - process.returncode if process.returncode < 0 else process.returncode


def xputrace(*arguments, **options):
    return run(XPUTRACE, *arguments, **options)


def record(recording, *command, options=(), **run_options):
    """Records a command into the folder `recording`; on pocl, unless `env` is given."""
    if "env" not in run_options:
        run_options["env"] = pocl_environment()
    return xputrace("record", "-o", recording, *options, "--", *command, **run_options)


def system_calls(recording, *command):
    """Records a command, and gives the number of system calls that its main thread made."""
    strace = (tool("strace"), "--summary-only", "--summary-columns=calls", "--output=counted")
    record(recording, *strace, *command)
    return int(Path("counted").read_text().split()[-2])


def records(recording):
    """Every line of the recording's jsonl export."""
    text = xputrace("export", "--format", "jsonl", recording).stdout
    return [json.loads(line) for line in text.split("\n") if line]


def calls(recording, api=None):
    return [r for r in records(recording) if r["type"] == "call" and api in (None, r["api"])]


def summary(recording):
    return json.loads(xputrace("summary", "--format", "json", recording).stdout)


def exports(library):
    listing = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
    return set(listing.split())


def line_of(source, name):
    """The number of the line that ends in `// line: NAME`, in a file of tests/programs."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// line: {name}"))
    return number


def _compile(source, compiler, flags, env=None):
    """Compiles once for each content and command, as a SYCL file takes ten seconds."""
    source = PROGRAMS / source
    command = [*compiler, source, *flags]
    digest = hashlib.sha256(repr(command).encode())
    for path in (source, *_local_headers(source)):
        digest.update(path.read_bytes())
    output = BUILD / "tests" / "programs" / digest.hexdigest()[:16] / source.stem
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        partial = output.with_suffix(f".{os.getpid()}")
        run(*command, "-o", partial, env=env, timeout=600)
        # Another worker may have been quicker, and be running its copy.
        with suppress(FileExistsError):
            os.link(partial, output)
        partial.unlink()
    return output


def _local_headers(source):
    for line in source.read_text().splitlines():
        if line.startswith('#include "'):
            name = line.split('"')[1]
            for header in (source.parent / name, ROOT / "src" / name):
                if header.exists():
                    yield header
                    yield from _local_headers(header)


def compile_program(source, *flags, compiler=None, libraries=("-lOpenCL", "-pthread")):
    """A C or C++ file of tests/programs (or any absolute path), built with `flags`, or with -g."""
    compiler = tool(compiler or ("gcc" if str(source).endswith(".c") else "g++"))
    always = ("-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=300")
    return _compile(source, [compiler, *always], [*(flags or ["-g"]), *libraries])


def compile_sycl(source, *flags, version=None):
    """A SYCL file of tests/programs, built with exactly `flags`. 2025.2 has no compiler."""
    if _uses_icpx_on_path(version):
        return _compile(source, ["icpx", "-fsycl"], flags)
    prefix = sycl_prefix(version or "2025.3")
    path = f"{prefix / 'bin'}:{os.environ['PATH']}"
    compiler = [prefix / "bin" / "icpx", "-fsycl"]
    return _compile(source, compiler, flags, environment(PATH=path))
