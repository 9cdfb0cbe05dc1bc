/* Allocation that does not fail: out of memory ends xputrace with status 125. The caller frees
 * with free(). Not for the recorder, which must never end the program. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* A zeroed object of this type. */
#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))

__attribute__((noreturn)) void memory_exhausted(void);
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy with a NUL after it. */
void *memory_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *memory_string(const char *string);
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
