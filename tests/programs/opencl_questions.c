/* Questions in a row, which `check` passes over unless one of them matters. */
#include "opencl_setup.h"

static void ask_of_kernel(cl_kernel kernel)
{
    cl_uint count;
    for (int i = 0; i < 3; i++)
        clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
}

static void ask_of_program(cl_program program)
{
    cl_uint count;
    for (int i = 0; i < 3; i++)
        clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
}

int main(void)
{
    struct setup setup = setup_open();
    const char *source = "kernel void idle() {}";
    cl_program program = clCreateProgramWithSource(setup.context, 1, &source, NULL, NULL);
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "idle", NULL);
    ask_of_program(program);
    /* Its kernel keeps it alive, so the fault harms nothing. */
    clReleaseProgram(program);
    ask_of_kernel(kernel);
    ask_of_program(program);
    /* Once the kernel has handed it out, it may be used. */
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    ask_of_program(program);
    clReleaseKernel(kernel);
    setup_close(&setup);
    return 0;
}
