/* Doubles some numbers, with three faults that OpenCL lets pass or that the program overlooks.
 * `make demo` traces and checks it. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

enum { COUNT = 1024 };

static const char *source = "kernel void twice(global const float *in, global float *out)"
                            "{ out[get_global_id(0)] = 2 * in[get_global_id(0)]; }";

static cl_device_id find_device(void)
{
    enum { PLATFORM_LIMIT = 8 };
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(PLATFORM_LIMIT, platforms, &count);
    for (cl_uint i = 0; i < count && i < PLATFORM_LIMIT && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    return device;
}

static cl_kernel build_kernel(cl_context context)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    clReleaseProgram(program);
    return kernel;
}

static void double_all(cl_context context, cl_command_queue queue, float *numbers)
{
    size_t count = COUNT, size = COUNT * sizeof *numbers;
    cl_kernel kernel = build_kernel(context);
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, size, NULL, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, NULL, NULL); /* never released */

    clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, size, numbers, 0, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof out, &out);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 16, size, numbers, 0, NULL, NULL); /* past the end */
    cl_event done;
    clEnqueueReadBuffer(queue, out, CL_FALSE, 0, size, numbers, 0, NULL, &done); /* event kept */
    clWaitForEvents(1, &done);

    clReleaseMemObject(in);
    clReleaseKernel(kernel);
}

int main(void)
{
    cl_device_id device = find_device();
    if (!device) {
        fputs("There is no OpenCL CPU device. On Debian, install pocl-opencl-icd.\n", stderr);
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);

    static float numbers[COUNT] = {21};
    double_all(context, queue, numbers);
    printf("2 x 21 = %g\n", numbers[0]);

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
