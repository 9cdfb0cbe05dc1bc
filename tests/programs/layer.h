/* The entry points of an OpenCL layer. Whoever includes this defines replace_functions. */
#pragma once

#include <CL/cl_layer.h>

static cl_icd_dispatch below;

static void replace_functions(cl_icd_dispatch *dispatch);

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    (void)param_value_size_ret;
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch dispatch;
    dispatch = below = *target_dispatch;
    replace_functions(&dispatch);
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &dispatch;
    return CL_SUCCESS;
}
