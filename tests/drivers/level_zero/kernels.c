/* Modules and kernels. Any bytes are a module, and a kernel's name says what it does. */
#include "driver.h"

#include <unistd.h>

static const char build_log[] = "error: the module was asked to fail";

/* add(int *data, int amount) */
static uint64_t add(const struct launch *launch)
{
    for (uint64_t i = 0; i < launch->items; i++)
        ((int *)launch->arguments[0])[i] += (int)launch->arguments[1];
    return USUAL_MICROSECONDS;
}

/* pause(uint32_t microseconds), and its twin under another name */
static uint64_t pause_for(const struct launch *launch)
{
    usleep(launch->arguments[0]);
    return launch->arguments[0];
}

static const struct built_in {
    const char *name;
    uint32_t arguments;
    uint64_t (*run)(const struct launch *);
} built_ins[] = {
    {"add", 2, add},
    {"pause", 1, pause_for},
    {"rest", 1, pause_for},
    {"modify", 1, NULL},
};

uint64_t kernel_run(const struct launch *launch)
{
    return launch->code && launch->code->run ? launch->code->run(launch) : USUAL_MICROSECONDS;
}

static ze_result_t give_text(const char *text, size_t *size, char *to)
{
    if (to && *size > strlen(text))
        strcpy(to, text);
    *size = strlen(text) + 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *description, ze_module_handle_t *made,
                                 ze_module_build_log_handle_t *log)
{
    if (log)
        *log = object_new(sizeof(struct object), NULL);
    if (description->pBuildFlags && strcmp(description->pBuildFlags, "-fail") == 0)
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    *made = object_new(sizeof(struct object), context);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module_properties(ze_module_handle_t module,
                                         ze_module_properties_t *properties)
{
    properties->flags = 0;
    return ZE_RESULT_SUCCESS;
}

TABLE(Module, module)
{
    table->pfnCreate = create_module;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnGetProperties = get_module_properties;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_log(ze_module_build_log_handle_t log, size_t *size, char *text)
{
    return give_text(build_log, size, text);
}

TABLE(ModuleBuildLog, module_build_log)
{
    table->pfnDestroy = (void *)object_destroy;
    table->pfnGetString = get_log;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t *description,
                                 ze_kernel_handle_t *made)
{
    REQUIRE_LIVE(module);
    ze_kernel_handle_t kernel = *made = object_new(sizeof **made, module);
    kernel->name = strdup(description->pKernelName);
    kernel->launch.items = 1;
    for (size_t i = 0; i < sizeof built_ins / sizeof built_ins[0]; i++)
        if (strcmp(built_ins[i].name, kernel->name) == 0)
            kernel->launch.code = &built_ins[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                const void *value)
{
    REQUIRE_LIVE(kernel);
    if (!kernel->launch.code)
        return ZE_RESULT_SUCCESS;
    if (index >= kernel->launch.code->arguments)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    kernel->launch.arguments[index] = 0;
    if (value && size <= sizeof(uint64_t))
        memcpy(&kernel->launch.arguments[index], value, size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    kernel->launch.items = (uint64_t)x * y * z;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t suggest_group_size(ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y,
                                      uint32_t all_z, uint32_t *x, uint32_t *y, uint32_t *z)
{
    *x = *y = *z = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t *properties)
{
    const struct built_in *code = kernel->launch.code;
    *properties = (ze_kernel_properties_t){properties->stype, properties->pNext,
                                           code ? code->arguments : 0, .maxSubgroupSize = 16};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_name(ze_kernel_handle_t kernel, size_t *size, char *name)
{
    return give_text(kernel->name, size, name);
}

static ze_result_t set_indirect_access(ze_kernel_handle_t kernel, uint32_t flags)
{
    return ZE_RESULT_SUCCESS;
}

TABLE(Kernel, kernel)
{
    table->pfnCreate = create_kernel;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnSetArgumentValue = set_argument;
    table->pfnSetGroupSize = set_group_size;
    table->pfnSuggestGroupSize = suggest_group_size;
    table->pfnSetIndirectAccess = set_indirect_access;
    table->pfnGetProperties = get_properties;
    table->pfnGetName = get_name;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_offset(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    return x || y || z ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE : ZE_RESULT_SUCCESS;
}

TABLE(KernelExp, kernel_exp)
{
    table->pfnSetGlobalOffsetExp = set_offset;
    return ZE_RESULT_SUCCESS;
}
