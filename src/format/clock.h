/* The clock of a recording. Inline, because the recorder links nothing but libc. */
#ifndef FORMAT_CLOCK_H
#define FORMAT_CLOCK_H

#include <time.h>

#include "format/layout.h"

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
#error "xputrace runs on x86-64 and AArch64"
#endif
}

static inline uint64_t clock_ticks(enum clock_source source)
{
    return source == CLOCK_SOURCE_COUNTER ? clock_counter() : clock_nanoseconds(CLOCK_MONOTONIC);
}

/* The closest of a few tries, since the thread may be preempted between the two clocks. */
static inline struct clock_pair clock_pair_now(enum clock_source source)
{
    struct clock_pair best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t ticks = clock_ticks(source);
        uint64_t width = clock_nanoseconds(CLOCK_MONOTONIC) - before;
        if (width < narrowest) {
            narrowest = width;
            best.ticks = ticks;
            best.nanoseconds = source == CLOCK_SOURCE_COUNTER ? before + width / 2 : ticks;
        }
    }
    return best;
}

#endif
