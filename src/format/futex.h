/* Waiting on a word of the launch page, which the launcher and the traced processes share. Inline,
 * because the recorder links nothing but libc. */
#ifndef FORMAT_FUTEX_H
#define FORMAT_FUTEX_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sleeps if the word still has this value. False if the time ran out. */
static inline bool futex_wait(uint32_t *word, uint32_t value, long milliseconds)
{
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    return syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout) == 0 || errno != ETIMEDOUT;
}

static inline void futex_wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

#endif
