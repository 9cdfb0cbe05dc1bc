/* The launch page's `window`: one word that says whether calls are recorded. The launcher,
 * `xputrace pause` and the traced processes all change it. Inline, because the recorder links
 * nothing but libc. */
#ifndef FORMAT_WINDOW_H
#define FORMAT_WINDOW_H

#include "format/futex.h"
#include "format/layout.h"

/* Its upper bits count the changes, so a thread that finds the word as it was knows that nothing
 * has happened. It is 0, and open, until the first. */
enum {
    WINDOW_PAUSED = 1,
    WINDOW_DELAYED = 2,
    WINDOW_OVER = 4,
    WINDOW_CLOSED = WINDOW_PAUSED | WINDOW_DELAYED | WINDOW_OVER,
    WINDOW_CHANGED = 8,
    WINDOW_ONE_CHANGE = 16,
};

/* The `capture_range` that stands for CUDA's profiler start and stop. */
#define WINDOW_PROFILER_RANGE "cuda"

static inline uint32_t window_word(const struct launch_page *page)
{
    return __atomic_load_n(&page->window, __ATOMIC_RELAXED);
}

static inline uint64_t window_end(const struct launch_page *page)
{
    return __atomic_load_n(&page->window_end, __ATOMIC_RELAXED);
}

/* The window is open at `now`. The first time, that starts its duration. */
static inline void window_start_duration(struct launch_page *page, uint64_t now)
{
    uint64_t none = 0;
    if (page->window_duration &&
        __atomic_compare_exchange_n(&page->window_end, &none, now + page->window_duration, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        /* Release, paired with the acquire in the launcher's background_wait. */
        __atomic_fetch_add(&page->window_bell, 1, __ATOMIC_RELEASE);
        futex_wake(&page->window_bell);
    }
}

/* With a capture range, only a traced process can tell when the window is open. */
static inline void window_change(struct launch_page *page, uint32_t set, uint32_t clear,
                                 uint64_t now)
{
    uint32_t old = window_word(page), new;
    do
        new = ((old | set | WINDOW_CHANGED) & ~clear) + WINDOW_ONE_CHANGE;
    while (!__atomic_compare_exchange_n(&page->window, &old, new, true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED));
    if (!(new &WINDOW_CLOSED) && !page->capture_range[0])
        window_start_duration(page, now);
}

/* The launcher calls this on time. Traced processes do so now and then, in case it is gone. */
static inline void window_follow_clock(struct launch_page *page, uint64_t now)
{
    if ((window_word(page) & WINDOW_DELAYED) && now >= page->window_delay_end)
        window_change(page, 0, WINDOW_DELAYED, page->window_delay_end);
    if (window_end(page) && now >= window_end(page) && !(window_word(page) & WINDOW_OVER))
        window_change(page, WINDOW_OVER, 0, now);
}

#endif
