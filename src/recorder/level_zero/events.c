/* The events that have timestamps: the program's, and those that the hook keeps in each context. */
#include "recorder/level_zero/timing.h"

enum { POOL_SIZE = 256, OWN_EVENT_LIMIT = 64 * POOL_SIZE };

#define TIMESTAMP_FLAGS \
    (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP)

struct context {
    uint64_t handle;
    uint32_t event_count;
    uint64_t pools[OWN_EVENT_LIMIT / POOL_SIZE];
    SLIST_HEAD(, event) events, spares;
};

struct pool {
    uint64_t handle, context;
    bool was_given_timestamps;
};

static struct registry contexts = {.size = sizeof(struct context)};
static struct registry pools = {.size = sizeof(struct pool)};
static struct registry events = {.size = sizeof(struct event)};

/* The devices of one driver are of one kind. */
void level_zero_saw_context(uint64_t driver, uint64_t handle)
{
    if (!handle || !timing_lock())
        return;
    uint32_t count = 1;
    uint64_t device = 0;
    if (!context_is_timed(handle) &&
        loader.zeDeviceGet(driver, &count, &device) == ZE_RESULT_SUCCESS && device &&
        device_clock_of(device))
        registry_add(&contexts, handle);
    timing_unlock();
}

void level_zero_made_context(uint32_t status, uint64_t driver, uint64_t made)
{
    level_zero_saw_context(driver, made_handle(status, made));
}

bool context_is_timed(uint64_t handle)
{
    return registry_find(&contexts, handle);
}

void context_end(uint64_t handle)
{
    struct context *context = registry_find(&contexts, handle);
    if (!context)
        return;
    struct event *event;
    SLIST_FOREACH(event, &context->events, in_context)
    {
        loader.zeEventDestroy(event->handle);
        registry_remove(event);
    }
    for (size_t i = 0; i < OWN_EVENT_LIMIT / POOL_SIZE && context->pools[i]; i++)
        loader.zeEventPoolDestroy(context->pools[i]);
    registry_remove(context);
}

/* Another process would have to agree on a shared pool, and an extension that is not known might
 * not go with timestamps. */
static bool may_have_timestamps(const struct ze_pool_description *description)
{
    const struct ze_head *next = description->head.next;
    return description->flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE &&
           (!next || (readable(&this_thread->pages, (uintptr_t)next, sizeof *next) && !next->next &&
                      next->type == ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC));
}

_Static_assert(sizeof(struct ze_pool_description) <= HOOK_LOCAL_WORDS * sizeof(uint64_t),
               "the driver is given a copy in `local`");

void level_zero_making_pool(uint64_t *local, uint64_t context, uint64_t *description)
{
    const struct ze_pool_description *given = (const void *)*description;
    if (!timing_lock())
        return;
    if (context_is_timed(context) && readable(&this_thread->pages, *description, sizeof *given) &&
        may_have_timestamps(given)) {
        struct ze_pool_description *copy = (void *)local;
        *copy = *given;
        copy->flags |= ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
        *description = (uint64_t)copy;
    }
    timing_unlock();
}

void level_zero_made_pool(const uint64_t *local, uint32_t status, uint64_t context,
                          uint64_t description, uint64_t made)
{
    uint64_t handle = made_handle(status, made);
    if (!handle || !timing_lock())
        return;
    uint32_t flags = ((const struct ze_pool_description *)description)->flags;
    bool is_readable =
        (flags & TIMESTAMP_FLAGS) && (flags & ~TIMESTAMP_FLAGS) == ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    struct pool *pool = is_readable ? registry_add(&pools, handle) : NULL;
    if (pool)
        *pool = (struct pool){handle, context, description == (uint64_t)local};
    else
        pool_end(handle);
    timing_unlock();
}

void level_zero_told_pool_flags(uint32_t status, uint64_t handle, uint64_t flags)
{
    if (status != ZE_RESULT_SUCCESS || !timing_lock())
        return;
    const struct pool *pool = registry_find(&pools, handle);
    if (pool && pool->was_given_timestamps)
        *(uint32_t *)flags &= ~ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    timing_unlock();
}

void pool_end(uint64_t handle)
{
    registry_remove(registry_find(&pools, handle));
}

struct event *event_find(uint64_t handle)
{
    struct event *event = registry_find(&events, handle);
    /* A program may destroy a pool or a context, and leave the events in it. */
    bool is_alive = event && context_is_timed(event->context) &&
                    (event->is_own || !event->pool || registry_find(&pools, event->pool));
    return is_alive ? event : NULL;
}

/* The handle may be that of an event which went with its pool or context. */
static struct event *add_event(uint64_t handle, uint64_t context, uint64_t pool, bool is_timed)
{
    registry_remove(registry_find(&events, handle));
    struct event *event = is_timed ? registry_add(&events, handle) : NULL;
    if (event)
        *event = (struct event){.handle = handle, .context = context, .pool = pool};
    return event;
}

void level_zero_made_event(uint32_t status, uint64_t pool, uint64_t made)
{
    uint64_t handle = made_handle(status, made);
    if (!handle || !timing_lock())
        return;
    const struct pool *known = registry_find(&pools, pool);
    add_event(handle, known ? known->context : 0, pool, known);
    timing_unlock();
}

void level_zero_made_counter_event(uint32_t status, uint64_t context, uint64_t description,
                                   uint64_t made)
{
    const struct ze_counter_event_description *given = (const void *)description;
    const uint32_t needed =
        ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE | ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP;
    uint64_t handle = made_handle(status, made);
    if (!handle || !timing_lock())
        return;
    add_event(handle, context, 0, given && (given->flags & needed) == needed && !given->head.next);
    timing_unlock();
}

static struct event *make_own_event(struct context *context)
{
    struct ze_pool_description of_pool = {
        {.type = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC},
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
        POOL_SIZE,
    };
    struct ze_event_description of_event = {.head.type = ZE_STRUCTURE_TYPE_EVENT_DESC,
                                            .index = context->event_count % POOL_SIZE,
                                            .signal_scope = ZE_EVENT_SCOPE_FLAG_HOST};
    uint64_t *pool = &context->pools[context->event_count / POOL_SIZE], handle;
    if (context->event_count == OWN_EVENT_LIMIT)
        return NULL;
    if (!*pool && loader.zeEventPoolCreate(context->handle, &of_pool, 0, NULL, &handle) == 0)
        *pool = handle;
    if (!*pool || loader.zeEventCreate(*pool, &of_event, &handle) != ZE_RESULT_SUCCESS)
        return NULL;
    struct event *event = add_event(handle, context->handle, *pool, true);
    if (!event) {
        loader.zeEventDestroy(handle);
        return NULL;
    }
    event->is_own = true;
    context->event_count++;
    SLIST_INSERT_HEAD(&context->events, event, in_context);
    return event;
}

struct event *event_borrow(uint64_t context)
{
    struct context *owner = registry_find(&contexts, context);
    struct event *event = owner ? SLIST_FIRST(&owner->spares) : NULL;
    if (event)
        SLIST_REMOVE_HEAD(&owner->spares, in_spares);
    return event || !owner ? event : make_own_event(owner);
}

void event_give_back(struct event *event)
{
    struct context *owner = registry_find(&contexts, event->context);
    event->keeper = NULL;
    if (!event->is_spoilt)
        SLIST_INSERT_HEAD(&owner->spares, event, in_spares);
}
