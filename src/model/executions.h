/* Joins device times to the calls that started the work. Times come as notes: from any thread,
 * late, out of order, several for one call, or never. A view owns a tracker, feeds it from an
 * observer of MODEL_OBJECTS or deeper, and is told of each time that can be right. */
#ifndef MODEL_EXECUTIONS_H
#define MODEL_EXECUTIONS_H

#include "base/number_map.h"
#include "model/action.h"

enum execution_kind {
    EXECUTION_KERNEL,
    EXECUTION_COPY,
    EXECUTION_FILL,
    EXECUTION_OTHER, /* a mapping, a migration, or a command buffer that was timed as a whole */
};

/* The call that started the work, at the outermost API. */
struct submitter {
    struct origin origin; /* `time` is its entry */
    uint32_t thread;      /* the thread's number */
    int32_t tid;
    uint64_t sequence;
    uint64_t tag; /* the view's own */
};

/* One run of one piece of work. What it points to is valid while the view is being told. */
struct execution {
    struct process *process;
    int64_t begin, end; /* on the recording's time line */
    enum execution_kind kind;
    /* A kernel's demangled name, a copy's direction, "fill", or the function. Never NULL. */
    const char *name;
    enum direction direction; /* of a copy */
    uint64_t bytes;           /* of a copy or a fill */
    /* A lower API did the work in parts, and this is not the first: the first has all the bytes. */
    bool is_continuation;
    struct object *queue; /* the submitter's; NULL if it is not known */
    struct submitter submitter;
};

/* The view sets the first four members, and leaves the rest zero. */
struct executions {
    void *context;
    void (*executed)(void *context, const struct execution *execution);
    /* Gives a submitter its tag, during the call. May be NULL, and may be asked twice. */
    uint64_t (*tag)(void *context, const struct action *action);
    bool takes_all; /* also the work of calls that a filter left out */

    uint64_t timed;
    uint64_t dropped;            /* times that cannot be right, or whose call is not known */
    struct number_map processes; /* private */
};

/* Each from the observer's function of the same name, for every action. */
void executions_before(struct executions *executions, const struct action *action);
void executions_after(struct executions *executions, const struct action *action);
void executions_process_end(struct executions *executions, const struct process_model *process);

/* No call so far of whose work it may yet tell has begun before this time. It looks at thousands of
 * them. */
int64_t executions_horizon(struct executions *executions, const struct process *process);

/* The bytes that the action sets to a pattern; 0 if it is no fill. */
uint64_t action_filled_bytes(const struct action *action);

#endif
