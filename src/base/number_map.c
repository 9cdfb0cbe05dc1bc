#include "base/number_map.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FIRST_SIZE = 16 };

static void grow(struct number_map *map)
{
    struct number_map old = *map;
    map->mask = old.entries ? 2 * old.mask + 1 : FIRST_SIZE - 1;
    map->entries = memory_zeroed(map->mask + 1, sizeof *map->entries);
    for (size_t i = 0; old.entries && i <= old.mask; i++)
        if (old.entries[i].value)
            *number_map_entry(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void *number_map_set(struct number_map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->mask)
        grow(map);
    struct number_entry *entry = number_map_entry(map, key);
    void *old = entry->value;
    map->count += !old;
    *entry = (struct number_entry){key, value};
    return old;
}

void number_map_remove(struct number_map *map, uint64_t key)
{
    struct number_entry *entries = map->entries;
    size_t hole = map->count ? (size_t)(number_map_entry(map, key) - entries) : 0;
    if (!map->count || !entries[hole].value)
        return;
    /* An entry moves up into the hole unless that lies before its home. */
    for (size_t at = hole; entries[at = (at + 1) & map->mask].value;) {
        size_t home = number_map_home(map, entries[at].key);
        if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole].value = NULL;
    map->count--;
}

void number_map_clear(struct number_map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && map->entries && i <= map->mask; i++)
        if (map->entries[i].value)
            release(map->entries[i].value);
    free(map->entries);
    *map = (struct number_map){0};
}
