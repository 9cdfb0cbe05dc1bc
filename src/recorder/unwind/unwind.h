/* Walks the calling thread's stack by the .eh_frame tables, inside the traced program. It owns one
 * fixed table of rules that all threads share; the caller owns everything that it passes. */
#ifndef RECORDER_UNWIND_UNWIND_H
#define RECORDER_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "recorder/readable.h"

/* Stores up to `capacity` return addresses, innermost first, and returns how many. As with
 * backtrace(), the first lies in the function that called this one. For a frame that a signal
 * interrupted it stores the address plus one, so that one less is always inside the instruction.
 *
 * `*complete` says whether the walk reached the thread's outermost frame. Code without tables or a
 * damaged stack ends it early. Keeps errno. Before glibc 2.35, an address that is not cached takes
 * the dynamic loader's lock; otherwise there is none. */
size_t unwind_stack(struct readable_pages *pages, uintptr_t *frames, size_t capacity,
                    bool *complete);

#endif
