/* One recorded call or note. The reader owns it, from its entry to its exit. value.h decodes its
 * arguments. */
#ifndef FORMAT_CALL_H
#define FORMAT_CALL_H

#include "format/process.h"

enum { CALL_DEPTH_LIMIT = 64 };

struct thread {
    struct process *process;
    uint32_t number; /* in its process */
    int32_t tid;
    void *model; /* the model's; the reader frees it with free() */
};

struct call {
    const struct function *function;
    struct thread *thread;
    struct call *parent; /* the call in flight on its thread when it began */
    uint64_t sequence;   /* among its thread's calls; a note has that of the next */
    uint32_t depth;
    /* Made for a call of a higher API, and not by the program itself. */
    bool is_beneath;
    /* The reader looks ahead, so this and what depends on it are known at the entry already, unless
     * the call is still running then. */
    bool has_returned;
    bool is_left_out; /* a filter chose others: the model sees it, and views pass over it */
    bool failed;      /* its status is not success; or, without one, it returned NULL */
    uint32_t status;
    int64_t begin, end;      /* nanoseconds since the recording began */
    uint32_t stack, site;    /* in its process's table, or 0 */
    struct span entry, exit; /* each record after its time */
    void *model;             /* the model's, until the exit */
};

static inline struct table *call_table(const struct call *call)
{
    return &call->thread->process->table;
}

/* The program's own call that this one was made for, or itself. */
static inline const struct call *call_outermost(const struct call *call)
{
    while (call->is_beneath)
        call = call->parent;
    return call;
}

#endif
