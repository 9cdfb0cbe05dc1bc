/* Each thread's place in its own chunk of the recording, and the turn to its next chunk. */
#ifndef RECORDER_THREAD_H
#define RECORDER_THREAD_H

#include "format/layout.h"
#include "recorder/readable.h"

/* Reading such a variable is one instruction. The few bytes come from the room that glibc keeps
 * for libraries that are loaded late. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* No room is ever found at this cursor, so a signal handler that calls an API while its thread is
 * writing a record comes to thread_make_room, which counts the call as lost. */
#define CURSOR_BUSY ((uint8_t *)(UINTPTR_MAX / 2))

enum { THREAD_SCRATCH_SIZE = 5 << 10, THREAD_FOLD_SLOTS = 32, THREAD_MEMOS = 64 };

/* In the child of a fork this is zero, so there is no room, and no call has to check for one. */
struct recorded_thread {
    uint8_t *cursor, *limit;
    uint64_t counter_base;
    uint64_t entries, exits;

    uint64_t base_ticks; /* what short times count from */
    struct chunk_header *chunk;
    uint32_t number, chunks;
    uint32_t losses;                               /* since it last had a chunk */
    struct record_count *folds[THREAD_FOLD_SLOTS]; /* fold.h; they lie in `chunk` */
    /* What a hook last looked up. After a framework's own work each further page costs a miss. */
    struct thread_memo {
        uint64_t key;
        const void *value;
    } memos[THREAD_MEMOS];
    struct readable_pages pages;
    uint64_t scratch[THREAD_SCRATCH_SIZE / 8]; /* for a hook's own state */
};

/* Never NULL: before a thread's first call it is a shared one that has no room. */
extern THREAD_LOCAL struct recorded_thread *this_thread;

/* NULL if the thread cannot have any. */
void *thread_scratch(void);
void thread_set_base(struct recorded_thread *thread, uint64_t ticks);
/* Gives this thread a cursor with `size` bytes after it. False if the record is lost. */
bool thread_make_room(size_t size);
/* Moves an unfinished record to a chunk with `more` bytes after it, and returns its new start.
 * NULL if there is none; the record is then where it was. */
uint8_t *thread_move_record(const uint8_t *start, size_t size, size_t more);

#endif
