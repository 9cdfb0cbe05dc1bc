#include "recorder/unwind/rule_cache.h"

struct rule_cache_entry rule_cache[(1 << RULE_CACHE_BITS) + RULE_CACHE_PROBES - 1];

static struct rule_cache_entry *choose_entry(uint64_t key)
{
    /* Victims take turns, so that two busy keys do not evict each other for ever. */
    static _Atomic unsigned turn;
    struct rule_cache_entry *home = rule_cache_home(key);
    for (size_t i = 0; i < RULE_CACHE_PROBES; i++) {
        struct rule old;
        if (rule_cache_read(home + i, key, &old) ||
            atomic_load_explicit(&home[i].checksum, memory_order_relaxed) == 0)
            return home + i;
    }
    return home + atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed) % RULE_CACHE_PROBES;
}

void rule_cache_put(uint64_t key, struct rule rule)
{
    uint64_t words[2];
    memcpy(words, &rule, sizeof words);
    struct rule_cache_entry *entry = choose_entry(key);
    atomic_store_explicit(&entry->words[0], words[0], memory_order_relaxed);
    atomic_store_explicit(&entry->words[1], words[1], memory_order_relaxed);
    atomic_store_explicit(&entry->checksum, rule_cache_checksum(key, words), memory_order_relaxed);
}
