#include "recorder/binding.h"

#include "cuda_hooks.h"

void *cuda_bind(const struct gate_library *library, const struct gate_function *function)
{
    (void)library;
    table_add_schema(&cuda_schema, "");
    const struct wrapper *wrapper = wrapper_find(cuda_wrappers, function->name);
    return wrapper ? wrapper_claim(wrapper, function->real) : function->real;
}

void *cupti_bind(const struct gate_library *library, const struct gate_function *function)
{
    (void)library;
    return function->real;
}
