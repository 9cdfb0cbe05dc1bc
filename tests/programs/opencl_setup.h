/* A context and a queue on the first device, and scenarios chosen by name, for the programs whose
 * traces are tested. */
#ifndef TESTS_OPENCL_SETUP_H
#define TESTS_OPENCL_SETUP_H

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

struct setup {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

struct scenario {
    const char *name;
    void (*run)(const struct setup *setup);
};

static inline void expect(int holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: expected %s\n", line, text);
    exit(99);
}

static inline struct setup setup_open(void)
{
    struct setup setup;
    EXPECT(clGetPlatformIDs(1, &setup.platform, NULL) == CL_SUCCESS);
    EXPECT(clGetDeviceIDs(setup.platform, CL_DEVICE_TYPE_ALL, 1, &setup.device, NULL) ==
           CL_SUCCESS);
    setup.context = clCreateContext(NULL, 1, &setup.device, NULL, NULL, NULL);
    setup.queue = clCreateCommandQueueWithProperties(setup.context, setup.device, NULL, NULL);
    EXPECT(setup.queue != NULL);
    return setup;
}

static inline void setup_close(const struct setup *setup)
{
    clReleaseCommandQueue(setup->queue);
    clReleaseContext(setup->context);
}

static inline cl_kernel setup_kernel(const struct setup *setup, const char *source,
                                     const char *name)
{
    cl_program program = clCreateProgramWithSource(setup->context, 1, &source, NULL, NULL);
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    EXPECT(kernel != NULL);
    clReleaseProgram(program);
    return kernel;
}

/* Launches a kernel of one argument so many times, waits for it, and releases it. */
static inline void setup_launch(const struct setup *setup, cl_kernel kernel, cl_mem buffer,
                                int times)
{
    size_t one = 1;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    while (times--)
        clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clFinish(setup->queue);
    clReleaseKernel(kernel);
}

/* A row without a name ends `scenarios`. */
static inline int setup_run(const struct scenario *scenarios, const char *name)
{
    while (scenarios->name && (!name || strcmp(scenarios->name, name) != 0))
        scenarios++;
    EXPECT(scenarios->name != NULL);
    struct setup setup = setup_open();
    scenarios->run(&setup);
    setup_close(&setup);
    return 0;
}

#endif
