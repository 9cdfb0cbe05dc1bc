"""Three workers of multiprocessing each make a buffer, and one reads past its end. They are likely
to get the same handles, but ask for different sizes. Prints their pids."""

import ctypes
import multiprocessing
import sys
from ctypes import byref, c_size_t, c_void_p

ALL_DEVICES = c_size_t(0xFFFFFFFF)


def work(size: int) -> None:
    cl = ctypes.CDLL("libOpenCL.so.1")
    for maker in (cl.clCreateContext, cl.clCreateCommandQueueWithProperties, cl.clCreateBuffer):
        maker.restype = c_void_p
    platform, device = c_void_p(), c_void_p()
    cl.clGetPlatformIDs(1, byref(platform), None)
    cl.clGetDeviceIDs(platform, ALL_DEVICES, 1, byref(device), None)
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    queue = c_void_p(cl.clCreateCommandQueueWithProperties(context, device, None, None))
    buffer = c_void_p(cl.clCreateBuffer(context, c_size_t(0), c_size_t(size), None, None))
    host = ctypes.create_string_buffer(64)
    cl.clEnqueueReadBuffer(queue, buffer, 1, c_size_t(0), c_size_t(64), host, 0, None, None)
    cl.clReleaseMemObject(buffer)
    cl.clReleaseCommandQueue(queue)
    cl.clReleaseContext(context)


if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, byref(ctypes.c_uint()))
    workers = [multiprocessing.Process(target=work, args=(size,)) for size in (64, 32, 128)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        print(worker.pid)
