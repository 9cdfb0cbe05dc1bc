/* Remembers the slots that were last found in a map whose keys are MEMO_WORDS numbers, and are
 * never removed. All zero is an empty one. */
#ifndef VIEWS_SUMMARY_MEMO_H
#define VIEWS_SUMMARY_MEMO_H

#include "base/map.h"

enum { MEMO_WORDS = 4, MEMO_BITS = 5 };

struct memo {
    struct memo_entry {
        uint64_t key[MEMO_WORDS];
        void **slot;
    } entries[1 << MEMO_BITS];
};

static inline void **memo_slot(struct memo *memo, struct map *map, uint64_t a, uint64_t b,
                               uint64_t c, uint64_t d)
{
    struct memo_entry *entry =
        &memo->entries[(a + b + c + d) * 0x9e3779b97f4a7c15 >> (64 - MEMO_BITS)];
    if (!entry->slot || entry->key[0] != a || entry->key[1] != b || entry->key[2] != c ||
        entry->key[3] != d) {
        *entry = (struct memo_entry){.key = {a, b, c, d}};
        entry->slot = map_slot(map, entry->key, sizeof entry->key);
    }
    return entry->slot;
}

#endif
