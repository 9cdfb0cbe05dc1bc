"""What the tests of Level Zero share: the test driver, behind each of the real loaders."""

import functools
import hashlib
import os
from pathlib import Path

from support import BUILD, CACHE, ROOT, compile_program, environment, missing, run, tool

INCLUDE = Path("/usr/include/level_zero")
LOADERS = ("conda", "debian")


def include():
    if not (INCLUDE / "ze_api.h").exists():
        missing("libze-dev")
    return INCLUDE


@functools.cache
def driver():
    """Built once for each content of its folder."""
    include()
    files = sorted((ROOT / "tests/drivers/level_zero").iterdir())
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    output = BUILD / "tests" / "drivers" / digest / "libze_test.so"
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        partial = output.with_suffix(f".{os.getpid()}")
        flags = ("-Wall", "-Wextra", "-Werror", "-g", "-shared", "-fPIC", "-pthread")
        run(tool("gcc"), *flags, *(file for file in files if file.suffix == ".c"), "-o", partial)
        partial.rename(output)
    return output


def newest_loader():
    library = CACHE / "level-zero/lib/libze_loader.so.1"
    return library if library.exists() else missing("conda-forge's Level Zero loader")


def level_zero_environment(loader="conda", base=None, **variables):
    """An environment in which the test driver is the only one."""
    result = (base or environment()) | {"ZE_ENABLE_ALT_DRIVERS": str(driver())}
    if loader == "conda":
        folders = (result.get("LD_LIBRARY_PATH"), str(newest_loader().parent))
        result["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    return result | {name: str(value) for name, value in variables.items()}


def level_zero_program(source):
    include()
    return compile_program(source, "-g", "-rdynamic", libraries=("-lze_loader", "-pthread"))
