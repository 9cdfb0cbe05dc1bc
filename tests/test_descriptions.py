"""The descriptions agree with the vendors' headers, and say what each call does."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from descriptions import Description, faults_of_meaning
from support import ROOT
from vendor_headers import faults_against_opencl, faults_against_ur

UR_VERSIONS = ("2025.1", "2025.2", "2025.3")
SYSTEM_INCLUDE = Path("/usr/include")


@pytest.fixture
def load(build):
    def load_description(api, version="", folder=ROOT / "api"):
        return Description(build / "conformance", folder / api, version)

    return load_description


@pytest.mark.parametrize(("api", "version"), [("opencl", ""), *(("ur", v) for v in UR_VERSIONS)])
def test_every_call_has_its_meaning(load, api, version):
    assert faults_of_meaning(load(api, version)) == []


@pytest.mark.parametrize("version", UR_VERSIONS)
def test_ur_agrees_with_its_header(load, sycl_prefix, version):
    assert faults_against_ur(load("ur", version), sycl_prefix(version) / "include") == []


def test_opencl_agrees_with_the_newest_header(load, sycl_prefix):
    include = sycl_prefix("2025.3") / "include"
    assert faults_against_opencl(load("opencl"), include, newest=True) == []


def test_opencl_agrees_with_the_system_header(load):
    assert faults_against_opencl(load("opencl"), SYSTEM_INCLUDE, newest=False) == []


def test_ur_of_one_release_is_refused_by_the_next(load, sycl_prefix):
    faults = faults_against_ur(load("ur", "2025.2"), sycl_prefix("2025.3") / "include")
    assert "urEnqueueKernelLaunch has other parameters" in "\n".join(faults)


@pytest.mark.skipif(not shutil.which("clang"), reason="drafting needs clang")
@pytest.mark.parametrize("api", ["ur", "opencl"])
def test_the_interface_is_what_the_tool_drafts(sycl_prefix, api):
    if api == "ur":
        arguments = [f"{version}={sycl_prefix(version) / 'include'}" for version in UR_VERSIONS]
    elif "cl_mutable_base_config_khr" in (SYSTEM_INCLUDE / "CL/cl_ext.h").read_text():
        arguments = [sycl_prefix("2025.3") / "include", SYSTEM_INCLUDE]
    else:
        pytest.skip("the system's OpenCL headers are too new to give the older signatures")
    command = [sys.executable, "-m", "generator.draft", api, *arguments]
    draft = subprocess.check_output(command, cwd=ROOT, text=True)
    assert draft == (ROOT / "api" / api / "interface.api").read_text()


# A file, a text in it, what replaces the text's first occurrence, and the fault that must be found.
# fmt: off
MUTATIONS = [
    ("opencl/interface.api", "clFinish cl_int id=47", "clFinish cl_int id=46",
     "clFinish has another slot"),
    ("opencl/interface.api", "function clFlush ", "note clFlush ", "clFlush is missing"),
    ("opencl/interface.api", "param cl_uint arg_index", "param size_t arg_index",
     "arg_index has another type"),
    ("opencl/interface.api", "    param cl_uint alignment\n", "", "has other parameters"),
    ("opencl/interface.api", "extension=cl_khr_il_program", "extension=cl_khr_semaphore",
     "clCreateProgramWithILKHR is of another extension"),
    ("opencl/interface.api", "field 60 cl_uint num_samples", "field 56 cl_uint num_samples",
     "cl_image_desc.num_samples lies elsewhere"),
    ("opencl/interface.api", "struct cl_buffer_region 16", "struct cl_buffer_region 24",
     "cl_buffer_region has another size"),
    ("opencl/interface.api", "alias cl_int i32", "alias cl_int u32", "cl_int has another sign"),
    ("opencl/interface.api", "CL_MEM_READ_ONLY 0x4", "CL_MEM_READ_ONLY 0x2",
     "CL_MEM_READ_ONLY has another value"),
    ("opencl/interface.api", "    value CL_INVALID_KERNEL -48\n", "",
     "CL_INVALID_KERNEL is missing"),
    ("opencl/shapes.api", "    value CL_DEVICE_NAME of=char[]\n", "", "CL_DEVICE_NAME has no `of`"),
    ("opencl/shapes.api", "    shape event out\n", "", "clEnqueueTask: event is an output"),
    ("opencl/shapes.api", "    shape input_programs count=num_input_programs\n", "",
     "clLinkProgram has no array counted by num_input_programs"),
    ("opencl/meaning.api", "clCreateProgram* clLinkProgram", "clCreateProgram*",
     "clLinkProgram hands out result"),
    ("opencl/meaning.api", " signals=event", "", "clEnqueueFillBuffer hands out event"),
    ("opencl/meaning.api", "|blocking_map", "", "clEnqueueMapBuffer ignores blocking_map"),
    ("opencl/meaning.api", "|queues[0]", "", "clEnqueueCommandBufferKHR lacks enqueues"),
    ("opencl/meaning.api", "frees svm_pointers", "touches svm_pointers", "clEnqueueSVMFree lacks"),
    ("ur/interface.api", "urQueueFlush ur_result_t id=98", "urQueueFlush ur_result_t id=97",
     "urQueueFlush has another id"),
    ("ur/interface.api", "function urQueueFlush ", "note urQueueFlush ", "urQueueFlush is missing"),
    ("ur/interface.api", "    field 20 u32 align\n", "", "ur_usm_desc_t has other fields"),
    ("ur/interface.api", "UR_QUEUE_INFO_SIZE 5 of=u32", "UR_QUEUE_INFO_SIZE 5",
     "UR_QUEUE_INFO_SIZE has no `of`"),
    ("ur/shapes.api", " when=UR_DEVICE_PARTITION_EQUALLY", "", "equally has no `when`"),
    ("ur/meaning.api", "releases pPool|", "releases ", "ignores the [release] of pPool"),
    ("ur/meaning.api", "retains pPool|", "retains ", "urUSMPoolRetain lacks retains"),
    ("ur/meaning.api", "creates phKernel parent", "builds phKernel parent",
     "urKernelCreate ignores the [alloc] of phKernel"),
]
# fmt: on


@pytest.mark.parametrize(("file", "old", "new", "fault"), MUTATIONS, ids=[m[3] for m in MUTATIONS])
def test_a_mistake_is_found(load, sycl_prefix, tmp_path, file, old, new, fault):
    folder = shutil.copytree(ROOT / "api", tmp_path / "api")
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    include = sycl_prefix("2025.3") / "include"
    if file.startswith("ur/"):
        description = load("ur", "2025.3", folder)
        faults = faults_against_ur(description, include)
    else:
        description = load("opencl", folder=folder)
        faults = faults_against_opencl(description, include, newest=True)
    assert fault in "\n".join(faults + faults_of_meaning(description))
