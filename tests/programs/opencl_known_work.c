/* Work whose counts and sizes tests/test_summary.py knows. */
#include "opencl_setup.h"

enum { KIB = 1024 };

static cl_mem make_buffer(const struct setup *setup, size_t size)
{
    return clCreateBuffer(setup->context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

int main(void)
{
    static const char source[] = "kernel void first(global int *data) { *data = 1; }"
                                 "kernel void second(global int *data) { *data = 2; }";
    static char host[4 * KIB];
    struct setup setup = setup_open();
    cl_mem large = make_buffer(&setup, 64 * KIB), small = make_buffer(&setup, 16 * KIB);
    for (int i = 0; i < 3; i++)
        clEnqueueWriteBuffer(setup.queue, large, CL_TRUE, 0, 4 * KIB, host, 0, NULL, NULL);
    clEnqueueCopyBuffer(setup.queue, large, small, 0, 0, 8 * KIB, 0, NULL, NULL);
    setup_launch(&setup, setup_kernel(&setup, source, "first"), small, 5);
    setup_launch(&setup, setup_kernel(&setup, source, "second"), small, 2);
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
