/* An OpenCL layer that takes a step of window_steps.h in the calls that SYCL makes most. So the
 * window opens and closes in the middle of Unified Runtime's calls. */
#include "layer.h"
#include "window_steps.h"

/* None has more than nine arguments, and all are integers or pointers. */
#define EACH_ARGUMENT(T) T a, T b, T c, T d, T e, T f, T g, T h, T i
typedef uintptr_t any_function(EACH_ARGUMENT(uintptr_t));

/* clang-format off */
#define EACH_FUNCTION(DO) \
    DO(clCreateBuffer) DO(clCreateCommandQueueWithProperties) DO(clCreateContext) \
    DO(clCreateKernel) DO(clBuildProgram) DO(clEnqueueNDRangeKernel) DO(clFinish) DO(clFlush) \
    DO(clGetExtensionFunctionAddressForPlatform) DO(clGetCommandQueueInfo) DO(clGetContextInfo) \
    DO(clReleaseEvent) DO(clReleaseMemObject) DO(clSetKernelExecInfo) DO(clWaitForEvents)
/* clang-format on */

#define DEFINE(name)                                                  \
    static uintptr_t step_##name(EACH_ARGUMENT(uintptr_t))            \
    {                                                                 \
        take_step();                                                  \
        return ((any_function *)(void *)below.name)(EACH_ARGUMENT()); \
    }
#define REPLACE(name) dispatch->name = (void *)step_##name;

EACH_FUNCTION(DEFINE)

static void replace_functions(cl_icd_dispatch *dispatch)
{
    EACH_FUNCTION(REPLACE)
}
