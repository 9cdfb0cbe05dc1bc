#include "recorder/readable.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/hints.h"

/* rt_sigprocmask copies the new mask in before it looks at `how`. With a `how` that means nothing
 * it changes no state, and tells a bad address (EFAULT) from a good one (EINVAL). It needs no
 * descriptor, and sandboxes that forbid process_vm_readv allow it. */
static bool kernel_can_read(uintptr_t address)
{
    enum { NO_SUCH_OPERATION = -1, KERNEL_SIGSET_SIZE = 8 };
    int saved = errno;
    bool can = syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, address & ~(uintptr_t)7, NULL,
                       KERNEL_SIGSET_SIZE) < 0 &&
               errno == EINVAL;
    errno = saved;
    return can;
}

HOT size_t readable_prefix(struct readable_pages *pages, uintptr_t address, size_t size)
{
    /* A remembered page may since have been unmapped. That matters most for an absurd count,
     * which runs far past the real array, so a long read trusts only the kernel. */
    bool trust_memory = size <= READABLE_PAGE;
    size_t done = 0;
    while (done < size) {
        uintptr_t at = address + done;
        uintptr_t last = at | (READABLE_PAGE - 1);
        uintptr_t *slot = &pages->last_address[at / READABLE_PAGE % READABLE_SLOTS];
        if (*slot != last || !trust_memory) {
            if (!kernel_can_read(at))
                return done;
            *slot = last;
        }
        done += last - at + 1;
    }
    return size;
}
