/* The OpenCL hook is a layer of the ICD loader, named in OPENCL_LAYERS. */
#ifndef RECORDER_OPENCL_LAYER_H
#define RECORDER_OPENCL_LAYER_H

#include "opencl_hooks.h"

/* clGetKernelInfo and its like. */
typedef int32_t info_function(uint64_t handle, uint32_t name, size_t size, void *value,
                              size_t *size_out);

/* The function below the layer, for questions of the hook's own, which are not recorded. */
void *layer_real(const char *name);

/* hooks.api places these. */
void opencl_resolved(uint64_t *address, uint64_t name, uint64_t platform);
void opencl_built(uint64_t program, uint32_t status, uint64_t callback);

#endif
