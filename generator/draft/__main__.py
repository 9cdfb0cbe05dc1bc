"""The command line: prints one draft on standard output."""

import argparse
import subprocess
import sys
from pathlib import Path

from . import cuda, level_zero, opencl, ur
from .description import DraftError


def versioned_folder(argument: str) -> tuple[str, Path]:
    version, separator, folder = argument.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected VERSION=INCLUDE, not {argument}")
    return version, Path(folder)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m generator.draft", description="Draft an interface.api from headers."
    )
    apis = parser.add_subparsers(dest="api", required=True)
    for_ur = apis.add_parser("ur", help="Unified Runtime")
    for_ur.add_argument(
        "releases",
        nargs="+",
        type=versioned_folder,
        metavar="VERSION=INCLUDE",
        help="a release and the folder that holds its ur_api.h, oldest first",
    )
    for_ur.set_defaults(draft=lambda given: ur.draft(dict(given.releases)))
    for_opencl = apis.add_parser("opencl", help="OpenCL")
    for_opencl.add_argument("include", type=Path, help="the folder that holds the newest CL/")
    for_opencl.add_argument("older", type=Path, help="one with cl_khr_command_buffer 0.9.0")
    for_opencl.set_defaults(draft=lambda given: opencl.draft(given.include, given.older))
    for_cuda = apis.add_parser("cuda", help="the CUDA driver API")
    for_cuda.add_argument("include", type=Path, help="the folder that holds cuda.h")
    for_cuda.set_defaults(draft=lambda given: cuda.draft(given.include))
    for_level_zero = apis.add_parser("level-zero", help="Level Zero's core API")
    for_level_zero.add_argument("include", type=Path, help="the folder that holds ze_api.h")
    for_level_zero.set_defaults(draft=lambda given: level_zero.draft(given.include))
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    try:
        sys.stdout.write(arguments.draft(arguments))
    except (DraftError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"draft: {error}")


main()
