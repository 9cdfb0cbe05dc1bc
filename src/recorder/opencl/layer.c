#include "recorder/opencl/layer.h"

#include "recorder/binding.h"

/* From CL/cl_layer.h. */
enum { LAYER_API_VERSION_QUERY = 0x4240, LAYER_NAME_QUERY = 0x4241, LAYER_API_VERSION = 100 };
enum { SLOT_LIMIT = 512 };

static void *dispatch[SLOT_LIMIT];
static const void *below;

void *layer_real(const char *name)
{
    return wrapper_find(opencl_wrappers, name)->real[0];
}

EXPORTED int32_t clGetLayerInfo(uint32_t query, size_t size, void *value, size_t *size_out)
{
    static const uint32_t version = LAYER_API_VERSION;
    static const char name[] = "xputrace";
    if (query != LAYER_API_VERSION_QUERY && query != LAYER_NAME_QUERY)
        return (int32_t)CL_INVALID_VALUE;
    size_t needed = query == LAYER_NAME_QUERY ? sizeof name : sizeof version;
    if (value && size < needed)
        return (int32_t)CL_INVALID_VALUE;
    if (value)
        memcpy(value, query == LAYER_NAME_QUERY ? (const void *)name : &version, needed);
    if (size_out)
        *size_out = needed;
    return CL_SUCCESS;
}

/* The wrappers can serve one loader, which `loader` stands for. */
static bool serve(const void *loader)
{
    const void *served = NULL;
    if (__atomic_compare_exchange_n(&below, &served, loader, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) ||
        served == loader)
        return true;
    table_problem("the program has two OpenCL loaders, and calls through the second one are "
                  "not recorded");
    return false;
}

static void install(void *const *target, uint32_t slots)
{
    memcpy(dispatch, target, slots * sizeof *target);
    for (const struct wrapper *wrapper = opencl_wrappers; wrapper->name; wrapper++) {
        if (wrapper->slot < 0 || (uint32_t)wrapper->slot >= slots || !target[wrapper->slot])
            continue;
        wrapper->real[0] = target[wrapper->slot];
        dispatch[wrapper->slot] = wrapper->hooks[0];
    }
}

/* A loader leaves out a layer that refuses. */
EXPORTED int32_t clInitLayer(uint32_t slots, void *const *target, uint32_t *slots_out,
                             void *const **dispatch_out)
{
    if (!process_records("opencl") || !target || !slots_out || !dispatch_out)
        return (int32_t)CL_INVALID_VALUE;
    if (below == target || !serve(target))
        return (int32_t)CL_INVALID_OPERATION;
    *slots_out = slots < SLOT_LIMIT ? slots : SLOT_LIMIT;
    *dispatch_out = dispatch;
    install(target, *slots_out);
    binding_keep_loaded(__builtin_return_address(0));
    table_add_schema(&opencl_schema, "");
    return CL_SUCCESS;
}

/* For a loader that has no layers, such as the CUDA toolkit's. */
void *opencl_bind(const struct gate_library *library, const struct gate_function *function)
{
    const struct wrapper *own = wrapper_find(opencl_wrappers, function->name);
    if (!own || !serve(library))
        return function->real;
    for (const struct wrapper *wrapper = opencl_wrappers; wrapper->name; wrapper++)
        if (wrapper->slot >= 0 && !wrapper->real[0])
            wrapper->real[0] = binding_real(library, wrapper->name);
    binding_keep_loaded(function->real);
    table_add_schema(&opencl_schema, "");
    return wrapper_claim(own, function->real);
}
