"""A session daemon of the benchmark's own, which leaves alone any that the machine runs."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Root's daemon is the machine's, whatever LTTNG_HOME says.
USER = "nobody" if os.geteuid() == 0 else None


def is_installed() -> bool:
    probe = ["cc", "-E", "-include", "lttng/tracepoint.h", "-xc", os.devnull]
    has_headers = subprocess.run(probe, capture_output=True).returncode == 0
    return has_headers and bool(shutil.which("lttng-sessiond"))


def control(home: str, words: str) -> None:
    command = ["lttng", "--no-sessiond", *words.split()]
    env = os.environ | {"LTTNG_HOME": home}
    subprocess.run(command, env=env, user=USER, cwd=home, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def daemon() -> Iterator[str]:
    """Gives the folder that a traced program needs as its LTTNG_HOME."""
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
                yield home
            finally:
                process.terminate()


@contextmanager
def session(home: str) -> Iterator[None]:
    """Its buffers hold a whole run, so that no event is dropped."""
    control(home, f"create bench --output {home}/trace")
    control(home, "enable-channel --userspace --subbuf-size 8M --num-subbuf 16 calls")
    control(home, "enable-event --userspace --channel calls bench:*")
    control(home, "add-context --userspace --type vpid --type vtid")
    control(home, "start")
    try:
        yield
    finally:
        control(home, "destroy")
        shutil.rmtree(Path(home, "trace"), ignore_errors=True)
