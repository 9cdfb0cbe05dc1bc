/* The loader's functions, and their structs, for questions of the hook's own. These are asked
 * inside a traced call, so they are not recorded. */
#ifndef RECORDER_LEVEL_ZERO_LOADER_H
#define RECORDER_LEVEL_ZERO_LOADER_H

#include "recorder/level_zero/hook.h"

/* What every extensible struct starts with. */
struct ze_head {
    uint32_t type;
    const struct ze_head *next;
};

struct ze_device_properties {
    struct ze_head head;
    uint32_t type, vendor, id, flags, subdevice, clock_rate;
    uint64_t largest_allocation;
    uint32_t contexts, highest_priority, threads_per_unit, simd_width;
    uint32_t units_per_subslice, subslices_per_slice, slices;
    uint64_t ticks_per_second;
    uint32_t timestamp_bits, kernel_timestamp_bits;
    char uuid[16], name[256];
};

struct ze_kernel_properties {
    struct ze_head head;
    uint32_t arguments;
    uint32_t rest[19];
};

struct ze_allocation_properties {
    struct ze_head head;
    uint32_t type;
    uint64_t id, page_size;
};

struct ze_pool_description {
    struct ze_head head;
    uint32_t flags, count;
};

struct ze_list_description {
    struct ze_head head;
    uint32_t ordinal, flags;
};

struct ze_event_description {
    struct ze_head head;
    uint32_t index, signal_scope, wait_scope;
};

struct ze_counter_event_description {
    struct ze_head head;
    uint32_t flags, signal_scope, wait_scope;
};

struct ze_timestamps {
    uint64_t start, end;
    uint64_t context_start, context_end; /* less the time in which other contexts ran */
};

#define LOADER_FUNCTIONS(EACH)                                                                    \
    EACH(zeDeviceGet, uint64_t, uint32_t *, uint64_t *)                                           \
    EACH(zeDeviceGetProperties, uint64_t, struct ze_device_properties *)                          \
    EACH(zeDeviceGetGlobalTimestamps, uint64_t, uint64_t *, uint64_t *)                           \
    EACH(zeKernelGetProperties, uint64_t, struct ze_kernel_properties *)                          \
    EACH(zeKernelGetName, uint64_t, size_t *, char *)                                             \
    EACH(zeModuleBuildLogGetString, uint64_t, size_t *, char *)                                   \
    EACH(zeMemGetAllocProperties, uint64_t, uint64_t, struct ze_allocation_properties *, void *)  \
    EACH(zeEventPoolCreate, uint64_t, struct ze_pool_description *, uint32_t, void *, uint64_t *) \
    EACH(zeEventPoolDestroy, uint64_t)                                                            \
    EACH(zeEventCreate, uint64_t, struct ze_event_description *, uint64_t *)                      \
    EACH(zeEventDestroy, uint64_t)                                                                \
    EACH(zeEventHostReset, uint64_t)                                                              \
    EACH(zeEventQueryKernelTimestamp, uint64_t, struct ze_timestamps *)

/* Set before any wrapper runs. One that the loader lacks says that it is not supported. */
extern struct loader {
#define FIELD(name, ...) uint32_t (*name)(__VA_ARGS__);
    LOADER_FUNCTIONS(FIELD)
#undef FIELD
} loader;

bool loader_device_properties(uint64_t device, struct ze_device_properties *properties);

/* Calls `use` with the text that a function like zeKernelGetName gives, and returns its answer; 0
 * if there is no text. */
uint32_t loader_with_text(uint32_t (*ask)(uint64_t, size_t *, char *), uint64_t handle,
                          uint32_t (*use)(const char *));

/* The handle that a call which succeeded wrote to its output. */
static inline uint64_t made_handle(uint32_t status, uint64_t output)
{
    return status == ZE_RESULT_SUCCESS ? capture_peek(output, sizeof(uint64_t), 0) : 0;
}

#endif
