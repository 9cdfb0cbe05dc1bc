/* Asks the driver, once for each new object, for what the calls themselves do not say. */
#include "recorder/level_zero/loader.h"

#include <sys/mman.h>

bool loader_device_properties(uint64_t device, struct ze_device_properties *properties)
{
    *properties =
        (struct ze_device_properties){.head.type = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
    return loader.zeDeviceGetProperties(device, properties) == ZE_RESULT_SUCCESS;
}

uint32_t loader_with_text(uint32_t (*ask)(uint64_t, size_t *, char *), uint64_t handle,
                          uint32_t (*use)(const char *))
{
    char short_text[512] = "";
    size_t size = 0;
    if (ask(handle, &size, NULL) != ZE_RESULT_SUCCESS || !size)
        return 0;
    size_t room = size + 1;
    char *text = room <= sizeof short_text ? short_text : storage_pages(room);
    uint32_t answer = text && ask(handle, &size, text) == ZE_RESULT_SUCCESS ? use(text) : 0;
    if (text && text != short_text)
        munmap(text, room);
    return answer;
}

/* A group of work items runs on one subslice. */
static void describe(void (*note)(uint64_t, uint32_t, uint32_t, uint32_t), uint64_t handle,
                     uint64_t device)
{
    struct ze_device_properties properties;
    if (handle && loader_device_properties(device, &properties))
        note(handle, properties.type, properties.flags,
             properties.slices * properties.subslices_per_slice);
}

void level_zero_describe_queue(uint32_t status, uint64_t device, uint64_t made)
{
    describe(level_zero_note_queue_facts, made_handle(status, made), device);
}

void level_zero_describe_list(uint32_t status, uint64_t device, uint64_t made)
{
    describe(level_zero_note_list_facts, made_handle(status, made), device);
}

void level_zero_describe_pool(uint32_t status, uint64_t description, uint64_t made)
{
    enum { CHAIN_LIMIT = 16 };
    uint64_t pool = made_handle(status, made), link = description;
    for (int i = 0; pool && link && i < CHAIN_LIMIT; i++) {
        if (capture_peek(link, sizeof(uint32_t), 0) ==
            ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC)
            level_zero_note_counter_pool_facts(pool);
        link = capture_peek(link + offsetof(struct ze_head, next), sizeof link, 0);
    }
}

void level_zero_building(uint64_t *local, uint64_t log)
{
    local[0] = made_handle(ZE_RESULT_SUCCESS, log);
}

static uint32_t note_log(const char *log)
{
    level_zero_note_build_facts(0, log);
    return 0;
}

/* What the driver has not changed may be anything. */
void level_zero_built(const uint64_t *local, uint32_t status, uint64_t log)
{
    uint64_t handle = made_handle(ZE_RESULT_SUCCESS, log);
    if (status == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE && handle && handle != local[0])
        loader_with_text(loader.zeModuleBuildLogGetString, handle, note_log);
}
