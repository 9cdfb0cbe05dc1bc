/* Finds which of many address ranges holds an address. All zero is an empty index. */
#ifndef SYMBOLS_RANGE_INDEX_H
#define SYMBOLS_RANGE_INDEX_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct indexed_range {
    uint64_t start, end;
    uint64_t reach; /* the furthest end of this range and all that sort before it */
    size_t value;
};

struct range_index {
    ARRAY(struct indexed_range) ranges;
    bool sorted;
};

void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t value);
/* Of ranges that overlap, the one that starts last wins, and then the greatest value. */
bool range_index_find(struct range_index *index, uint64_t address, size_t *value);
void range_index_free(struct range_index *index);

#endif
