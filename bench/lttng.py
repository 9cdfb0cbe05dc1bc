"""A session daemon of the benchmark's own, which leaves alone any that the machine runs."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import programs

# Root's daemon is the machine's, whatever LTTNG_HOME says.
USER = "nobody" if os.geteuid() == 0 else None


def is_installed() -> bool:
    probe = ["cc", "-E", "-include", "lttng/tracepoint.h", "-xc", os.devnull]
    has_headers = subprocess.run(probe, capture_output=True).returncode == 0
    return has_headers and bool(shutil.which("lttng-sessiond"))


def control(home: str, words: str) -> str:
    command = ["lttng", "--no-sessiond", *words.split()]
    env = os.environ | {"LTTNG_HOME": home}
    return subprocess.check_output(
        command, env=env, user=USER, cwd=home, stderr=subprocess.STDOUT, text=True
    )


@contextmanager
def daemon() -> Iterator[dict[str, str]]:
    """Gives the variables that a program needs to be traced: none, if LTTng is not installed."""
    if not is_installed():
        yield {}
        return
    layer = programs.opencl_layer("lttng_layer.c", "-llttng-ust", "-ldl")
    with tempfile.TemporaryDirectory() as home:
        if USER:
            shutil.chown(home, USER)
        command = ["lttng-sessiond", "--no-kernel", "--quiet"]
        env = os.environ | {"LTTNG_HOME": home}
        with subprocess.Popen(command, env=env, user=USER, cwd=home) as process:
            try:
                pid_file = Path(home, ".lttng", "lttng-sessiond.pid")
                while not pid_file.exists() and process.poll() is None:
                    time.sleep(0.1)
                yield layer | {"LTTNG_HOME": home}
            finally:
                process.terminate()


@contextmanager
def session(variables: dict[str, str], keep: Path | None = None) -> Iterator[None]:
    """For programs with the daemon's variables, if there are any. No event may be dropped."""
    if not (home := variables.get("LTTNG_HOME")):
        yield
        return
    control(home, f"create bench --output {home}/trace")
    control(home, "enable-channel --userspace --subbuf-size 8M --num-subbuf 16 calls")
    control(home, "enable-event --userspace --channel calls bench:*")
    control(home, "add-context --userspace --type vpid --type vtid")
    control(home, "start")
    try:
        yield
        if "discarded" in (warnings := control(home, "stop")):
            sys.exit(warnings)
    finally:
        control(home, "destroy")
    if keep:
        shutil.move(Path(home, "trace"), keep)
    else:
        shutil.rmtree(Path(home, "trace"))
