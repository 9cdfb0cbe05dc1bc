/* Usage: opencl_calls set-argument|query|submit|mixed COUNT */
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { BATCH = 100 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static void require(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "an OpenCL call failed with %d\n", status);
    exit(1);
}

static void set_argument(long count)
{
    for (cl_int i = 0; i < count; i++)
        require(clSetKernelArg(kernel, 0, sizeof i, &i));
}

static void query(long count)
{
    cl_uint units;
    while (count--)
        require(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
}

static void submit(long count)
{
    size_t one = 1;
    while (count--) {
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
        if (count % BATCH == 0)
            require(clFinish(queue));
    }
}

/* For a recording that gives its readers objects, commands and events to follow. */
static void mixed(long count)
{
    enum { CALLS_PER_ROUND = 10 };
    static char host[256];
    size_t one = 1;
    for (long round = 0; round < count / CALLS_PER_ROUND; round++) {
        cl_event done;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
        require(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
        set_argument(2);
        query(2);
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &done));
        require(round % BATCH ? clFlush(queue) : clWaitForEvents(1, &done));
        require(clReleaseEvent(done));
        require(clReleaseMemObject(buffer));
    }
    require(clFinish(queue));
}

static void set_up(void)
{
    const char *source = "kernel void empty(int unused) {}";
    cl_platform_id platform;
    require(clGetPlatformIDs(1, &platform, NULL));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "empty", NULL);
    clReleaseProgram(program);
    /* The first launch compiles the kernel. */
    set_argument(1);
    submit(1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long count);
    } loops[] = {
        {"set-argument", set_argument}, {"query", query}, {"submit", submit}, {"mixed", mixed}};
    if (argc != 3)
        return 2;
    long count = atol(argv[2]);
    set_up();
    double start = timing_now();
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, argv[1]) == 0)
            loops[i].run(count);
    timing_report(start, count);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
