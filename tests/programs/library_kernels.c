/* Sets a kernel's arguments in each way that OpenCL has, and launches it and a clone of it. */
#include "opencl_setup.h"

int main(void)
{
    struct setup setup = setup_open();
    const char *source =
        "kernel void add(global int *to, global int *from, int more, local int *room)"
        "{ to[0] = from[0] + more; }";
    cl_kernel kernel = setup_kernel(&setup, source, "add");
    cl_mem a = clCreateBuffer(setup.context, CL_MEM_READ_WRITE, 64, NULL, NULL); // line: a
    cl_mem b = clCreateBuffer(setup.context, CL_MEM_READ_WRITE, 128, NULL, NULL);
    char *shared = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, 256, 0);
    size_t one = 1;
    cl_int more = 7, refused = 9;
    cl_command_queue queue = setup.queue;
    clEnqueueFillBuffer(queue, b, &more, sizeof more, 0, 128, 0, NULL, NULL);

    clSetKernelArg(kernel, 3, 32, NULL);
    clSetKernelArg(kernel, 0, sizeof a, &a);
    clSetKernelArg(kernel, 1, sizeof b, &b);
    clSetKernelArg(kernel, 2, sizeof more, &more);
    EXPECT(clSetKernelArg(kernel, 2, 1, &refused) != CL_SUCCESS);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);

    cl_kernel clone = clCloneKernel(kernel, NULL);
    clSetKernelArg(kernel, 1, sizeof a, &a);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL); // line: alias
    clReleaseKernel(kernel);
    clSetKernelArgSVMPointer(clone, 0, shared + 16);
    clEnqueueNDRangeKernel(queue, clone, 1, NULL, &one, NULL, 0, NULL, NULL);
    EXPECT(clFinish(queue) == CL_SUCCESS);

    clSVMFree(setup.context, shared);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    setup_close(&setup);
    puts("done");
    return 3;
}
