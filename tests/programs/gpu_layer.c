/* An OpenCL layer that passes pocl's CPU off as a GPU with its own memory and 100 compute units,
 * for the advice that only such a device gets. pocl still does all the work. */
#include "layer.h"

enum { USE_PERSISTENT_MEM_AMD = 1 << 6 };

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *size_out)
{
    cl_int status = below.clGetDeviceInfo(device, name, size, value, size_out);
    if (status == CL_SUCCESS && value && name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (status == CL_SUCCESS && value && name == CL_DEVICE_MAX_COMPUTE_UNITS)
        *(cl_uint *)value = 100;
    if (status == CL_SUCCESS && value && name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)value = CL_FALSE;
    return status;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    return below.clCreateBuffer(context, flags & ~USE_PERSISTENT_MEM_AMD, size, host, status);
}

static void replace_functions(cl_icd_dispatch *dispatch)
{
    dispatch->clGetDeviceInfo = get_device_info;
    dispatch->clCreateBuffer = create_buffer;
}
