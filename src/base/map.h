/* A hash map from bytes to a pointer, over uthash. All zero is an empty one. The map copies its
 * keys; the caller owns the values. It is walked in order of insertion. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct map_entry;

struct map {
    struct map_entry *entries;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const void *key, size_t key_size);
/* Where the key's value is kept, until it is removed. A new key's value is NULL. */
void **map_slot(struct map *map, const void *key, size_t key_size);
void map_remove(struct map *map, const void *key, size_t key_size);
size_t map_count(const struct map *map);
/* Empties the map, and gives each value to `release` unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));

/* The entry after `entry`, or the first after NULL; stores its value. NULL after the last. */
struct map_entry *map_next(const struct map *map, struct map_entry *entry, void *value_out);

/* Sets the pointer variable `value` to each value in turn. */
#define MAP_EACH(value, map) \
    for (struct map_entry *entry_ = NULL; (entry_ = map_next(map, entry_, &(value)));)

void *map_get_number(const struct map *map, uint64_t key);

static inline void **map_slot_number(struct map *map, uint64_t key)
{
    return map_slot(map, &key, sizeof key);
}

static inline void *map_get_string(const struct map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}

static inline void **map_slot_string(struct map *map, const char *key)
{
    return map_slot(map, key, strlen(key));
}

/* For a map that serves as a set of strings: adds one, and tells whether it was absent. */
static inline bool map_add_string(struct map *map, const char *key)
{
    void **slot = map_slot_string(map, key);
    bool is_new = !*slot;
    *slot = map;
    return is_new;
}

#endif
