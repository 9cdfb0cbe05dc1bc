/* Event pools, events and fences. */
#include "driver.h"

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *made)
{
    REQUIRE_LIVE(context);
    if ((description->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) && is_asked("BARE"))
        abort();
    const ze_base_desc_t *next = description->pNext;
    ze_event_pool_handle_t pool = *made = object_new(sizeof **made, context);
    pool->flags = description->flags;
    pool->count = description->count;
    pool->is_counter_based = next && (int)next->stype == COUNTER_BASED_POOL_DESC;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_pool(ze_event_pool_handle_t pool)
{
    if (pool && pool->object.children && is_asked("STRICT"))
        return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
    return object_destroy(pool);
}

static ze_result_t get_flags(ze_event_pool_handle_t pool, uint32_t *flags)
{
    *flags = pool->flags;
    return ZE_RESULT_SUCCESS;
}

TABLE(EventPool, event_pool)
{
    table->pfnCreate = create_pool;
    table->pfnDestroy = destroy_pool;
    SET_LATER(table, version, 9, 7, get_flags);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_event(ze_event_pool_handle_t pool, const ze_event_desc_t *description,
                                ze_event_handle_t *made)
{
    REQUIRE_LIVE(pool);
    if (description->index >= pool->count)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *made = object_new(sizeof **made, pool);
    (*made)->has_timestamps = pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    (*made)->is_counter_based = pool->is_counter_based;
    return ZE_RESULT_SUCCESS;
}

ze_result_t create_counter_event(ze_context_handle_t context, ze_device_handle_t device,
                                 uint64_t *device_address, uint64_t *host_address, uint64_t value,
                                 const ze_event_desc_t *description, ze_event_handle_t *made)
{
    *made = object_new(sizeof **made, context);
    (*made)->is_counter_based = true;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_core_counter_event(ze_context_handle_t context, ze_device_handle_t device,
                                             const void *description, ze_event_handle_t *made)
{
    return create_counter_event(context, device, NULL, NULL, 0, NULL, made);
}

static ze_result_t set_state(ze_event_handle_t event, bool is_signalled)
{
    LOCK();
    REQUIRE_LIVE(event);
    if (event->is_counter_based)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    event->is_signalled = is_signalled;
    engine_wake();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t signal_event(ze_event_handle_t event)
{
    return set_state(event, true);
}

static ze_result_t reset_event(ze_event_handle_t event)
{
    return set_state(event, false);
}

static ze_result_t wait_for_event(ze_event_handle_t event, uint64_t timeout)
{
    LOCK();
    REQUIRE_LIVE(event);
    return engine_wait(NULL, event, timeout);
}

static ze_result_t query_event(ze_event_handle_t event)
{
    return wait_for_event(event, 0);
}

/* Unlike a poll it runs nothing. A real driver may crash where this one aborts. */
static ze_result_t query_timestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *result)
{
    LOCK();
    if (!event->has_timestamps || event->object.is_destroyed || event->object.parent->is_destroyed)
        abort();
    if (!event_is_signalled(event))
        return ZE_RESULT_NOT_READY;
    result->global = result->context = event->ticks;
    return ZE_RESULT_SUCCESS;
}

TABLE(Event, event)
{
    table->pfnCreate = create_event;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnHostSignal = signal_event;
    table->pfnHostReset = reset_event;
    table->pfnHostSynchronize = wait_for_event;
    table->pfnQueryStatus = query_event;
    table->pfnQueryKernelTimestamp = query_timestamp;
    SET_LATER(table, version, 15, 11, create_core_counter_event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t *description,
                                ze_event_handle_t *made)
{
    *made = object_new(sizeof **made, queue);
    (*made)->is_signalled = description->flags & ZE_FENCE_FLAG_SIGNALED;
    return ZE_RESULT_SUCCESS;
}

TABLE(Fence, fence)
{
    table->pfnCreate = (void *)create_fence;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnHostSynchronize = (void *)wait_for_event;
    table->pfnQueryStatus = (void *)query_event;
    table->pfnReset = (void *)reset_event;
    return ZE_RESULT_SUCCESS;
}
