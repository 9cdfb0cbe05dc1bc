"""check claims of a SYCL kernel's pointers no more than is known."""

import pytest
from checking import check_json, faults
from support import compile_sycl, line_of, sycl_environment

SOURCE = "faults_sycl_optimised.cpp"


@pytest.mark.parametrize(
    ("scenario", "line"),
    [
        ("two_readers", None),
        ("reader_of_a_writer", "add"),
        ("neighbour", None),
        ("double_buffering", "other half"),
    ],
)
def test_at_most_a_warning(scenario, line):
    report, _ = check_json(
        "--", compile_sycl(SOURCE, "-g", "-O2"), scenario, env=sycl_environment()
    )
    found = [(finding["rule"], finding["location"]["line"]) for finding in faults(report)]
    assert found == ([("possible-race", line_of(SOURCE, line))] if line else [])
