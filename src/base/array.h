/* Typed growable arrays. All zero is an empty one; growing moves the items. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdlib.h>

#include "base/memory.h"

#define ARRAY(type)                                           \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

#define ARRAY_PUSH(array, ...)                                                                     \
    do {                                                                                           \
        if ((array).count == (array).capacity) {                                                   \
            (array).capacity = (array).capacity ? 2 * (array).capacity : 4;                        \
            (array).items = memory_resize((array).items, (array).capacity, sizeof *(array).items); \
        }                                                                                          \
        (array).items[(array).count] = (__VA_ARGS__);                                              \
        (array).count++;                                                                           \
    } while (0)

/* Declares `item` as a pointer to each item in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARRAY_EACH(item, array)                            \
    for (__typeof__(*(array).items) *item = (array).items; \
         item && item < (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define ARRAY_SORT(array, compare)                                               \
    do {                                                                         \
        if ((array).count > 1)                                                   \
            qsort((array).items, (array).count, sizeof *(array).items, compare); \
    } while (0)

#define ARRAY_FREE(array)                     \
    do {                                      \
        free((array).items);                  \
        (array).items = NULL;                 \
        (array).count = (array).capacity = 0; \
    } while (0)

/* For comparison functions: negative, zero or positive. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
