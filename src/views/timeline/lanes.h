/* Spreads spans of time over lanes, so that none overlap in one. They may come in any order. All
 * zero is an empty set of lanes. */
#ifndef VIEWS_TIMELINE_LANES_H
#define VIEWS_TIMELINE_LANES_H

#include <stdint.h>

#include "base/array.h"

struct lanes {
    ARRAY(struct lane *) lanes;
};

/* The index of the first lane that has room, which may be a new one. */
size_t lanes_take(struct lanes *lanes, int64_t begin, int64_t end);
void lanes_free(struct lanes *lanes);

#endif
