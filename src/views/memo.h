/* What a view has worked out about a thing that outlives it, such as a function of the recording,
 * is kept in a number_map by that thing's address. */
#ifndef VIEWS_MEMO_H
#define VIEWS_MEMO_H

#include "base/number_map.h"

/* Never gives NULL. */
typedef void *memo_maker(void *context, const void *key);

/* The key's value, which is made the first time. */
static inline void *memo_get(struct number_map *memo, const void *key, memo_maker *make,
                             void *context)
{
    void *value = number_map_get(memo, (uintptr_t)key);
    if (__builtin_expect(!value, 0))
        number_map_set(memo, (uintptr_t)key, value = make(context, key));
    return value;
}

#endif
