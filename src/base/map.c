#include "base/map.h"

#include "base/hash.h"
#include "base/memory.h"

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)hash_bytes(0, key, size))
#define HASH_KEYCMP(a, b, size) \
    ((size) == sizeof(uint64_t) ? memcmp(a, b, sizeof(uint64_t)) : memcmp(a, b, size))
#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

struct map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

static inline struct map_entry *find(const struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry;
    HASH_FIND(hh, map->entries, key, key_size, entry);
    return entry;
}

void *map_get(const struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = find(map, key, key_size);
    return entry ? entry->value : NULL;
}

void *map_get_number(const struct map *map, uint64_t key)
{
    struct map_entry *entry = find(map, &key, sizeof key);
    return entry ? entry->value : NULL;
}

void **map_slot(struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = find(map, key, key_size);
    if (!entry) {
        entry = memory_zeroed(1, sizeof *entry + key_size);
        memcpy(entry->key, key, key_size);
        HASH_ADD_KEYPTR(hh, map->entries, entry->key, key_size, entry);
    }
    return &entry->value;
}

void map_remove(struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = find(map, key, key_size);
    if (!entry)
        return;
    HASH_DEL(map->entries, entry);
    free(entry);
}

size_t map_count(const struct map *map)
{
    return HASH_COUNT(map->entries);
}

void map_clear(struct map *map, void (*release)(void *value))
{
    struct map_entry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    while (entry) {
        struct map_entry *next = entry->hh.next;
        if (release && entry->value)
            release(entry->value);
        free(entry);
        entry = next;
    }
}

struct map_entry *map_next(const struct map *map, struct map_entry *entry, void *value_out)
{
    entry = entry ? entry->hh.next : map->entries;
    if (entry)
        memcpy(value_out, &entry->value, sizeof entry->value);
    return entry;
}
