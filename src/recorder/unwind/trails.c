#include "recorder/unwind/trails.h"

#include <stdbool.h>
#include <string.h>

#include "base/hash.h"

/* Calls from one function start at the same place, and each has its own trail. */
enum { PROBES = 32 };

static size_t bucket_of(uintptr_t start)
{
    return hash_mix(0, start) >> (64 - TRAIL_BUCKET_BITS);
}

static size_t size_of(size_t steps)
{
    return sizeof(struct trail) + steps * sizeof(struct trail_step);
}

/* In the walk's own order, so that it reads no word which a walk would not read now. */
__attribute__((no_sanitize_address)) static bool holds(const struct trail *trail)
{
    for (const struct trail_step *step = trail->steps; step < trail->steps + trail->count; step++)
        if (*step->address != step->value)
            return false;
    return true;
}

uint32_t trails_find(const struct trails *trails, uintptr_t start)
{
    const struct trail *trail = trails->newest[bucket_of(start)];
    for (size_t probes = 0; trail && probes < PROBES; probes++, trail = trail->older)
        if (trail->start == start && holds(trail))
            return trail->number;
    return 0;
}

struct trail *trails_begin(struct trails *trails, uintptr_t start, size_t steps)
{
    if (trails->used + size_of(steps) > sizeof trails->room)
        memset(trails, 0, offsetof(struct trails, room));
    struct trail *trail = (struct trail *)(trails->room + trails->used);
    *trail = (struct trail){.start = start};
    return trail;
}

void trails_keep(struct trails *trails, struct trail *trail, uint32_t number)
{
    const struct trail **newest = &trails->newest[bucket_of(trail->start)];
    trail->number = number;
    trail->older = *newest;
    *newest = trail;
    trails->used += size_of(trail->count);
}
