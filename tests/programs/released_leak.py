"""For keep_released_files.py: a leak at a line of Python, beside a build that fails."""

import ctypes

opencl = ctypes.CDLL("libOpenCL.so.1")
opencl.clCreateContext.restype = opencl.clCreateProgramWithSource.restype = ctypes.c_void_p


def leak(context):
    opencl.clCreateBuffer(context, ctypes.c_uint64(0), ctypes.c_size_t(4096), None, None)


def build_in_vain(context):
    source = ctypes.byref(ctypes.c_char_p(b"no kernel"))
    program = ctypes.c_void_p(opencl.clCreateProgramWithSource(context, 1, source, None, None))
    opencl.clBuildProgram(program, 0, None, None, None, None)
    opencl.clReleaseProgram(program)


platform, device = ctypes.c_void_p(), ctypes.c_void_p()
opencl.clGetPlatformIDs(1, ctypes.byref(platform), None)
opencl.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(device), None)
context = ctypes.c_void_p(opencl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
leak(context)
build_in_vain(context)
opencl.clReleaseContext(context)
