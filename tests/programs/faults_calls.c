/* Calls that fail, and refusals that are answers, in OpenCL. */
#include "faults.h"

void unknown_kernel(bool faulty)
{
    cl_program program = built_program();
    // finds: failed-call
    // says: CL_INVALID_KERNEL_NAME
    cl_kernel kernel = clCreateKernel(program, faulty ? "misspelt" : "modify", &(cl_int){0});
    if (kernel)
        clReleaseKernel(kernel);
}

void failure_without_a_status(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, faulty ? 0 : SIZE, NULL, NULL); // finds: failed-call
    if (memory)
        clReleaseMemObject(memory);
}

void svm_allocation_refused(bool faulty)
{
    // finds: failed-call
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, faulty ? (size_t)1 << 60 : SIZE, 0);
    clSVMFree(context, block);
}

/* A command that was refused made no event to leak, and touched nothing. */
void refused_command(bool faulty)
{
    size_t pattern_size = faulty ? 3 : 4;
    for (int round = 0; round < 3; round++) {
        cl_event done = NULL;
        // finds: failed-call x3
        // says: CL_INVALID_VALUE
        clEnqueueFillBuffer(queue, buffer, host, pattern_size, 0, 12, SIGNALS(&done));
        if (done && clWaitForEvents(1, &done) == CL_SUCCESS)
            clReleaseEvent(done);
    }
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
}

void failed_build(bool faulty)
{
    const char *text = faulty ? "kernel void k() { no_such_name = 1; }" : "kernel void k() {}";
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    // finds: failed-call
    // says: undeclared identifier 'no_such_name'
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    clReleaseProgram(program);
}

void probes(void)
{
    cl_device_id found;
    cl_ulong time;
    cl_event *done = new_event();
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, &found, NULL) != CL_SUCCESS);
    REQUIRE(clGetDeviceInfo(device, 0x7fff, SIZE, host, NULL) != CL_SUCCESS);
    REQUIRE(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunction"));
    cl_context_properties on[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int status;
    /* pocl returns a handle all the same, which the program has no reason to release. */
    clCreateContextFromType(on, CL_DEVICE_TYPE_CUSTOM, NULL, NULL, &status);
    REQUIRE(status == CL_DEVICE_NOT_FOUND);
    clEnqueueMarkerWithWaitList(queue, SIGNALS(done));
    REQUIRE(clGetEventProfilingInfo(*done, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
}

void timers_that_a_platform_may_lack(bool faulty)
{
    cl_ulong on_device, on_host;
    clGetDeviceAndHostTimer(device, &on_device, &on_host);
    // finds: failed-call
    // says: CL_INVALID_DEVICE
    clGetHostTimer(faulty ? NULL : device, &on_host);
}

void root_device_released_freely(void)
{
    clReleaseDevice(device);
    clReleaseDevice(device);
}
