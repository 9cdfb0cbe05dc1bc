/* Passes each kind of argument. tests/test_arguments.py has what the trace must show. */
#include <CL/cl_ext.h>

#include "opencl_setup.h"

#define LOOK_UP(name)                                                                            \
    __typeof__(name) *(name) = clGetExtensionFunctionAddressForPlatform(setup->platform, #name); \
    EXPECT((name) != NULL)

static const char source[] = "kernel void scale(global int *data, int by) { *data *= by; }";

static void properties(const struct setup *setup)
{
    cl_context_properties of_context[] = {CL_CONTEXT_PLATFORM, (intptr_t)setup->platform, 0};
    clReleaseContext(clCreateContextFromType(of_context, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL));
    cl_queue_properties of_queue[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, 0};
    clReleaseCommandQueue(
        clCreateCommandQueueWithProperties(setup->context, setup->device, of_queue, NULL));
}

static void queries(const struct setup *setup)
{
    char name[256];
    size_t size, sizes[8];
    cl_device_type type;
    cl_bool is_available;
    cl_context context;
    clGetPlatformInfo(setup->platform, CL_PLATFORM_NAME, 0, NULL, &size);
    clGetPlatformInfo(setup->platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(setup->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(setup->device, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, NULL);
    clGetDeviceInfo(setup->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, &size);
    clGetDeviceInfo(setup->device, 0x7777, sizeof name, name, NULL);
    clGetCommandQueueInfo(setup->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    printf("[%zu, %zu, %zu]\n", sizes[0], sizes[1], sizes[2]);
}

static void memory(const struct setup *setup)
{
    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR;
    cl_mem buffer = clCreateBuffer(setup->context, flags, 4096, NULL, &status);
    clCreateBuffer(setup->context, CL_MEM_READ_WRITE | 1 << 30, 0, NULL, NULL);
    cl_buffer_region region = {1024, 512};
    clReleaseMemObject(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));

    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    clReleaseMemObject(clCreateImage(setup->context, 0, &format, &shape, NULL, NULL));

    unsigned char pattern[16] = {0xde, 0xad, [15] = 0x01};
    cl_event events[2];
    clEnqueueFillBuffer(setup->queue, buffer, pattern, sizeof pattern, 32, 64, 0, NULL, &events[0]);
    clEnqueueMarkerWithWaitList(setup->queue, 1, events, &events[1]);
    clWaitForEvents(2, events);
    clReleaseEvent(events[0]);
    clReleaseEvent(events[1]);
    clReleaseMemObject(buffer);
}

static void kernels(const struct setup *setup)
{
    const char *parts[] = {"/* only this */ is never read", source};
    size_t lengths[] = {strlen("/* only this */"), 0};
    cl_program program = clCreateProgramWithSource(setup->context, 2, parts, lengths, NULL);
    clBuildProgram(program, 1, &setup->device, "-DSIZE=4 -w", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    cl_int by = 42;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof by, &by);
    size_t offset[] = {1, 2}, global[] = {8, 6}, local[] = {4, 3};
    clEnqueueNDRangeKernel(setup->queue, kernel, 2, offset, global, local, 0, NULL, NULL);
    clFinish(setup->queue);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static void core(const struct setup *setup)
{
    properties(setup);
    queries(setup);
    memory(setup);
    kernels(setup);
}

static void command_buffer(const struct setup *setup)
{
    LOOK_UP(clCreateCommandBufferKHR);
    LOOK_UP(clFinalizeCommandBufferKHR);
    LOOK_UP(clReleaseCommandBufferKHR);
    cl_command_buffer_properties_khr list[] = {CL_COMMAND_BUFFER_FLAGS_KHR,
                                               CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0};
    cl_command_buffer_khr commands = clCreateCommandBufferKHR(1, &setup->queue, list, NULL);
    EXPECT(clFinalizeCommandBufferKHR(commands) == CL_SUCCESS);
    EXPECT(clReleaseCommandBufferKHR(commands) == CL_SUCCESS);
    EXPECT(!clGetExtensionFunctionAddressForPlatform(setup->platform, "clNoSuchFunction"));
}

static void unified_memory(const struct setup *setup)
{
    LOOK_UP(clSharedMemAllocINTEL);
    LOOK_UP(clEnqueueMemcpyINTEL);
    LOOK_UP(clGetMemAllocInfoINTEL);
    LOOK_UP(clMemBlockingFreeINTEL);
    char *shared = clSharedMemAllocINTEL(setup->context, setup->device, NULL, 256, 64, NULL);
    cl_unified_shared_memory_type_intel type;
    clEnqueueMemcpyINTEL(setup->queue, CL_TRUE, shared + 16, "copied", 7, 0, NULL, NULL);
    clGetMemAllocInfoINTEL(setup->context, shared, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type,
                           NULL);
    EXPECT(strcmp(shared + 16, "copied") == 0);
    printf("%p\n", (void *)shared);
    clMemBlockingFreeINTEL(setup->context, shared);
}

static const char *given_text;

/* The build and the look-up fail, and their arguments are in the trace all the same. */
static void text(const struct setup *setup)
{
    cl_program program = clCreateProgramWithSource(setup->context, 1, &given_text, NULL, NULL);
    clBuildProgram(NULL, 0, NULL, given_text, NULL, NULL);
    clCreateKernel(program, given_text, NULL);
    clReleaseProgram(program);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"core", core},
        {"command_buffer", command_buffer},
        {"unified_memory", unified_memory},
        {"text", text},
        {0},
    };
    given_text = argc > 2 ? argv[2] : "";
    return setup_run(scenarios, argv[1]);
}
