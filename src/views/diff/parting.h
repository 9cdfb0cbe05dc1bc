/* Finds the first call at which two runs part. Each thread's calls at the outermost API are
 * compared by function, inputs and status, with objects by their numbers. It spools eight bytes for
 * each call of the old run, which it must see twice. */
#ifndef VIEWS_DIFF_PARTING_H
#define VIEWS_DIFF_PARTING_H

#include "model/places/places.h"
#include "model/replay.h"
#include "views/diff/spool.h"

enum side { SIDE_OLD, SIDE_NEW, SIDES };

/* In this order. The last is needed only if the old run has a call to show. */
enum parting_pass { PASS_LEARN_OLD, PASS_COMPARE_NEW, PASS_SHOW_OLD };

/* Processes and their threads count from 1, in order of first call. */
struct thread_rank {
    uint32_t process, thread;
};

struct parted_call {
    char *function;   /* NULL if the thread made no more calls */
    char *text;       /* as the log shows it; safe for a terminal */
    char *whole_text; /* the same, with nothing cut short */
    int pid, tid;
    uint64_t sequence;
    int64_t time;
    const struct frame *location; /* may be NULL */
    ARRAY(uint64_t) hashes;       /* of each parameter */
};

struct parting {
    struct observer observer;
    bool is_found, has_old_call;
    struct thread_rank rank;
    uint64_t equal_calls; /* of that thread; of all, if they do not part */
    struct parted_call calls[SIDES];
    char *parameter; /* the first that differs, in calls of one function; may be NULL */
    struct spool spool;

    /* Private: */
    enum parting_pass pass;
    const struct frame_filter *frames;
    struct places *places[SIDES];
    struct map trails, by_thread, by_process, folded;
};

struct parting *parting_new(const struct frame_filter *frames);
void parting_free(struct parting *parting);
/* After each replay. */
void parting_end_pass(struct parting *parting);

#endif
