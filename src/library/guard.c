#include "library/guard.h"

#include <setjmp.h>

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

/* In place of base/exhaustion.c. */
void memory_exhausted(void)
{
    longjmp(*innermost, 1);
}
