"""Advice that only a GPU gets. With none at hand, a layer behind the real loader disguises pocl."""

from checking import check_json
from support import compile_program, line_of, pocl_environment

SOURCE = "gpu_advice.c"


def advice(**variables):
    command = ("--enable", "work-size,slow-memory", "--", compile_program(SOURCE))
    report, _ = check_json(*command, env=pocl_environment(POCL_MAX_PTHREAD_COUNT=4, **variables))
    return {(found["rule"], found["stack"][1]["line"]) for found in report["findings"]}


def test_shapes_and_memory_that_do_not_suit_a_gpu():
    layer = compile_program("gpu_layer.c", "-shared", "-fPIC", libraries=[])
    shapes = ("few groups", "few items", "small groups", "ragged groups")
    assert advice(OPENCL_LAYERS=layer) == {
        *(("work-size", line_of(SOURCE, name)) for name in shapes),
        *(("slow-memory", line_of(SOURCE, name)) for name in ("host memory", "combined memory")),
    }


def test_they_suit_a_cpu():
    assert advice() == set()
