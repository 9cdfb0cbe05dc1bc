"""Each kind of argument is decoded, in the log and in the jsonl export."""

import json
import os
import re
from unittest.mock import ANY

import pytest
from support import calls, compile_program, record, sycl_environment, xputrace

SOURCE = "kernel void scale(global int *data, int by) { *data *= by; }"


class Trace:
    def __init__(self, folder, *arguments, **options):
        program = compile_program("opencl_arguments.c")
        self.output = record(folder, program, *arguments, **options).stdout
        self.calls = calls(folder)
        self.text = xputrace("log", folder).stdout
        self.log = [re.sub(r"^[\d.]+  |  <[\d.]+\w+>$", "", s) for s in self.text.splitlines()]

    def find(self, name, **args):
        """The first call of this function that has these arguments."""
        named = [call for call in self.calls if call["name"] == name]
        found = [c for c in named if {key: c["args"][key] for key in args} == args]
        assert found, named
        return found[0]


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return Trace(tmp_path_factory.mktemp("core"), "core")


# fmt: off
ARGUMENTS = {
    "flags": ("clCreateBuffer", {"flags": "CL_MEM_READ_ONLY|CL_MEM_ALLOC_HOST_PTR", "size": 4096,
                                 "host_ptr": None, "errcode_ret": "CL_SUCCESS"}),
    "unknown flag": ("clCreateBuffer", {"flags": "CL_MEM_READ_WRITE|0x40000000"}),
    "property list": ("clCreateCommandQueueWithProperties", {"properties": {
        "CL_QUEUE_PROPERTIES":
            "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE|CL_QUEUE_PROFILING_ENABLE"}}),
    "size query": ("clGetPlatformInfo", {"param_name": "CL_PLATFORM_NAME", "param_value": None,
                                         "param_value_size_ret": 28}),
    "string query": ("clGetPlatformInfo", {"param_value": "Portable Computing Language"}),
    "flags query": ("clGetDeviceInfo", {"param_name": "CL_DEVICE_TYPE",
                                        "param_value": "CL_DEVICE_TYPE_CPU"}),
    "truth query": ("clGetDeviceInfo", {"param_name": "CL_DEVICE_AVAILABLE",
                                        "param_value": "CL_TRUE"}),
    "unknown enum": ("clGetDeviceInfo", {"param_name": "0x7777"}),
    "selected struct": ("clCreateSubBuffer", {"buffer_create_info": {"origin": 1024, "size": 512}}),
    "structs": ("clCreateImage", {
        "image_format": {"image_channel_order": "CL_RGBA",
                         "image_channel_data_type": "CL_UNORM_INT8"},
        "image_desc": {"image_type": "CL_MEM_OBJECT_IMAGE2D", "image_width": 8, "image_height": 4,
                       "image_depth": 0, "image_array_size": 0, "image_row_pitch": 0,
                       "image_slice_pitch": 0, "num_mip_levels": 0, "num_samples": 0,
                       "mem_object": None}}),
    "bytes": ("clEnqueueFillBuffer", {"pattern": "dead" + "00" * 13 + "01", "offset": 32}),
    "strings by length": ("clCreateProgramWithSource", {"strings": ["/* only this */", SOURCE],
                                                        "lengths": [15, 0]}),
    "string": ("clBuildProgram", {"options": "-DSIZE=4 -w", "device_list": [ANY]}),
    "value": ("clSetKernelArg", {"arg_index": 1, "arg_size": 4, "arg_value": "0x2a"}),
    "arrays": ("clEnqueueNDRangeKernel", {"global_work_offset": [1, 2], "global_work_size": [8, 6],
                                          "local_work_size": [4, 3], "event": None}),
}
# fmt: on


@pytest.mark.parametrize("kind", ARGUMENTS)
def test_jsonl_decodes(core, kind):
    name, args = ARGUMENTS[kind]
    core.find(name, **args)


def test_handles_that_come_out_are_those_that_go_in(core):
    platform = core.find("clGetPlatformIDs")["args"]["platforms"][0]
    core.find("clCreateContextFromType", properties={"CL_CONTEXT_PLATFORM": platform})
    core.find("clGetCommandQueueInfo", param_value=core.find("clCreateContext")["result"])
    filled = core.find("clEnqueueFillBuffer")["args"]["event"]
    marked = core.find("clEnqueueMarkerWithWaitList", event_wait_list=[filled])["args"]["event"]
    core.find("clWaitForEvents", event_list=[filled, marked])
    core.find("clSetKernelArg", arg_value=core.find("clCreateBuffer", size=64)["result"])


def test_an_array_query_shows_only_what_was_filled(core):
    query = core.find("clGetDeviceInfo", param_name="CL_DEVICE_MAX_WORK_ITEM_SIZES")
    assert query["args"]["param_value"] == json.loads(core.output)


def test_a_failure_is_seen_though_the_program_asked_for_no_status(core):
    refused = core.find("clCreateBuffer", size=0, errcode_ret=None)
    assert (refused["result"], refused["status"]) == (None, "CL_INVALID_BUFFER_SIZE")


def test_the_output_of_a_failed_call_is_only_an_address(core):
    failed = core.find("clGetDeviceInfo", param_name="0x7777")
    assert failed["result"] == "CL_INVALID_VALUE"
    assert re.fullmatch("0x[0-9a-f]+", failed["args"]["param_value"])


LOG_LINES = [
    "clCreateContextFromType(properties={CL_CONTEXT_PLATFORM=platform#1}, CL_DEVICE_TYPE_CPU,"
    " pfn_notify=NULL, user_data=NULL) = context#2",
    "clGetPlatformInfo(platform#1, CL_PLATFORM_NAME, param_value_size=256,"
    ' param_value="Portable Computing Language", param_value_size_ret=NULL) = CL_SUCCESS',
    "clCreateBuffer(context#1, CL_MEM_READ_ONLY|CL_MEM_ALLOC_HOST_PTR, size=4096, host_ptr=NULL)"
    " = buffer#1",
    "clCreateBuffer(context#1, CL_MEM_READ_WRITE|0x40000000, size=0, host_ptr=NULL)"
    " = NULL (CL_INVALID_BUFFER_SIZE)",
    "clCreateSubBuffer(buffer#1, flags=0, buffer_create_type=CL_BUFFER_CREATE_TYPE_REGION,"
    " buffer_create_info={origin=1024, size=512}) = buffer#2",
    "clWaitForEvents(event_list=[event#1, event#2]) = CL_SUCCESS",
    'clCreateKernel(program#1, kernel_name="scale") = kernel#1 "scale"',
    'clSetKernelArg(kernel#1 "scale", 0, buffer#3) = CL_SUCCESS',
    'clEnqueueNDRangeKernel(queue#1, kernel#1 "scale", global_work_offset=[1, 2],'
    " global_work_size=[8, 6], local_work_size=[4, 3], event_wait_list=NULL, event=NULL)"
    " = CL_SUCCESS",
]


@pytest.mark.parametrize("line", LOG_LINES, ids=lambda line: line.split("(")[0])
def test_the_log_decodes(core, line):
    assert line in core.log, core.text


def test_the_log_has_one_line_for_each_call(core):
    assert [line.split("(")[0] for line in core.log] == [call["name"] for call in core.calls]


def test_looked_up_functions_of_pocl():
    trace = Trace("trace", "command_buffer")
    made = trace.find(
        "clCreateCommandBufferKHR",
        queues=[trace.find("clCreateCommandQueueWithProperties")["result"]],
        properties={"CL_COMMAND_BUFFER_FLAGS_KHR": "CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR"},
    )
    trace.find("clFinalizeCommandBufferKHR", command_buffer=made["result"])
    assert "clReleaseCommandBufferKHR(command-buffer#1) = CL_SUCCESS" in trace.log


def test_looked_up_functions_of_intel():
    trace = Trace("trace", "unified_memory", env=sycl_environment("2025.3"))
    address = int(trace.output, 16)
    assert trace.find("clSharedMemAllocINTEL", size=256, alignment=64)["result"] == hex(address)
    trace.find("clEnqueueMemcpyINTEL", blocking="CL_TRUE", dst_ptr=hex(address + 16), size=7)
    trace.find("clGetMemAllocInfoINTEL", param_value="CL_MEM_TYPE_SHARED_INTEL")
    trace.find("clMemBlockingFreeINTEL", ptr=hex(address))
    assert re.search(r"clEnqueueMemcpyINTEL\(.*dst_ptr=[\w-]+#1\+16,", trace.text)


def test_hostile_text_stays_text():
    hostile = b'\x1b[2J\r\n"\\%s%n\xff\xc2\x9b\xe2\x80\xae\xc3\xa9'
    trace = Trace("trace", "text", os.fsdecode(hostile))
    assert len(trace.log) == len(trace.calls)
    assert r'options="\x1b[2J\r\n\"\\%s%n\xff\xc2\x9b\xe2\x80\xae' in trace.text
    assert trace.text.replace("\n", "").isprintable()
    decoded = hostile.decode(errors="replace")
    trace.find("clBuildProgram", options=decoded)
    trace.find("clCreateKernel", kernel_name=decoded)


def test_a_long_string_is_whole_in_jsonl_and_cut_in_the_log():
    text = "0123456789" * 10_000
    trace = Trace("trace", "text", text)
    trace.find("clCreateProgramWithSource", strings=[text])
    assert max(map(len, trace.log)) < 300
