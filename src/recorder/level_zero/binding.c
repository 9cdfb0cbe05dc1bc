#include "recorder/binding.h"

#include "level_zero_hooks.h"

void *level_zero_bind(const struct gate_library *library, const struct gate_function *function)
{
    (void)library;
    table_add_schema(&level_zero_schema, "");
    const struct wrapper *wrapper = wrapper_find(level_zero_wrappers, function->name);
    return wrapper ? wrapper_claim(wrapper, function->real) : function->real;
}
