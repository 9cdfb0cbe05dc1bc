"""The description of CUDA agrees with NVIDIA's headers, and has every symbol of the driver."""

import re
import shutil
import subprocess
import sys

import pytest
from cuda_headers import faults_against_cuda, faults_of_shapes, read_headers, toolkit
from descriptions import Description, broken_promises, subjects, unannotated_handles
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


@pytest.fixture(scope="module")
def meaning(build):
    return Description(build / "conformance", FOLDER)


def beyond(exceptions, faults):
    """The faults of the functions that are not excepted. Each exception must still be needed."""
    faults = sorted(set(faults))
    plain = {fault: re.sub(r"(_v\d)?(_pt[sdz]{2})?( .*)?$", "", fault, count=1) for fault in faults}
    needless = [e for e in exceptions if not any(re.fullmatch(e, n) for n in plain.values())]
    assert needless == []
    return [fault for fault in faults if not re.fullmatch("|".join(exceptions), plain[fault])]


# Objects whose lifetime is not followed.
UNFOLLOWED = [r"cuUserObject\w+", "cuTexRef(Create|Destroy)", r"cuEGLStream\w+"]


def test_every_handle_that_is_handed_out_is_accounted_for(meaning):
    # These name an object that the program has been given before.
    finders = [r"cuCtx(Get|Pop)Current|cuCtxAttach", r"cuStreamGet\w*Ctx", r"cu(Tex|Surf)RefGet\w+"]
    finders += ["cuFuncGetModule|cuKernelGetLibrary", r"cuGraph\w*(Get|Find)\w+"]
    finders += ["cuGraphInstantiate|cuGraphExecUpdate"]  # the node at fault
    others = [r"cu\w+Register\w*(Callback|Notification)", "cuModuleGet(Tex|Surf)Ref"]
    others += ["cuDevResourceGenerateDesc"]
    assert beyond(UNFOLLOWED + finders + others, unannotated_handles(meaning)) == []


def test_every_function_does_what_its_name_promises(meaning):
    # These have verbs of their own, or the word means something else.
    otherwise = ["cuDevicePrimaryCtx(Retain|Release)", "cuMemRetainAllocationHandle"]
    otherwise += ["cuGraphDestroyNode", r"cu\w+Get\w+"]
    otherwise += ["cu(Tex|Surf)ObjectDestroy"]  # counted, as two contexts give the same numbers
    unfollowed = [r"cuGraph\w+UserObject", "cuGraphConditionalHandleCreate", "cuMemAddressFree"]
    unfollowed += ["cuGraphAddMemFreeNode"]
    assert beyond(UNFOLLOWED + otherwise + unfollowed, broken_promises(meaning)) == []


def test_every_function_with_a_stream_enqueues(meaning):
    idle = [
        function["name"]
        for function in meaning.functions
        if any(param["type"] == "CUstream" for param in function["params"])
        and not subjects(function, "enqueues", "waits", "polls", "destroys")
    ]
    exceptions = [r"cuStream(Get|Set|Copy|Is)\w+", r"cuStream\w+Capture\w*"]
    assert beyond(exceptions, idle) == []


def test_every_copy_and_fill_is_a_command_that_writes(meaning):
    idle = [
        function["name"]
        for function in meaning.functions
        if re.match("cu(GraphAdd)?Mem(cpy|set)", function["name"])
        and not (subjects(function, "enqueues", "appends") and subjects(function, "writes"))
    ]
    assert beyond(["cuMemcpy3DBatchAsync"], idle) == []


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
