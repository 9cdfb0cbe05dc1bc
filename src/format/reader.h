/* Walks a recording: the entries and exits of all threads and processes, merged by time. It
 * streams, and can follow a recording that is still being written. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H

#include "format/call.h"
#include "format/recording.h"

enum event_kind {
    EVENT_ENTRY,
    /* Once for each entry. A call that never returned has it at its process's end, or at a gap. */
    EVENT_EXIT,
    /* Both at once: a note, or a call during which nothing else happened. */
    EVENT_WHOLE,
    EVENT_PLAIN_CALLS, /* see reader_gather_plain_calls */
    /* Calls of the process were left out or dropped. It comes before the first call after. */
    EVENT_GAP,
    EVENT_PROCESS_BEGIN,
    EVENT_PROCESS_END,
    EVENT_IDLE, /* when following: nothing for now; call reader_wait */
    EVENT_END,
};

/* What it points to is valid until the next event, or for an entry, until its exit. */
struct event {
    enum event_kind kind;
    union {
        struct call *call;       /* of the first three kinds */
        struct process *process; /* of a gap, a begin or an end */
    };
};

/* A call of which only the function and the times matter. */
struct plain_call {
    const struct function *function;
    int64_t begin, end;
    bool failed, is_beneath;
};

enum { PLAIN_CALL_LIMIT = 128 };

struct plain_calls {
    uint64_t other_verbs; /* a call with one of these is not plain */
    struct process *process;
    size_t count;
    struct plain_call calls[PLAIN_CALL_LIMIT];
};

struct reader;

/* Borrows the recording, which can be read only once. Without `follow`, it reads up to now. */
struct reader *reader_new(struct recording *recording, bool follow);
void reader_free(struct reader *reader);
struct event reader_next(struct reader *reader);
/* How many processes it reads, as far as it knows by now. */
size_t reader_process_count(const struct reader *reader);
/* From 0 to 1: how much it has read of what was there when this was first asked. */
double reader_progress(const struct reader *reader);
/* While it follows, it gives no entry before that call has returned. Its events are then the same
 * as from the finished recording. */
void reader_await_exits(struct reader *reader);
/* From now on it may put plain calls here, several at a time, in place of their entries and exits.
 * That takes a fifth of the time. */
void reader_gather_plain_calls(struct reader *reader, struct plain_calls *plain);
/* Sleeps a moment, then looks for what is new. */
void reader_wait(struct reader *reader);
/* Looks for all that is there now, with no time of grace. False if a thread is in the middle of a
 * record, so that it must be tried again. */
bool reader_catch_up(struct reader *reader);
/* Makes it read up to now, and end there. */
void reader_stop_following(struct reader *reader);

#endif
