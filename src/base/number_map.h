/* A hash map from a number to a pointer that is not NULL, for the paths that every call takes. It
 * allocates nothing for an entry, which makes it several times as fast as map.h, and is walked
 * in no useful order. All zero is an empty one. */
#ifndef BASE_NUMBER_MAP_H
#define BASE_NUMBER_MAP_H

#include <stddef.h>
#include <stdint.h>

struct number_entry {
    uint64_t key;
    void *value; /* NULL if the entry is free */
};

struct number_map {
    struct number_entry *entries;
    size_t mask, count;
};

static inline size_t number_map_home(const struct number_map *map, uint64_t key)
{
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32 & map->mask;
}

/* The key's entry, or the free one where it belongs. The map must have entries. */
static inline struct number_entry *number_map_entry(const struct number_map *map, uint64_t key)
{
    size_t at = number_map_home(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & map->mask;
    return &map->entries[at];
}

/* NULL if the key is absent. */
static inline void *number_map_get(const struct number_map *map, uint64_t key)
{
    return map->count ? number_map_entry(map, key)->value : NULL;
}

/* Sets the pointer variable `item` to each value in turn. */
#define NUMBER_MAP_EACH(item, map)                                  \
    for (size_t at_ = 0; (map)->count && at_ <= (map)->mask; at_++) \
        if (((item) = (map)->entries[at_].value))

/* Returns the value that it had, or NULL. */
void *number_map_set(struct number_map *map, uint64_t key, void *value);
void number_map_remove(struct number_map *map, uint64_t key);
/* Empties the map, and gives each value to `release` unless that is NULL. */
void number_map_clear(struct number_map *map, void (*release)(void *value));

#endif
