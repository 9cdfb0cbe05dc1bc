/* A fixed table of rules by address, which all threads share without a lock.
 *
 * An entry stores its key only as a checksum over key and rule. So one that is half written, by
 * two threads at once or at the moment of a fork, matches no key and is a miss. That is why every
 * access is relaxed: no store publishes another. */
#ifndef RECORDER_UNWIND_RULE_CACHE_H
#define RECORDER_UNWIND_RULE_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "recorder/hints.h"
#include "recorder/unwind/rule.h"

/* A key may be in any of the few entries from its home on. */
enum { RULE_CACHE_BITS = 13, RULE_CACHE_PROBES = 4 };

struct rule_cache_entry {
    _Atomic uint64_t checksum;
    _Atomic uint64_t words[2];
};

extern struct rule_cache_entry rule_cache[(1 << RULE_CACHE_BITS) + RULE_CACHE_PROBES - 1]
    __attribute__((visibility("hidden")));

static inline struct rule_cache_entry *rule_cache_home(uint64_t key)
{
    return &rule_cache[key * 0x9e3779b97f4a7c15 >> (64 - RULE_CACHE_BITS)];
}

/* The odd factors spread the small differences between rules over the whole word. */
static inline uint64_t rule_cache_checksum(uint64_t key, const uint64_t words[2])
{
    return key ^ words[0] * 0xbf58476d1ce4e5b9 ^ __builtin_bswap64(words[1] * 0x94d049bb133111eb);
}

static inline bool rule_cache_read(struct rule_cache_entry *entry, uint64_t key, struct rule *rule)
{
    uint64_t words[] = {atomic_load_explicit(&entry->words[0], memory_order_relaxed),
                        atomic_load_explicit(&entry->words[1], memory_order_relaxed)};
    _Static_assert(sizeof *rule == sizeof words, "an entry holds one rule");
    memcpy(rule, words, sizeof words);
    return atomic_load_explicit(&entry->checksum, memory_order_relaxed) ==
           rule_cache_checksum(key, words);
}

/* Inline, because it is most of the cost of a frame. */
static inline bool rule_cache_get(uint64_t key, struct rule *rule)
{
    struct rule_cache_entry *home = rule_cache_home(key);
    for (size_t i = 0; i < RULE_CACHE_PROBES; i++) {
        if (LIKELY(rule_cache_read(home + i, key, rule)))
            return true;
    }
    return false;
}

/* Replaces the key's rule, and may evict another key's. */
void rule_cache_put(uint64_t key, struct rule rule);

#endif
