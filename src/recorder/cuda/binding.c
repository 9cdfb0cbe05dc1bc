/* Gives each of the driver's functions its wrapper, however the program has come by it. */
#include "recorder/cuda/hook.h"

static const struct gate_library *driver;

void *cuda_real(const char *name)
{
    return binding_real(__atomic_load_n(&driver, __ATOMIC_RELAXED), name);
}

void *cuda_bind(const struct gate_library *library, const struct gate_function *function)
{
    const struct gate_library *known = NULL;
    if (__atomic_compare_exchange_n(&driver, &known, library, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
        binding_keep_loaded(function->real);
    } else if (known != library) {
        table_problem("the program has two CUDA drivers, and calls to %s are not recorded",
                      library->path);
        return function->real;
    }
    table_add_schema(&cuda_schema, "");
    const struct wrapper *wrapper = wrapper_find(cuda_wrappers, function->name);
    if (wrapper)
        return wrapper_claim(wrapper, function->real);
    cuda_note_undescribed(function->name);
    return function->real;
}

static int version_of(const struct gate_function *function)
{
    const char *suffix = strstr(function->name, "_v");
    return suffix ? suffix[2] - '0' : 1;
}

/* By the address, since the name that was asked for does not tell the version or the variant. Where
 * versions share an address the newest is taken, as an older one may cut its arguments short. */
void cuda_resolved(uint32_t status, uint64_t address_out, uint64_t name)
{
    void **address = (void **)address_out;
    if (status || !address || !*address)
        return;
    const struct gate_function *found = NULL;
    for (size_t i = 0; i < driver->count; i++) {
        const struct gate_function *function = &driver->functions[i];
        if ((*address == function->real || *address == function->stub) &&
            (!found || version_of(function) > version_of(found)))
            found = function;
    }
    if (found) {
        *address = found->stub;
        return;
    }
    /* What the driver does not export has no known signature, and so no wrapper. */
    if (wrapper_find(cuda_wrappers, (const char *)name))
        table_problem("the driver gave a version of %s that it does not export, and calls to it "
                      "are not recorded",
                      (const char *)name);
    else
        cuda_note_undescribed((const char *)name);
}
