#include "recorder/set.h"

#include "recorder/record.h"

struct set_slots {
    size_t mask;
    struct {
        uint64_t hash, value;
    } slot[];
};

HOT uint64_t set_find(const struct set *set, uint64_t hash)
{
    /* Acquire, paired with the release in grow. */
    const struct set_slots *slots = __atomic_load_n(&set->slots, __ATOMIC_ACQUIRE);
    for (size_t i = hash; slots; i++) {
        /* Acquire, paired with the release in place. */
        uint64_t value = __atomic_load_n(&slots->slot[i & slots->mask].value, __ATOMIC_ACQUIRE);
        if (!value || slots->slot[i & slots->mask].hash == hash)
            return value;
    }
    return 0;
}

static void place(struct set_slots *slots, uint64_t hash, uint64_t value)
{
    size_t i = hash;
    while (slots->slot[i & slots->mask].value)
        i++;
    slots->slot[i & slots->mask].hash = hash;
    /* Release, paired with the acquire in set_find. */
    __atomic_store_n(&slots->slot[i & slots->mask].value, value, __ATOMIC_RELEASE);
}

/* The old slots stay mapped, since a thread may still be reading them. */
static bool grow(struct set *set)
{
    enum { FIRST_CAPACITY = 512 };
    const struct set_slots *old = set->slots;
    size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct set_slots *slots = storage_pages(sizeof *slots + capacity * sizeof slots->slot[0]);
    if (!slots)
        return false;
    slots->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slot[i].value)
            place(slots, old->slot[i].hash, old->slot[i].value);
    /* Release, paired with the acquire in set_find. */
    __atomic_store_n(&set->slots, slots, __ATOMIC_RELEASE);
    return true;
}

void set_add(struct set *set, uint64_t hash, uint64_t value)
{
    if ((!set->slots || 2 * set->count > set->slots->mask) && !grow(set))
        return;
    place(set->slots, hash, value);
    set->count++;
}
