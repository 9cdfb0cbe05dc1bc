/* Launches and maps that suit a GPU, each beside one that does not. */
#include <CL/cl.h>

enum { USE_PERSISTENT_MEM_AMD = 1 << 6, SIZE = 4096, MANY = 96 << 10 };

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static void launch(cl_mem_flags flags, size_t global, size_t local)
{
    cl_mem buffer = clCreateBuffer(context, flags, SIZE, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL);
    clReleaseMemObject(buffer);
}

static void map(cl_mem_flags flags, cl_map_flags purpose)
{
    cl_mem buffer = clCreateBuffer(context, flags, SIZE, NULL, NULL);
    void *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, purpose, 0, SIZE, 0, NULL, NULL, NULL);
    clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL);
    clReleaseMemObject(buffer);
}

int main(void)
{
    const char *source = "kernel void nothing(global int *data) {}";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    kernel = clCreateKernel(program, "nothing", NULL);

    launch(0, MANY, 256);
    launch(0, MANY, 0);
    launch(0, 1, 0);
    launch(0, 2048, 256);                     // line: few groups
    launch(0, 2048, 0);                       // line: few items
    launch(0, MANY, 32);                      // line: small groups
    launch(0, MANY, 48);                      // line: ragged groups
    launch(CL_MEM_ALLOC_HOST_PTR, MANY, 256); // line: host memory
    map(0, CL_MAP_READ);
    map(USE_PERSISTENT_MEM_AMD, CL_MAP_WRITE);
    map(USE_PERSISTENT_MEM_AMD, CL_MAP_READ); // line: combined memory

    clFinish(queue);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    return clReleaseContext(context);
}
