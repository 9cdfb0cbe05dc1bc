/* The one error convention: a function that can fail returns false or NULL and says why in the
 * caller's struct error. Only main prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

enum { EXIT_TOOL_FAILED = 125 };

struct error {
    char message[1024];
};

/* Both return false, so that `return error_set(...)` ends a function. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds ": " and the text of errno. */
bool error_from_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
