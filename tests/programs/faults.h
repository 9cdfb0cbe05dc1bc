/* What the faults_*.c programs share: a device with queues and buffers. */
#pragma once

#include <CL/cl_icd.h>

#include "scenario.h"

/* The last three arguments of every command. */
#define NO_EVENTS 0, NULL, NULL
#define SIGNALS(event) 0, NULL, (event)
#define AFTER(event) 1, (event), NULL

/* The driver's own functions, which no tracer sees. A reference taken through them keeps an object
 * in memory, so that a scenario can misuse its handle without corrupting the driver's heap. */
#define DRIVER(handle) (*(cl_icd_dispatch **)(handle))

enum { SIZE = 4096, HALF = SIZE / 2, MOST_KEPT = 16 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, other_queue, unordered_queue;
static cl_mem buffer, other_buffer;
static char host[2 * SIZE], other_host[2 * SIZE];
static const char zero;
static const size_t one = 1;

/* The kernels touch nothing, so a bad argument does no harm. */
static const char *source = "kernel void modify(global int *data) {}\n"
                            "kernel void inspect(global const int *data) {}\n"
                            "kernel void look_up(constant int *data) {}\n"
                            "kernel void scale(global int *data, int factor) {}\n"
                            "kernel void stage(global int *data, local int *scratch) {}\n"
                            "typedef struct { ulong count, address; } view;\n"
                            "kernel void by_value(view data) {}\n";

/* What main() releases after the scenario. */
static struct {
    cl_program program;
    cl_kernel kernels[MOST_KEPT];
    cl_event events[MOST_KEPT];
    cl_mem memory[MOST_KEPT];
    void *blocks[MOST_KEPT];
    int kernel_count, event_count, memory_count, block_count;
} kept;

static inline cl_program built_program(void)
{
    if (kept.program)
        return kept.program;
    kept.program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(clBuildProgram(kept.program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL) == 0);
    return kept.program;
}

static inline cl_kernel new_kernel(const char *name)
{
    return kept.kernels[kept.kernel_count++] = clCreateKernel(built_program(), name, NULL);
}

static inline cl_kernel kernel_on(const char *name, cl_mem memory)
{
    cl_kernel kernel = new_kernel(name);
    clSetKernelArg(kernel, 0, sizeof memory, &memory);
    return kernel;
}

static inline cl_event *new_event(void)
{
    return &kept.events[kept.event_count++];
}

static inline cl_mem keep(cl_mem memory)
{
    REQUIRE(memory);
    return kept.memory[kept.memory_count++] = memory;
}

static inline void *keep_block(void *block)
{
    REQUIRE(block);
    return kept.blocks[kept.block_count++] = block;
}

static inline void *new_block(void)
{
    return keep_block(clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0));
}

static inline cl_mem part_of(cl_mem parent, size_t origin, size_t size)
{
    cl_buffer_region region = {origin, size};
    return keep(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));
}

/* Four bytes a pixel. */
static const cl_image_format rgba = {CL_RGBA, CL_UNSIGNED_INT8};

static inline cl_mem new_image(cl_mem_object_type type, size_t width, size_t height, size_t depth)
{
    cl_image_desc shape = {.image_type = type, .image_width = width, .image_height = height};
    if (type == CL_MEM_OBJECT_IMAGE3D)
        shape.image_depth = depth;
    else
        shape.image_array_size = depth;
    return keep(clCreateImage(context, 0, &rgba, &shape, NULL, NULL));
}

static inline cl_context new_context(void)
{
    return clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static void set_up(void)
{
    const cl_queue_properties any_order[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    REQUIRE(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    context = new_context();
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    other_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    unordered_queue = clCreateCommandQueueWithProperties(context, device, any_order, NULL);
    buffer = keep(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, host, NULL));
    other_buffer = keep(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, other_host, NULL));
}

static void finish_queues(void)
{
    clFinish(queue);
    clFinish(other_queue);
    clFinish(unordered_queue);
}

static void tear_down(void)
{
    finish_queues();
    while (kept.event_count--)
        if (kept.events[kept.event_count])
            clReleaseEvent(kept.events[kept.event_count]);
    while (kept.kernel_count--)
        clReleaseKernel(kept.kernels[kept.kernel_count]);
    while (kept.memory_count--)
        clReleaseMemObject(kept.memory[kept.memory_count]);
    while (kept.block_count--)
        clSVMFree(context, kept.blocks[kept.block_count]);
    if (kept.program)
        clReleaseProgram(kept.program);
    clReleaseCommandQueue(queue);
    clReleaseCommandQueue(other_queue);
    clReleaseCommandQueue(unordered_queue);
    clReleaseContext(context);
}
