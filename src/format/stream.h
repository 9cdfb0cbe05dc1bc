/* One thread's records, decoded in order into entries and exits. Private to the reader. */
#ifndef FORMAT_STREAM_H
#define FORMAT_STREAM_H

#include "format/reader.h"
#include "format/timed.h"
#include "schema/meaning.h"

struct open_call {
    struct call call;
    void *entry_copy, *exit_copy; /* once the records that held them are gone */
    bool is_skipped;
};

struct stream {
    struct thread thread;
    struct cursor cursor;
    ARRAY(struct chunk) waiting; /* its chunks that were found before it had read this one */
    count_list counts;           /* in this chunk; they may still grow */
    uint32_t next_chunk;         /* the sequence number that its next chunk should have */
    uint64_t sequence;

    struct timed next;   /* `function` is NULL until one is read */
    bool is_in_progress; /* the thread is between reading the clock and storing a record */
    bool is_over;        /* the thread has ended, and all is read */
    bool is_closed;
    bool is_crowded;
    uint32_t awaited_segment;        /* where its last chunk said that the next is, or 0 */
    unsigned abandoning;             /* open calls whose exits will never come */
    ARRAY(struct open_call *) calls; /* by depth; those from `depth` on are spare */
    unsigned depth;
    unsigned dropped_depth; /* calls in flight whose entries were dropped */
};

struct stream *stream_new(struct process *process, const struct chunk_header *first);
void stream_free(struct stream *stream);
/* Takes over the chunk. */
void stream_add_chunk(struct stream *stream, struct chunk chunk);
/* Leaves only the exits of its open calls to come. */
void stream_close(struct stream *stream);
/* The part of stream_ready that is not inline. */
bool stream_find_next(struct stream *stream);

/* Whether there is an event; its time is then `next.time`. Ends the life of the last event. */
static inline bool stream_ready(struct stream *stream)
{
    return stream->next.function || stream_find_next(stream);
}

/* Whether its next event is the entry of a call whose exit is not there yet. */
bool stream_next_is_running(const struct stream *stream);

static inline bool stream_may_be_plain(const struct stream *stream, const struct plain_calls *plain)
{
    const struct function *function = stream->next.function;
    return !stream->abandoning && !stream->next.is_exit && !function->is_note && function->status &&
           !(function->meaning->verbs & plain->other_verbs);
}

/* Adds its next calls to `plain` for as long as they are plain, and begin no later than `limit`.
 * It must be ready. False if the first is not such. */
bool stream_take_plain(struct stream *stream, struct plain_calls *plain, int64_t limit);
/* EVENT_IDLE for one that is skipped. A call is given whole only if it ends by `limit`. */
struct event stream_take(struct stream *stream, int64_t limit);

#endif
