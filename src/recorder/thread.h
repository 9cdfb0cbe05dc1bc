/* Each thread's place in its own chunk of the recording, and the turn to its next chunk. */
#ifndef RECORDER_THREAD_H
#define RECORDER_THREAD_H

#include "format/layout.h"
#include "recorder/readable.h"
#include "recorder/unwind/trails.h"

/* Reading such a variable is one instruction. The few bytes come from the room that glibc keeps
 * for libraries that are loaded late. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* No room is ever found at this cursor, so a signal handler that calls an API while its thread is
 * writing a record comes to thread_make_room, which counts the call as lost. */
#define CURSOR_BUSY ((uint8_t *)(UINTPTR_MAX / 2))

enum {
    THREAD_SCRATCH_SIZE = 5 << 10,
    THREAD_FOLD_SLOTS = 32,
    THREAD_MEMOS = 64,
    THREAD_POLLED_EVENTS = 64,
    THREAD_RANGE_STACKS = 8,
};

/* fold.h. A run is a series of polls with no other call between them. */
struct polls {
    uint64_t entries; /* the thread's, after the last of them */
    uint32_t run;
    struct polled_event {
        uint64_t key;
        uint32_t run, state; /* it is free unless it is of this run, and has a state */
    } events[THREAD_POLLED_EVENTS];
};

/* nvtx/ranges.h: the open ranges of one domain. */
struct range_stack {
    const char *domain;
    uint32_t depth, capturing_depth;
    uint64_t skipped; /* a bit for each, innermost lowest */
};

/* In the child of a fork this is zero, so there is no room, and no call has to check for one. */
struct recorded_thread {
    uint8_t *cursor, *limit;
    uint64_t counter_base;
    uint64_t entries, exits;
    uint32_t open_window, closed_window; /* the window's word, when it was last found so */

    uint64_t base_ticks; /* what short times count from */
    struct chunk_header *chunk;
    uint32_t number, chunks;
    uint32_t losses;                               /* since it last had a chunk */
    struct record_count *folds[THREAD_FOLD_SLOTS]; /* fold.h; they lie in `chunk` */
    bool has_spare; /* its newest chunk is a segment that the launcher made */
    void (*deferred)(void);
    /* What a hook last looked up. After a framework's own work each further page costs a miss. */
    struct thread_memo {
        uint64_t key;
        const void *value;
    } memos[THREAD_MEMOS];
    struct readable_pages pages;
    struct polls polls;
    struct range_stack ranges[THREAD_RANGE_STACKS];
    uint64_t scratch[THREAD_SCRATCH_SIZE / 8]; /* for a hook's own state */
    struct trails trails[];                    /* one, in a thread's own */
};

/* Never NULL: before a thread's first call it is a shared one that has no room. */
extern THREAD_LOCAL struct recorded_thread *this_thread;

/* Makes the thread busy, unless a signal handler has moved its cursor since the caller read it. No
 * other thread touches it, so x86 needs no lock prefix, which costs as much as the whole record. */
static inline bool thread_claim(struct recorded_thread *thread, uint8_t *cursor)
{
#ifdef __x86_64__
    bool is_claimed;
    __asm__ volatile("cmpxchg %3, %1"
                     : "=@ccz"(is_claimed), "+m"(thread->cursor), "+a"(cursor)
                     : "r"(CURSOR_BUSY)
                     : "memory");
    return is_claimed;
#else
    return __atomic_compare_exchange_n(&thread->cursor, &cursor, CURSOR_BUSY, false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

/* this_thread, made its own; and its `scratch`. NULL if it cannot have one. */
struct recorded_thread *thread_own(void);
void *thread_scratch(void);
/* Until thread_undefer, `write` is called before any other record is begun. The thread must have a
 * chunk. */
void thread_defer(void (*write)(void));
/* False if nothing was deferred any more. */
bool thread_undefer(void);
void thread_set_base(struct recorded_thread *thread, uint64_t ticks);
/* Gives this thread a cursor with `size` bytes after it. False if the record is lost. */
bool thread_make_room(size_t size);
/* Moves an unfinished record to a chunk with `more` bytes after it, and returns its new start.
 * NULL if there is none; the record is then where it was. */
uint8_t *thread_move_record(const uint8_t *start, size_t size, size_t more);

#endif
