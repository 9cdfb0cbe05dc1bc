/* Work whose counts and sizes tests/test_summary.py knows. */
#include "opencl_setup.h"

enum { KIB = 1024 };

static cl_mem make_buffer(const struct setup *setup, size_t size)
{
    return clCreateBuffer(setup->context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void launch(const struct setup *setup, const char *name, cl_mem buffer, int times)
{
    static const char source[] = "kernel void first(global int *data) { *data = 1; }"
                                 "kernel void second(global int *data) { *data = 2; }";
    cl_kernel kernel = setup_kernel(setup, source, name);
    size_t one = 1;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    while (times--)
        clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clFinish(setup->queue);
    clReleaseKernel(kernel);
}

int main(void)
{
    static char host[4 * KIB];
    struct setup setup = setup_open();
    cl_mem large = make_buffer(&setup, 64 * KIB), small = make_buffer(&setup, 16 * KIB);
    for (int i = 0; i < 3; i++)
        clEnqueueWriteBuffer(setup.queue, large, CL_TRUE, 0, 4 * KIB, host, 0, NULL, NULL);
    clEnqueueCopyBuffer(setup.queue, large, small, 0, 0, 8 * KIB, 0, NULL, NULL);
    launch(&setup, "first", small, 5);
    launch(&setup, "second", small, 2);
    for (int i = 0; i < 2; i++)
        clEnqueueReadBuffer(setup.queue, small, CL_TRUE, 0, KIB, host, 0, NULL, NULL);
    /* Refused, so it is an error and no transfer. */
    clEnqueueReadBuffer(NULL, small, CL_TRUE, 0, KIB, host, 0, NULL, NULL);
    clReleaseMemObject(large);
    /* Made after the large one has gone, so it does not raise the peak. */
    clReleaseMemObject(make_buffer(&setup, 32 * KIB));
    clReleaseMemObject(small);
    for (int i = 0; i < 1000; i++)
        clFlush(setup.queue);
    setup_close(&setup);
    return 0;
}
