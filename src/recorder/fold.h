/* Counts the repeats of a call that says nothing new, such as a poll that finds no change. The
 * count lies in the thread's own chunk, so it takes no atomic operation, and survives a kill. */
#ifndef RECORDER_FOLD_H
#define RECORDER_FOLD_H

#include "recorder/record.h"

/* After a recorded call: from now on, those of its kind and status are counted. */
void fold_start(unsigned slot, uint32_t kind, uint32_t status);

INLINE bool fold_is_ready(unsigned slot, uint32_t kind)
{
    const struct record_count *count = this_thread->folds[slot % THREAD_FOLD_SLOTS];
    return LIKELY(count) && LIKELY(count->kind == kind);
}

/* False if the call must be recorded after all. */
INLINE bool fold_count(unsigned slot, uint32_t status)
{
    struct record_count **count = &this_thread->folds[slot % THREAD_FOLD_SLOTS];
    if (UNLIKELY(!*count || (*count)->status != status || (*count)->count == UINT32_MAX)) {
        *count = NULL;
        return false;
    }
    __atomic_store_n(&(*count)->count, (*count)->count + 1, __ATOMIC_RELAXED);
    return true;
}

/* A call that asks for the state of an event, and succeeds whatever that is. It is counted while
 * the state is what the last recorded one found, and not final. */
struct poll {
    uint64_t event; /* 0 if the call asks for something else */
    uint64_t state; /* where the answer goes */
    uint32_t slot, kind;
};

/* All three are for a poll that has an event. Before the call: whether it will likely only be
 * counted. */
bool fold_poll_is_ready(struct poll poll);
/* False if the call must be recorded after all. */
bool fold_poll_count(struct poll poll, uint32_t status);
/* After a recorded call. */
void fold_poll_start(struct poll poll, uint32_t status);

#endif
