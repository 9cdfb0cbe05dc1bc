/* A growing table from a 64-bit hash to a number, which any thread reads without a lock. A hash
 * stands for its contents: among a million entries, two share one about once in 40 million runs. */
#ifndef RECORDER_SET_H
#define RECORDER_SET_H

#include "recorder/storage.h"

struct set_slots;

struct set {
    struct set_slots *slots;
    size_t count;
};

/* 0 if the hash is absent. */
uint64_t set_find(const struct set *set, uint64_t hash);
/* The caller serialises additions. Without memory the entry is not kept. */
void set_add(struct set *set, uint64_t hash, uint64_t value);
/* For a set that is a cache. It counts as an addition. */
void set_clear(struct set *set);

#endif
