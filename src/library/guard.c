#include "library/guard.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static _Thread_local jmp_buf *innermost;

struct error *guard_error(void)
{
    static _Thread_local struct error error;
    return &error;
}

bool guard_run(void (*work)(void *context), void *context)
{
    jmp_buf here, *outer = innermost;
    if (setjmp(here)) {
        innermost = outer;
        return error_set(guard_error(), "out of memory");
    }
    innermost = &here;
    work(context);
    innermost = outer;
    return true;
}

/* With all of base/memory.h defined here, the linker leaves base/memory.c out. */
void memory_exhausted(void)
{
    longjmp(*innermost, 1);
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

void *memory_copy(const void *bytes, size_t size)
{
    char *copy = memory_zeroed(size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *memory_string(const char *string)
{
    return string ? checked(strdup(string)) : NULL;
}

char *memory_format(const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : string);
}
