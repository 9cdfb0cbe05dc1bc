/* Lists kept in a string, such as "sycl,ur" or a search path. Inline, because the recorder links
 * nothing but libc. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <string.h>

/* The item's place, from 0; -1 if it is not there. */
static inline int list_find(const char *list, char separator, const char *item)
{
    size_t length = strlen(item);
    for (int place = 0;; place++) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && memcmp(list, item, length) == 0)
            return place;
        if (!*end)
            return -1;
        list = end + 1;
    }
}

static inline bool list_contains(const char *list, char separator, const char *item)
{
    return list_find(list, separator, item) >= 0;
}

#endif
