"""The dispatcher against XPTI's real headers, and the names that the runtimes look up in it."""

import re

import pytest
from support import RECORDER, ROOT, SYCL_VERSIONS, compile_program, exports, record, records


def test_a_client_of_the_real_headers_is_recorded(sycl_prefix):
    includes = ("-isystem", sycl_prefix("2025.3") / "include", "-I", ROOT / "src")
    client = compile_program("xpti_client.cpp", "-std=c++17", *includes, libraries=[RECORDER])
    record("trace", client)
    (node,) = records("trace")
    assert (node["name"], node["args"]["label"]) == ("node_create", "a node")
    assert node["location"] == {"file": "solver.cpp", "line": 48, "column": 5, "function": "step"}
    assert node["args"]["metadata"] == {
        "kernel_name": "un",
        "negative": -7,
        "real": 0.5,
        "enqueue_kernel_data": {
            "global_size": [1, 2, 3],
            "local_size": [4, 5, 6],
            "offset": [7, 8, 9],
            "args_num": 10,
        },
        "arg0": {"type": 2, "pointer": "0x1230", "size": 8, "index": 3},
    }


@pytest.mark.parametrize("version", SYCL_VERSIONS)
def test_every_function_of_the_framework_is_exported(sycl_prefix, version):
    """A runtime silently drops a dispatcher that lacks one name."""
    loader = (sycl_prefix(version) / "lib" / "libur_loader.so.0").read_bytes()
    wanted = {name.decode() for name in re.findall(rb"(?<=\0)xpti[A-Z]\w+(?=\0)", loader)}
    assert len(wanted) > 40
    # That one is the loader's own function, and it does not look it up.
    assert wanted - exports(RECORDER) <= {"xptiTraceTryToEnable"}
