/* What the Level Zero programs share: a context with lists and memory. They are built with headers
 * of version 1.4, and declare the little that they need of later ones. */
#pragma once

#include <level_zero/ze_api.h>

#include "scenario.h"

/* The last three arguments of most commands. */
#define NO_EVENTS NULL, 0, NULL
#define SIGNALS(event) (event), 0, NULL
#define AFTER(event) NULL, 1, &(event)

#define FOREVER UINT64_MAX
/* Weak, since an old loader has none of them. */
#define LATER(symbol) __asm__(#symbol) __attribute__((weak))

enum { SIZE = 4096, HALF = SIZE / 2, MOST_KEPT = 16 };
enum { QUEUE_IN_ORDER = 0x2, LIST_IN_ORDER = 0x8, LIST_CLONEABLE = 0x10 };
enum { COUNTER_BASED_POOL_DESC = 0x20014, COUNTER_BASED_EVENT_DESC = 0x2003a };

typedef ze_command_list_handle_t list_t;
typedef ze_event_handle_t event_t;

struct extension {
    uint32_t type;
    const void *next;
    uint32_t flags, signal_scope, wait_scope;
};

ze_result_t synchronize_list(list_t list, uint64_t timeout) LATER(zeCommandListHostSynchronize);
ze_result_t synchronize_device(ze_device_handle_t device) LATER(zeDeviceSynchronize);
ze_result_t append_lists(list_t immediate, uint32_t count, list_t *lists, event_t signal,
                         uint32_t wait_count, event_t *waits)
    LATER(zeCommandListImmediateAppendCommandListsExp);
ze_result_t launch_with(list_t list, ze_kernel_handle_t kernel, ze_group_count_t groups,
                        ze_group_count_t size, void **arguments, const void *next, event_t signal,
                        uint32_t wait_count, event_t *waits)
    LATER(zeCommandListAppendLaunchKernelWithArguments);
ze_result_t create_counter_event(ze_context_handle_t context, ze_device_handle_t device,
                                 const struct extension *description, event_t *made)
    LATER(zeEventCounterBasedCreate);
ze_result_t begin_capture(list_t list, const void *next) LATER(zeCommandListBeginGraphCaptureExt);
ze_result_t end_capture(list_t list, const void *next, void **graph)
    LATER(zeCommandListEndGraphCaptureExt);
ze_result_t instantiate(void *graph, const void *next, void **made) LATER(zeGraphInstantiateExt);
ze_result_t append_graph(list_t list, void *graph, const void *next, event_t signal,
                         uint32_t wait_count, event_t *waits) LATER(zeCommandListAppendGraphExt);
ze_result_t destroy_graph(void *graph) LATER(zeGraphDestroyExt);
ze_result_t destroy_executable_graph(void *graph) LATER(zeExecutableGraphDestroyExt);
ze_result_t get_pool_flags(ze_event_pool_handle_t pool, uint32_t *flags) LATER(zeEventPoolGetFlags);

static ze_driver_handle_t driver;
static ze_device_handle_t device;
static ze_context_handle_t context;
/* Immediate lists. The first two are in order. */
static list_t list, other_list, unordered_list;
static ze_command_queue_handle_t queue, other_queue;
static char *block, *other_block;
static char host[2 * SIZE], other_host[2 * SIZE];
static const char zero;
static const ze_group_count_t one_group = {1, 1, 1};

/* What main() destroys after the scenario, the latest first. */
static struct kept {
    void *handle;
    void *destroy;
} kept[4 * MOST_KEPT];
static int kept_count;

static inline void *keep(void *handle, void *destroy)
{
    REQUIRE(handle);
    kept[kept_count++] = (struct kept){handle, destroy};
    return handle;
}

/* The scenario will destroy it, or leak it. */
static inline void *take(void *handle)
{
    for (int i = 0; i < kept_count; i++)
        if (kept[i].handle == handle)
            kept[i].handle = NULL;
    return handle;
}

static inline ze_result_t free_block(void *address)
{
    return zeMemFree(context, address);
}

static const ze_device_mem_alloc_desc_t on_device = {.stype =
                                                         ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
static const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

static inline char *new_block(void)
{
    void *address = NULL;
    zeMemAllocDevice(context, &on_device, SIZE, 0, device, &address);
    return keep(address, free_block);
}

static inline ze_context_handle_t new_context(void)
{
    ze_context_handle_t made = NULL;
    zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &made);
    return keep(made, zeContextDestroy);
}

static inline list_t new_immediate_list(uint32_t flags, ze_command_queue_mode_t mode)
{
    ze_command_queue_desc_t description = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .flags = flags,
                                           .mode = mode};
    list_t made = NULL;
    zeCommandListCreateImmediate(context, device, &description, &made);
    return keep(made, zeCommandListDestroy);
}

static inline list_t new_regular_list(uint32_t flags)
{
    ze_command_list_desc_t description = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .flags = flags};
    list_t made = NULL;
    zeCommandListCreate(context, device, &description, &made);
    return keep(made, zeCommandListDestroy);
}

static inline ze_command_queue_handle_t new_queue(ze_command_queue_mode_t mode)
{
    ze_command_queue_desc_t description = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .mode = mode};
    ze_command_queue_handle_t made = NULL;
    zeCommandQueueCreate(context, device, &description, &made);
    return keep(made, zeCommandQueueDestroy);
}

static inline ze_event_pool_handle_t new_pool(uint32_t flags, const struct extension *next)
{
    ze_event_pool_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, next, flags, 1};
    ze_event_pool_handle_t made = NULL;
    zeEventPoolCreate(context, &description, 1, &device, &made);
    return keep(made, zeEventPoolDestroy);
}

static inline event_t event_of(ze_event_pool_handle_t pool)
{
    event_t made = NULL;
    zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC}, &made);
    return keep(made, zeEventDestroy);
}

static inline event_t new_event(void)
{
    return event_of(new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL));
}

static inline event_t new_counter_event(void)
{
    return event_of(new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                             &(struct extension){.type = COUNTER_BASED_POOL_DESC}));
}

static inline ze_fence_handle_t new_fence(void)
{
    ze_fence_handle_t made = NULL;
    zeFenceCreate(queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC}, &made);
    return keep(made, zeFenceDestroy);
}

static inline ze_module_desc_t module_description(const char *options)
{
    return (ze_module_desc_t){ZE_STRUCTURE_TYPE_MODULE_DESC,
                              NULL,
                              ZE_MODULE_FORMAT_NATIVE,
                              4,
                              (const uint8_t *)"code",
                              options,
                              NULL};
}

/* The test driver has add(int *data, int amount), modify(int *data), which touches nothing, and
 * pause(microseconds) and rest(microseconds). */
static inline ze_kernel_handle_t new_kernel(const char *name)
{
    static ze_module_handle_t module;
    ze_module_desc_t code = module_description("");
    if (!module && zeModuleCreate(context, device, &code, &module, NULL) == ZE_RESULT_SUCCESS)
        keep(module, zeModuleDestroy);
    ze_kernel_handle_t made = NULL;
    zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name},
                   &made);
    return keep(made, zeKernelDestroy);
}

static inline ze_kernel_handle_t kernel_on(const char *name, void *address)
{
    ze_kernel_handle_t kernel = new_kernel(name);
    zeKernelSetArgumentValue(kernel, 0, sizeof address, &address);
    return kernel;
}

/* An old loader has no call that waits for an immediate list. */
static inline void finish(list_t immediate)
{
    if (synchronize_list) {
        REQUIRE(synchronize_list(immediate, FOREVER) == ZE_RESULT_SUCCESS);
        return;
    }
    event_t done = new_event();
    zeCommandListAppendBarrier(immediate, SIGNALS(done));
    REQUIRE(zeEventHostSynchronize(done, FOREVER) == ZE_RESULT_SUCCESS);
}

static void set_up(void)
{
    uint32_t count = 1;
    REQUIRE(zeInit(0) == ZE_RESULT_SUCCESS);
    REQUIRE(zeDriverGet(&count, &driver) == 0 && zeDeviceGet(driver, &count, &device) == 0);
    context = new_context();
    list = new_immediate_list(QUEUE_IN_ORDER, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    other_list = new_immediate_list(QUEUE_IN_ORDER, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    unordered_list = new_immediate_list(0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    queue = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    other_queue = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    block = new_block();
    other_block = new_block();
    host[0] = other_host[0] = zero;
}

static void tear_down(void)
{
    finish(list);
    finish(other_list);
    finish(unordered_list);
    zeCommandQueueSynchronize(queue, FOREVER);
    zeCommandQueueSynchronize(other_queue, FOREVER);
    for (struct kept *each = kept + kept_count - 1; each >= kept; each--)
        if (each->handle)
            REQUIRE(((ze_result_t(*)(void *))each->destroy)(each->handle) == ZE_RESULT_SUCCESS);
}
