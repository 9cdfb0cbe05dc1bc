#include "recorder/lockstep.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/futex.h"
#include "recorder/process.h"

enum { PATIENCE_MILLISECONDS = 100 };

static bool is_halted(struct launch_page *launch)
{
    /* Acquire, paired with the release in the launcher's halt_thread. */
    int32_t tid = __atomic_load_n(&launch->halted_tid, __ATOMIC_ACQUIRE);
    return tid && tid == syscall(SYS_gettid);
}

static void wait_for_grant(struct launch_page *launch, uint32_t ticket)
{
    for (;;) {
        /* Both acquire, paired with the releases in the launcher's grant and lockstep_release. */
        uint32_t granted = __atomic_load_n(&launch->granted, __ATOMIC_ACQUIRE);
        if (!__atomic_load_n(&launch->lockstep, __ATOMIC_ACQUIRE) ||
            (int32_t)(granted - ticket) >= 0 || is_halted(launch))
            return;
        if (!futex_wait(&launch->granted, granted, PATIENCE_MILLISECONDS) &&
            !process_launcher_lives())
            __atomic_store_n(&launch->lockstep, 0, __ATOMIC_RELAXED);
    }
}

static void obey(struct launch_page *launch)
{
    if (!is_halted(launch))
        return;
    __atomic_store_n(&launch->halted_tid, 0, __ATOMIC_RELAXED);
    /* What the program printed before the fault is part of the story. */
    fflush(stdout);
    if (!launch->halt_signal)
        _exit(EXIT_FAILURE);
    /* Unlike raise, it does not go on if the program's handler returns. */
    if (launch->halt_signal == SIGABRT)
        abort();
    raise(launch->halt_signal);
}

/* libstdc++'s, where the program has that. */
extern void *const cxx_cout __asm__("_ZSt4cout") __attribute__((weak, visibility("default")));
extern void cxx_flush(const void *stream) __asm__("_ZNSo5flushEv")
    __attribute__((weak, visibility("default")));

/* After sync_with_stdio(false), std::cout has a buffer of its own and no lock. So it is left to the
 * main thread, and a runtime's threads never touch it. Its first word is 0 until it is made. */
static void flush_cxx_output(void)
{
    if (&cxx_cout && cxx_flush && cxx_cout && syscall(SYS_gettid) == getpid())
        cxx_flush(&cxx_cout);
}

/* It does not wait for the stream: the thread that has it may be waiting for this one. */
void lockstep_flush_output(void)
{
    if (ftrylockfile(stdout) != 0)
        return;
    int saved = errno;
    flush_cxx_output();
    fflush_unlocked(stdout);
    funlockfile(stdout);
    errno = saved;
}

void lockstep_wait(void)
{
    struct launch_page *launch = settings.lockstep;
    if (!__atomic_load_n(&launch->lockstep, __ATOMIC_RELAXED))
        return;
    int saved = errno;
    /* Release, paired with the acquire in the launcher's await_ticket. */
    uint32_t ticket = __atomic_add_fetch(&launch->tickets, 1, __ATOMIC_RELEASE);
    futex_wake(&launch->tickets);
    wait_for_grant(launch, ticket);
    obey(launch);
    errno = saved;
}
