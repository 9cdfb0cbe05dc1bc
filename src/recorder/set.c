#include "recorder/set.h"

#include <sys/mman.h>

#include "recorder/record.h"

struct set_slots {
    size_t mask;
    struct slot {
        uint64_t hash, value;
    } slot[];
};

static size_t size_of_slots(size_t capacity)
{
    return sizeof(struct set_slots) + capacity * sizeof(struct slot);
}

/* The loads acquire, paired with the releases in place. */
static inline uint64_t search(const struct set_slots *slots, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        const struct slot *slot = &slots->slot[i & slots->mask];
        uint64_t value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
        /* The value again, since set_clear may have given the slot to this hash in between. */
        if (!value || (__atomic_load_n(&slot->hash, __ATOMIC_ACQUIRE) == hash &&
                       __atomic_load_n(&slot->value, __ATOMIC_RELAXED) == value))
            return value;
    }
}

HOT uint64_t set_find(const struct set *set, uint64_t hash)
{
    /* Slots that were outgrown during the search may have turned to zeros. */
    for (const struct set_slots *searched = NULL;;) {
        /* Acquire, paired with the release in grow. */
        const struct set_slots *slots = __atomic_load_n(&set->slots, __ATOMIC_ACQUIRE);
        if (slots == searched)
            return 0;
        uint64_t value = search(searched = slots, hash);
        if (value)
            return value;
    }
}

static void place(struct set_slots *slots, uint64_t hash, uint64_t value)
{
    size_t i = hash;
    while (slots->slot[i & slots->mask].value)
        i++;
    /* Both release, paired with the acquires in search. */
    __atomic_store_n(&slots->slot[i & slots->mask].hash, hash, __ATOMIC_RELEASE);
    __atomic_store_n(&slots->slot[i & slots->mask].value, value, __ATOMIC_RELEASE);
}

/* The old slots give their memory back, but stay mapped, since a thread may still be reading them.
 */
static bool grow(struct set *set)
{
    enum { FIRST_CAPACITY = 512 };
    struct set_slots *old = set->slots;
    size_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct set_slots *slots = storage_pages(size_of_slots(capacity));
    if (!slots)
        return false;
    slots->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slot[i].value)
            place(slots, old->slot[i].hash, old->slot[i].value);
    /* Release, paired with the acquire in set_find. */
    __atomic_store_n(&set->slots, slots, __ATOMIC_RELEASE);
    if (old)
        madvise(old, size_of_slots(old->mask + 1), MADV_DONTNEED);
    return true;
}

void set_add(struct set *set, uint64_t hash, uint64_t value)
{
    if ((!set->slots || 2 * set->count > set->slots->mask) && !grow(set))
        return;
    place(set->slots, hash, value);
    set->count++;
}

void set_clear(struct set *set)
{
    for (size_t i = 0; set->slots && i <= set->slots->mask; i++)
        __atomic_store_n(&set->slots->slot[i].value, 0, __ATOMIC_RELAXED);
    set->count = 0;
}
