"""What the tests on an NVIDIA GPU share: building their programs, and runs that are kept.

Each run leaves its output and its recording in a folder of its own under RESULTS, which
XPUTRACE_GPU_RESULTS names. With XPUTRACE_GPU_REPLAY=1 no program is run: the tests judge the kept
runs again, on any machine. Recordings name their programs by path, so RESULTS must have the same.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from support import BUILD, XPUTRACE, environment, run, shell_status, summary, xputrace

SOURCES = Path(__file__).resolve().parent / "programs"
RESULTS = Path(os.environ.get("XPUTRACE_GPU_RESULTS") or BUILD / "tests" / "gpu").resolve()
CACHES = BUILD / "tests" / "gpu-caches"
REPLAY = bool(os.environ.get("XPUTRACE_GPU_REPLAY"))
HAS_GPU = Path("/dev/nvidiactl").exists() or Path("/proc/driver/nvidia").exists()
NO_GPU = "there is no NVIDIA GPU, or no driver for it"
# Only so that a hang ends.
TIMEOUT = 90

needs_gpu = pytest.mark.skipif(not HAS_GPU, reason=NO_GPU)
needs_gpu_or_replay = pytest.mark.skipif(not HAS_GPU and not REPLAY, reason=NO_GPU)


@cache
def _build():
    """Builds all that will build, once for all workers, and gives the compiler's complaints."""
    (RESULTS / "programs").mkdir(parents=True, exist_ok=True)
    with open(RESULTS / "programs" / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        make = ("make", "--keep-going", f"--jobs={os.cpu_count()}", "-C", SOURCES)
        return run(*make, f"OUTPUT={RESULTS / 'programs'}", status=None).stderr


def program(name):
    path = RESULTS / "programs" / name
    if not REPLAY:
        complaints = _build()
        assert path.exists(), complaints
    return path


def script(name, *arguments):
    return sys.executable, SOURCES / name, *arguments


@dataclass
class Run:
    folder: Path
    status: int | None  # as a shell shows it; None if it hung
    stdout: str
    stderr: str

    @property
    def recording(self):
        return self.folder / "recording"

    def output(self):
        """What the program printed, which must have succeeded."""
        assert self.status == 0, f"{self.folder}\n{self.stdout}\n{self.stderr[-4000:]}"
        return self.stdout

    def view(self, *arguments):
        return xputrace(*arguments, self.recording)

    def summary(self):
        return summary(self.recording)

    def check(self, *options):
        """The report. The plain one is kept, as a replay's may be compared with it."""
        result = xputrace("check", "--format", "json", *options, self.recording, status=None)
        assert result.returncode in (0, 1), result.stderr
        if not options and not REPLAY:
            (self.folder / "findings.json").write_text(result.stdout)
        return json.loads(result.stdout)


def execute(name, *command, **variables):
    """Runs a command in the folder RESULTS/name."""
    folder = RESULTS / name
    kept = folder / "run.json"
    if not REPLAY:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        env = environment(OMP_NUM_THREADS=1, PYTHONHASHSEED=0, **variables)
        try:
            ended = run(*command, env=env, cwd=folder, status=None, timeout=TIMEOUT)
            outcome = shell_status(ended), ended.stdout, ended.stderr
        except subprocess.TimeoutExpired as hang:
            outputs = (hang.stdout or b"", hang.stderr or b"")
            outcome = None, *(output.decode(errors="replace") for output in outputs)
        kept.write_text(json.dumps(outcome))
    elif not kept.exists():
        pytest.skip("the run was not kept")
    return Run(folder, *json.loads(kept.read_text()))


def trace(name, *command, options=(), **variables):
    """Records a command, with the stacks that `check` would take."""
    record = (XPUTRACE, "record", "-o", "recording", "--stacks=commands", *options, "--")
    return execute(name, *record, *command, **variables)


def outline(finding):
    """A finding in one line, for the message of a test that fails."""
    location = finding["location"] or {}
    where = f"{Path(location.get('file') or location.get('module') or '?').name}"
    return f"{finding['rule']} at {where}:{location.get('line')}: {finding['message']}"


def errors(report):
    return [outline(finding) for finding in report["findings"] if finding["severity"] == "error"]
