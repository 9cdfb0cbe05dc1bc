/* Writing one record: the path of every traced call. A hook begins a record, stores the fixed
 * part, attaches what the pointers lead to (capture.h), and commits. In steady state that takes
 * no lock, system call or allocation. */
#ifndef RECORDER_RECORD_H
#define RECORDER_RECORD_H

#include <string.h>

#include "format/clock.h"
#include "recorder/hints.h"
#include "recorder/process.h"
#include "recorder/thread.h"

/* Room that is always left after a record in progress: for a wide time, the zero that ends the
 * data, and a word-sized attachment for each parameter, none of which need then check for room. */
enum { RECORD_SLACK = 1024 };

/* Passed by value, so that it stays in two registers. */
struct record {
    uint8_t *start; /* NULL if there was no room */
    uint8_t *end;
};

/* How many calls of a higher API this thread is inside. Nested calls take no stack. */
extern THREAD_LOCAL unsigned record_nesting;

/* Set while this thread is in a call of an `exclusive` API. Calls of such an API that the runtime
 * or the hook makes meanwhile are not the program's, and are not recorded. */
extern THREAD_LOCAL bool record_is_inside;

INLINE struct record record_begin(size_t size, size_t slack)
{
    uint8_t *start;
    for (;;) {
        struct recorded_thread *thread = this_thread;
        start = thread->cursor;
        if (UNLIKELY((uintptr_t)start + size + slack > (uintptr_t)thread->limit)) {
            if (!thread_make_room(size + slack))
                return (struct record){0};
        } else if (!UNLIKELY(!thread_claim(thread, start))) {
            break;
        }
    }
    /* A signal handler must find the thread busy before any of the record is written. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!start)
        __builtin_unreachable();
    return (struct record){start, start + size};
}

/* An entry asks for more than it needs, so that the turn to a new chunk falls before the clock is
 * read, and not into the call's duration. */
INLINE struct record record_begin_entry(size_t fixed_size)
{
    struct record record = record_begin(RECORD_TIMED_HEAD + fixed_size, RECORD_SLACK + 512);
    /* Between two submissions the processor's own prefetching loses the thread of these stores,
     * and the runtime's next lock would wait for them. */
    __builtin_prefetch((const void *)((uintptr_t)record.start + 384), 1);
    __builtin_prefetch((const void *)((uintptr_t)record.start + 448), 1);
    if (UNLIKELY(!record.start))
        process_count_loss();
    return record;
}

INLINE struct record record_begin_exit(size_t fixed_size)
{
    struct record record = record_begin(RECORD_TIMED_HEAD + fixed_size, RECORD_SLACK);
    if (UNLIKELY(!record.start))
        process_note_lost_exit();
    return record;
}

/* A value narrower than a word leaves the rest of it as it is: zero, in a new chunk. */
INLINE void record_store(struct record record, size_t offset, const void *value, size_t size)
{
    memcpy(record.start + RECORD_TIMED_HEAD + offset, value, size);
}

INLINE void record_publish(struct recorded_thread *thread, struct record record, uint32_t kind)
{
    /* Release, paired with the acquire in the reader's cursor_head. */
    __atomic_store_n((uint32_t *)record.start, record_head(kind, record.end - record.start),
                     __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->cursor = record.end;
}

/* For a time that does not fit a word, a clock that takes a call to read, and lockstep. */
void record_commit_slowly(struct record record, uint32_t kind);

INLINE void record_commit(struct record record, uint32_t kind)
{
    struct recorded_thread *thread = this_thread;
    /* Tells a live reader that a record older than its next look at the clock may still come. */
    __atomic_store_n((uint32_t *)record.start, record_head(RECORD_IN_PROGRESS, 0),
                     __ATOMIC_RELAXED);
    /* Where every record must go the slow way, counter_base is set so that this never fits. */
    uint64_t elapsed = clock_counter() - thread->counter_base;
    if (UNLIKELY(elapsed >= RECORD_WIDE_TIME)) {
        record_commit_slowly(record, kind);
        return;
    }
    *(uint32_t *)(record.start + RECORD_WORD) = elapsed;
    record_publish(thread, record, kind);
}

INLINE void record_commit_entry(struct record record, uint32_t kind)
{
    this_thread->entries++;
    record_commit(record, kind);
}

INLINE void record_commit_exit(struct record record, uint32_t entry_kind)
{
    this_thread->exits++;
    record_commit(record, entry_kind + 1);
}

/* Returns the stack's number in the table, or 0, for record_stack_again to give a later record. */
uint32_t record_stack_now(void);
void record_stack_again(uint32_t stack);

/* Takes the stack for the next record, if the user's choice reaches this level. */
INLINE void record_stack(enum stack_level level)
{
    if (UNLIKELY(settings.stack_level >= level && !record_nesting))
        record_stack_now();
}

/* The process records again after calls that it has missed. */
void record_gap(void);

/* Gives the next record a source location, by its number in the table. */
void record_site(uint32_t site);

#endif
