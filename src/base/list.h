/* Lists kept in a string, such as "sycl,ur" or a search path. Inline, because the recorder links
 * nothing but libc. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <string.h>

static inline bool list_contains(const char *list, char separator, const char *item)
{
    size_t length = strlen(item);
    for (const char *end;; list = end + 1) {
        end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && memcmp(list, item, length) == 0)
            return true;
        if (!*end)
            return false;
    }
}

#endif
