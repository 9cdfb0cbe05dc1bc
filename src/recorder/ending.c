/* Marks a normal end in the control page. Calls that come later, from other libraries'
 * destructors, are still recorded. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "format/clock.h"
#include "recorder/process.h"
#include "recorder/unwind/unwind.h"

static const void *module_of(uintptr_t address)
{
    Dl_info info;
    return dladdr((void *)address, &info) ? info.dli_fbase : NULL;
}

/* When main returns, libc's start-up code calls exit. Then the stack is this library, the dynamic
 * loader and libc, and last the program's entry point. Any other frame called exit itself. */
static bool main_has_returned(void)
{
    enum { FRAME_LIMIT = 16 };
    struct readable_pages pages = {0};
    uintptr_t frames[FRAME_LIMIT];
    bool complete;
    size_t count = unwind_stack(&pages, frames, FRAME_LIMIT, &complete);
    if (!complete || count < 3 || module_of(frames[count - 1]) != module_of(getauxval(AT_ENTRY)))
        return false;
    const void *own = module_of(frames[0]), *libc = module_of(frames[count - 2]);
    for (size_t i = 0; i + 1 < count; i++) {
        const void *module = module_of(frames[i]);
        if (module != own && module != libc && (uintptr_t)module != getauxval(AT_BASE))
            return false;
    }
    return true;
}

__attribute__((destructor)) static void mark_end(void)
{
    if (!process || !process->control)
        return;
    int saved = errno;
    process->control->end_ticks = clock_ticks(settings.clock_source);
    process->control->state = main_has_returned() ? PROCESS_LEFT_MAIN : PROCESS_CALLED_EXIT;
    errno = saved;
}
