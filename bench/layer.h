/* An OpenCL layer round the three measured functions. The file that includes this defines what it
 * does before and after each. */
#ifndef BENCH_LAYER_H
#define BENCH_LAYER_H

#include <CL/cl_layer.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t before(uint32_t function, const void *object, uint64_t argument);
static inline void after(uint32_t function, const void *object, uint64_t argument, uint64_t begin,
                         cl_int status);

static cl_icd_dispatch below, own;

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    uint64_t begin = before(1, kernel, index);
    cl_int status = below.clSetKernelArg(kernel, index, size, value);
    after(1, kernel, index, begin, status);
    return status;
}

static cl_int query(cl_device_id device, cl_device_info name, size_t room, void *value,
                    size_t *size)
{
    uint64_t begin = before(2, device, name);
    cl_int status = below.clGetDeviceInfo(device, name, room, value, size);
    after(2, device, name, begin, status);
    return status;
}

static cl_int submit(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *events, cl_event *event)
{
    uint64_t begin = before(3, kernel, dimensions);
    cl_int status = below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                 count, events, event);
    after(3, kernel, dimensions, begin, status);
    return status;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    size_t known = sizeof below / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void *));
    own = below;
    own.clSetKernelArg = set_argument;
    own.clGetDeviceInfo = query;
    own.clEnqueueNDRangeKernel = submit;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

#endif
