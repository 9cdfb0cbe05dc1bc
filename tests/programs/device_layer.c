/* An OpenCL layer that gives pocl the habits of other devices, as DEVICE_HABIT says: a timer with
 * an epoch and a pace of its own, times that cannot be right, or slow launches. It can also tell
 * when it is asked for a time. With KERNEL_NAME, that is what every kernel says that it is called.
 */
#include "layer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int has_habit(const char *habit)
{
    const char *chosen = getenv("DEVICE_HABIT");
    return chosen && strcmp(chosen, habit) == 0;
}

static cl_ulong distort(cl_profiling_info name, cl_ulong time)
{
    const cl_ulong second = 1000000000, epoch = 1700000000 * second;
    if (has_habit("fast"))
        return epoch + time + time / 10000;
    if (has_habit("slow"))
        return epoch + time - time / 10000;
    if (has_habit("never-queued"))
        return name == CL_PROFILING_COMMAND_QUEUED ? 0 : epoch + time;
    if (has_habit("zero"))
        return 0;
    if (has_habit("backwards"))
        return name == CL_PROFILING_COMMAND_END ? time - second : time;
    if (has_habit("early"))
        return name == CL_PROFILING_COMMAND_QUEUED ? time + 100 * second : time;
    if (has_habit("late"))
        return name == CL_PROFILING_COMMAND_QUEUED ? time : time + 100 * second;
    return time;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *size_out)
{
    cl_int status = below.clGetEventProfilingInfo(event, name, size, value, size_out);
    if (has_habit("tells"))
        puts("asked for a time");
    if (status == CL_SUCCESS && value)
        *(cl_ulong *)value = distort(name, *(cl_ulong *)value);
    return status;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t size, void *value,
                              size_t *size_out)
{
    const char *own = getenv("KERNEL_NAME");
    if (!own || name != CL_KERNEL_FUNCTION_NAME)
        return below.clGetKernelInfo(kernel, name, size, value, size_out);
    if (size_out)
        *size_out = strlen(own) + 1;
    if (value && size > strlen(own))
        memcpy(value, own, strlen(own) + 1);
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *after, cl_event *event)
{
    if (has_habit("slow-launches"))
        usleep(2000);
    return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                        after, event);
}

static void replace_functions(cl_icd_dispatch *dispatch)
{
    dispatch->clGetEventProfilingInfo = get_profiling_info;
    dispatch->clGetKernelInfo = get_kernel_info;
    dispatch->clEnqueueNDRangeKernel = launch;
}
