#include "recorder/level_zero/timing.h"

#include "base/hash.h"

/* A forked child cannot use the driver, so it never finds this lock held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;

bool timing_lock(void)
{
    return settings.takes_device_times && pthread_mutex_lock(&lock) == 0;
}

void timing_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void *timing_allocate(size_t size)
{
    return arena_allocate(&arena, size);
}

void *registry_find(const struct registry *registry, uint64_t handle)
{
    uint64_t *object = (uint64_t *)set_find(&registry->objects, hash_mix(0, handle));
    return handle && object && *object == handle ? object : NULL;
}

void *registry_add(struct registry *registry, uint64_t handle)
{
    uint64_t hash = hash_mix(0, handle), *object = (uint64_t *)set_find(&registry->objects, hash);
    if (!object && (object = timing_allocate(registry->size)))
        set_add(&registry->objects, hash, (uint64_t)object);
    if (!object)
        return NULL;
    memset(object, 0, registry->size);
    *object = handle;
    return registry_find(registry, handle);
}

void registry_remove(void *object)
{
    if (object)
        *(uint64_t *)object = 0;
}
