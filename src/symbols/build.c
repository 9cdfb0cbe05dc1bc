#include "symbols/build.h"

#include <stdlib.h>

#include "base/memory.h"

void **build_slot(struct map *map, const char *path, struct build_id build_id)
{
    size_t path_size = (path ? strlen(path) : 0) + 1;
    char *key = memory_zeroed(path_size + build_id.size, 1);
    memcpy(key, path ? path : "", path_size);
    if (build_id.size > 0)
        memcpy(key + path_size, build_id.bytes, build_id.size);
    void **slot = map_slot(map, key, path_size + build_id.size);
    free(key);
    return slot;
}
