/* Tells one build of a file from another. */
#ifndef SYMBOLS_BUILD_H
#define SYMBOLS_BUILD_H

#include <stdbool.h>

#include "base/map.h"

/* Borrows its bytes. Of size 0 where there is none. */
struct build_id {
    const uint8_t *bytes;
    size_t size;
};

/* As map_slot, in a map by path and build id. `path` may be NULL. */
void **build_slot(struct map *map, const char *path, struct build_id build_id);

#endif
