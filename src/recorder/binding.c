#include "recorder/binding.h"

#include <dlfcn.h>
#include <errno.h>

static const struct gate *known_gate;

static const struct {
    const char *api;
    void *(*bind)(const struct gate_library *, const struct gate_function *);
} binders[GATE_KINDS] = {
    [GATE_CUDA] = {"cuda", cuda_bind},
    [GATE_CUPTI] = {"cuda", cupti_bind},
    [GATE_LEVEL_ZERO] = {"level-zero", level_zero_bind},
    [GATE_OPENCL] = {"opencl", opencl_bind},
};

EXPORTED gate_bind_function xputrace_bind;

struct gate_binding xputrace_bind(const struct gate *gate, const struct gate_library *library,
                                  const struct gate_function *function)
{
    __atomic_store_n(&known_gate, gate, __ATOMIC_RELAXED);
    process_find_launch(gate->launch);
    if (!process_records(binders[library->kind].api))
        return (struct gate_binding){function->real, true};
    /* A runtime that calls its own function says nothing of what the program will do. */
    if (record_is_inside)
        return (struct gate_binding){function->real, false};
    int saved = errno;
    record_is_inside = true;
    void *target = binders[library->kind].bind(library, function);
    record_is_inside = false;
    errno = saved;
    return (struct gate_binding){target, true};
}

const struct gate_library *binding_library(enum gate_kind kind)
{
    const struct gate *gate = __atomic_load_n(&known_gate, __ATOMIC_RELAXED);
    for (size_t i = 0; gate && i < GATE_LIBRARIES; i++)
        /* Acquire, paired with the release in the gate's redirect. */
        if (__atomic_load_n(&gate->libraries[i].path, __ATOMIC_ACQUIRE) &&
            gate->libraries[i].kind == kind)
            return &gate->libraries[i];
    return NULL;
}

void *binding_real(const struct gate_library *library, const char *name)
{
    for (size_t i = 0; i < library->count; i++)
        if (strcmp(library->functions[i].name, name) == 0)
            return library->functions[i].real;
    return NULL;
}

void binding_keep_loaded(const void *address)
{
    Dl_info info;
    if (dladdr(address, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
