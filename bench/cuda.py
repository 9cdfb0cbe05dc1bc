"""Measures what xputrace and its peers cost a CUDA program, on an NVIDIA GPU."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from bench import programs
from bench.cuda_table import YARDSTICK, format_table
from bench.turns import Setup, play

WORKLOADS = {"training": "PyTorch training", "launches": "empty launch"}


def tool(name: str) -> str | None:
    """Nsight Compute brings an nsys too, which can collect."""
    folders = ["/usr/local/cuda/bin", *Path("/opt/nvidia").glob("*/*/host/target-linux-*")]
    return shutil.which(name) or shutil.which(name, path=":".join(map(str, folders)))


def setups(xputrace: str, command: list[str], steps: int) -> list[Setup]:
    """Processes differ by a few percent, so the small costs get several each."""

    def under(name: str, *options: str) -> list[str] | None:
        path = tool(name)
        return [path, *options, *command] if path else None

    only_cuda = ("--trace=cuda", "--sample=none", "--cpuctxsw=none", "--output=report")
    untimed = [xputrace, "record", "--no-device-times", "--", *command]
    # As plain `check`, which takes no device times, but with its recording beside the others.
    check = [xputrace, "check", "--keep", "trace", "--no-device-times", "--", *command]
    return [
        Setup("untraced", command, 24, steps),
        Setup("record --no-device-times", untimed, 24, steps),
        Setup("record", [xputrace, "record", "--", *command], 2, steps),
        Setup("check", check, 2, steps, True),
        Setup("nsys -t cuda", under("nsys", "profile", *only_cuda), 2, steps),
        Setup(YARDSTICK, under(YARDSTICK, "--tool", "memcheck"), 1, steps // 6),
    ]


def training(xputrace: str) -> list[Setup]:
    command, steps = [sys.executable, str(programs.SOURCES / "cuda_training.py")], 12
    profiler = Setup("torch.profiler, CUDA only", [*command, "--profile"], 2, steps)
    *cheap, dearest = setups(xputrace, command, steps)
    return [*cheap, profiler, dearest]


def launches(xputrace: str) -> list[Setup]:
    nvcc = tool("nvcc") or sys.exit("nvcc is missing")
    return setups(xputrace, [programs.build(nvcc, "cuda_launches.cu", "-arch=native")], 1200)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.cuda", description=__doc__)
    parser.add_argument("--only", choices=WORKLOADS)
    parser.add_argument("--xputrace", metavar="PATH", default=programs.XPUTRACE)
    # torch.profiler stops collecting when its buffers are full, and would then seem cheap.
    parser.add_argument("--rounds", type=int, default=130, help="the most, for each workload")
    parser.add_argument("--seconds", type=float, default=140, help="the most, for training")
    options = parser.parse_args()
    if not programs.has_nvidia_gpu():
        print("Nothing is measured: there is no NVIDIA GPU, or no driver for it.")
        return
    for workload, seconds in ((training, options.seconds), (launches, options.seconds / 10)):
        if options.only in (None, workload.__name__):
            chosen = workload(os.path.abspath(options.xputrace))
            with programs.scratch() as folder:
                play(chosen, folder, options.rounds, seconds, max(os.sched_getaffinity(0)))
            print(format_table(WORKLOADS[workload.__name__], chosen), flush=True)


if __name__ == "__main__":
    main()
