/* Remembers the slots that were last found in a map whose keys are RECENT_WORDS numbers, and are
 * never removed. All zero is an empty one. */
#ifndef VIEWS_SUMMARY_RECENT_H
#define VIEWS_SUMMARY_RECENT_H

#include "base/map.h"

enum { RECENT_WORDS = 4, RECENT_BITS = 5 };

struct recent_slots {
    struct recent_slot {
        uint64_t key[RECENT_WORDS];
        void **slot;
    } entries[1 << RECENT_BITS];
};

static inline void **recent_slot(struct recent_slots *recent, struct map *map, uint64_t a,
                                 uint64_t b, uint64_t c, uint64_t d)
{
    struct recent_slot *entry =
        &recent->entries[(a + b + c + d) * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
    if (!entry->slot || entry->key[0] != a || entry->key[1] != b || entry->key[2] != c ||
        entry->key[3] != d) {
        *entry = (struct recent_slot){.key = {a, b, c, d}};
        entry->slot = map_slot(map, entry->key, sizeof entry->key);
    }
    return entry->slot;
}

#endif
