/* What a reader cannot know after a gap, and misses most: the names of kernels, and the kinds of
 * memory. They are kept as they are made, inside the window or not, and told in a note at their
 * first use after each gap. */
#ifndef RECORDER_EARLIER_H
#define RECORDER_EARLIER_H

#include "recorder/hints.h"
#include "recorder/table.h"

/* The `kind` of a note of earlier memory. The descriptions rely on these numbers. */
enum earlier_kind {
    EARLIER_DEVICE = 0,
    EARLIER_SHARED = 1,
    EARLIER_HOST = 2,
    EARLIER_REGISTERED = 3
};

/* Counts the places from which a reader may have to start anew. 0 while there is none. */
extern uint32_t earlier_gaps;

static inline void earlier_tell_again(void)
{
    __atomic_fetch_add(&earlier_gaps, 1, __ATOMIC_RELAXED);
}

static inline bool earlier_is_told(void)
{
    return UNLIKELY(__atomic_load_n(&earlier_gaps, __ATOMIC_RELAXED));
}

/* An API's note stands for that API here. `name` may be NULL. */
typedef void earlier_kernel_note(uint64_t kernel, uint32_t name);
void earlier_keep_kernel(earlier_kernel_note *note, uint64_t kernel, const char *name);
void earlier_tell_kernel(earlier_kernel_note *note, uint64_t kernel);

typedef void earlier_memory_note(const void *address, uint64_t size, uint32_t kind);
void earlier_keep_memory(earlier_memory_note *note, uint64_t address, uint64_t size,
                         enum earlier_kind kind);
void earlier_forget_memory(uint64_t address);
void earlier_tell_memory(earlier_memory_note *note, uint64_t address);

/* The call may hold later commands back, or keep them from running, where a reader of those alone
 * cannot see it. */
void earlier_hides_order(void);

#endif
