/* What a view has worked out about a thing that outlives it, such as a function of the recording,
 * by that thing's address. It is a map with a small cache in front. All zero is an empty one. */
#ifndef VIEWS_MEMO_H
#define VIEWS_MEMO_H

#include "base/map.h"

enum { MEMO_BITS = 8 };

struct memo {
    struct memo_line {
        const void *key;
        void *value;
    } recent[1 << MEMO_BITS];
    struct map all;
};

/* Never gives NULL. */
typedef void *memo_maker(void *context, const void *key);

void *memo_look_up(struct memo *memo, struct memo_line *line, const void *key, memo_maker *make,
                   void *context);

/* `key` is not NULL. Its value is made the first time. */
static inline void *memo_get(struct memo *memo, const void *key, memo_maker *make, void *context)
{
    struct memo_line *line = &memo->recent[(uintptr_t)key * 0x9e3779b97f4a7c15 >> (64 - MEMO_BITS)];
    return line->key == key ? line->value : memo_look_up(memo, line, key, make, context);
}

/* Gives each value to `release`, unless that is NULL. */
void memo_clear(struct memo *memo, void (*release)(void *value));

#endif
