/* An OpenCL loader that knows no layers, like the CUDA toolkit's. Its only driver is pocl, and it
 * has the functions that opencl_known_work.c and the hook call. */
#include <CL/cl_icd.h>

#include <dlfcn.h>
#include <stdint.h>

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    void *(*find)(const char *) =
        dlsym(dlopen("libpocl.so.2", RTLD_LAZY), "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *get = find("clIcdGetPlatformIDsKHR");
    return get(num_entries, platforms, num_platforms);
}

/* Every argument is a word, and none of the functions has more than nine. */
#define WORDS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i
#define FORWARD(name, handle)                                                     \
    void *forward_##name(WORDS) __asm__(#name);                                   \
    void *forward_##name(WORDS)                                                   \
    {                                                                             \
        cl_icd_dispatch **object = (void *)(handle);                              \
        void *(*real)(WORDS) = object ? (void *)(*object)->name : NULL;           \
        return real ? real(a, b, c, d, e, f, g, h, i) : (void *)CL_INVALID_VALUE; \
    }

FORWARD(clCreateContext, *(cl_device_id *)c)
FORWARD(clGetDeviceIDs, a)
FORWARD(clCreateCommandQueueWithProperties, a)
FORWARD(clCreateProgramWithSource, a)
FORWARD(clBuildProgram, a)
FORWARD(clCreateKernel, a)
FORWARD(clSetKernelArg, a)
FORWARD(clCreateBuffer, a)
FORWARD(clEnqueueCopyBuffer, a)
FORWARD(clEnqueueReadBuffer, a)
FORWARD(clEnqueueWriteBuffer, a)
FORWARD(clEnqueueNDRangeKernel, a)
FORWARD(clFlush, a)
FORWARD(clFinish, a)
FORWARD(clReleaseKernel, a)
FORWARD(clReleaseMemObject, a)
FORWARD(clReleaseProgram, a)
FORWARD(clReleaseCommandQueue, a)
FORWARD(clReleaseContext, a)
FORWARD(clGetDeviceInfo, a)
FORWARD(clGetKernelInfo, a)
FORWARD(clGetKernelArgInfo, a)
FORWARD(clGetEventProfilingInfo, a)
FORWARD(clGetEventInfo, a)
FORWARD(clGetCommandQueueInfo, a)
FORWARD(clGetMemObjectInfo, a)
FORWARD(clGetProgramInfo, a)
FORWARD(clGetProgramBuildInfo, a)
FORWARD(clRetainEvent, a)
FORWARD(clReleaseEvent, a)
FORWARD(clSetEventCallback, a)
