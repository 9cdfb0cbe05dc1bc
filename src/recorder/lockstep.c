#include "recorder/lockstep.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/futex.h"
#include "recorder/process.h"

enum { PATIENCE_MILLISECONDS = 100 };

static void wait_for_grant(struct launch_page *launch, uint32_t ticket)
{
    for (;;) {
        /* Both acquire, paired with the releases in the launcher's grant and release_all. */
        uint32_t granted = __atomic_load_n(&launch->granted, __ATOMIC_ACQUIRE);
        if (!__atomic_load_n(&launch->lockstep, __ATOMIC_ACQUIRE) ||
            (int32_t)(granted - ticket) >= 0)
            return;
        if (!futex_wait(&launch->granted, granted, PATIENCE_MILLISECONDS) &&
            !process_launcher_lives())
            __atomic_store_n(&launch->lockstep, 0, __ATOMIC_RELAXED);
    }
}

static void obey(struct launch_page *launch)
{
    if (!launch->halted_tid || launch->halted_tid != syscall(SYS_gettid))
        return;
    launch->halted_tid = 0;
    /* What the program printed before the fault is part of the story. */
    fflush(stdout);
    if (!launch->halt_signal)
        _exit(EXIT_FAILURE);
    raise(launch->halt_signal);
}

void lockstep_wait(void)
{
    struct launch_page *launch = settings.lockstep;
    if (!__atomic_load_n(&launch->lockstep, __ATOMIC_RELAXED))
        return;
    int saved = errno;
    /* Release, paired with the acquire in the launcher's lockstep_run. */
    uint32_t ticket = __atomic_add_fetch(&launch->tickets, 1, __ATOMIC_RELEASE);
    futex_wake(&launch->tickets);
    wait_for_grant(launch, ticket);
    obey(launch);
    errno = saved;
}
