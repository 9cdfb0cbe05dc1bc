"""The description of CUDA agrees with NVIDIA's headers, and has every symbol of the driver."""

import shutil
import subprocess
import sys

import pytest
from cuda_headers import faults_against_cuda, faults_of_shapes, read_headers, toolkit
from descriptions import Description
from support import ROOT

FOLDER = ROOT / "api/cuda"
FILES = ("interface.api", "shapes.api")


@pytest.fixture(scope="module")
def header(tmp_path_factory):
    return read_headers(tmp_path_factory.mktemp("graphics"))


@pytest.fixture(scope="module")
def description(build):
    return Description(build / "conformance", FOLDER, files=FILES)


def test_it_agrees_with_the_headers(description, header):
    assert faults_against_cuda(description, header) == []


def test_every_array_and_union_has_its_shape(description):
    assert faults_of_shapes(description) == []


@pytest.mark.skipif(not shutil.which("clang"), reason="drafting needs clang")
def test_the_interface_is_what_the_tool_drafts():
    command = [sys.executable, "-m", "generator.draft", "cuda", toolkit() / "include"]
    draft = subprocess.check_output(command, cwd=ROOT, text=True)
    assert draft == (FOLDER / "interface.api").read_text()


# A file, a text in it, what replaces the text's first occurrence, and the fault that must be found.
# fmt: off
MUTATIONS = [
    ("interface.api", "function cuStreamQuery_ptsz ", "note cuStreamQuery_ptsz ",
     "cuStreamQuery_ptsz is missing"),
    ("interface.api", "param u32 bytesize", "param size_t bytesize",
     "cuMemAlloc: bytesize has another type"),
    ("interface.api", "    param u32 planeIdx\n", "", "cuArrayGetPlane has other parameters"),
    ("interface.api", "param i32* driverVersion out", "param i32* driverVersion",
     "driverVersion is an output"),
    ("interface.api", "alias CUdeviceptr_v1 u32", "alias CUdeviceptr_v1 u16",
     "CUdeviceptr_v1 has another size"),
    ("interface.api", "alias CUdevice_v1 i32", "alias CUdevice_v1 u32",
     "CUdevice has another sign"),
    ("interface.api", "struct CUlaunchAttribute 72", "struct CUlaunchAttribute 80",
     "CUlaunchAttribute has another size"),
    ("interface.api", "field 16 CUgraphNodeParams_params", "field 8 CUgraphNodeParams_params",
     "CUgraphNodeParams.kernel lies elsewhere"),
    ("interface.api", "field 32 size_t pitchInBytes", "field 28 size_t pitchInBytes",
     "pitch2D.pitchInBytes lies elsewhere"),
    ("interface.api", "    field 12 i32 triggerAtBlockStart\n", "",
     "CUlaunchAttributeValue has other fields"),
    ("interface.api", "CU_MEMHOSTALLOC_DEVICEMAP 0x2", "CU_MEMHOSTALLOC_DEVICEMAP 0x8",
     "CU_MEMHOSTALLOC_DEVICEMAP has another value"),
    ("interface.api", "    value CUDA_ERROR_OUT_OF_MEMORY 2\n", "",
     "CUDA_ERROR_OUT_OF_MEMORY is missing"),
    ("shapes.api", "shape srcs in ", "shape srcs ", "cuMemcpyBatchAsync_v2: srcs is an input"),
    ("shapes.api", "field 16 u64 value64", "field 8 u64 value64",
     "CUstreamMemOp_wait64.value64 lies elsewhere"),
    ("shapes.api", "    shape attrs count=numAttrs\n", "",
     "CUlaunchConfig has no array counted by numAttrs"),
    ("shapes.api", " when=CU_GRAPH_NODE_TYPE_MEMSET", "", "memset has no `when`"),
    ("shapes.api", "    value CU_POINTER_ATTRIBUTE_RANGE_SIZE of=size_t\n", "",
     "CU_POINTER_ATTRIBUTE_RANGE_SIZE has no `of`"),
]
# fmt: on


@pytest.fixture(scope="module")
def faults_of_mutant(build, header, tmp_path_factory):
    """The mistakes do not hide each other, so one run of the compiler serves all."""
    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("mutant") / "cuda")
    for file, old, new, _ in MUTATIONS:
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new, 1))
    mutant = Description(build / "conformance", folder, files=FILES)
    return "\n".join(faults_against_cuda(mutant, header) + faults_of_shapes(mutant))


@pytest.mark.parametrize("fault", [mutation[3] for mutation in MUTATIONS])
def test_a_mistake_is_found(faults_of_mutant, fault):
    assert fault in faults_of_mutant
