/* Walks the calling thread's stack by the .eh_frame tables, inside the traced program. It owns one
 * fixed table of rules that all threads share; the caller owns everything that it passes. */
#ifndef RECORDER_UNWIND_UNWIND_H
#define RECORDER_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "recorder/readable.h"
#include "recorder/unwind/trails.h"

/* Stores up to `capacity` return addresses, innermost first, and returns how many. As with
 * backtrace(), the first lies in the function that called this one. For a frame that a signal
 * interrupted it stores the address plus one, so that one less is always inside the instruction.
 *
 * `*complete` says whether the walk reached the thread's outermost frame. Code without tables or a
 * damaged stack ends it early. Keeps errno. Before glibc 2.35, an address that is not cached takes
 * the dynamic loader's lock; otherwise there is none. */
size_t unwind_stack(struct readable_pages *pages, uintptr_t *frames, size_t capacity,
                    bool *complete);

/* Gives the number of the stack that was just stored, or 0 if it has none. */
typedef uint32_t unwind_numberer(void *context, size_t count, bool complete);

/* The number of the calling thread's stack. If `trails` does not know the stack, it is stored as by
 * unwind_stack, and `numberer` is asked. */
uint32_t unwind_number(struct readable_pages *pages, struct trails *trails, uintptr_t *frames,
                       size_t capacity, unwind_numberer *numberer, void *context);

#endif
