/* The ranges that a program has marked and not yet closed: the effects `opens` and `closes`. A view
 * keeps a `struct labels` of its own, for all processes, and feeds it each action once. It needs no
 * more than MODEL_CALLS. All zero is an empty one, and memory follows what is open. */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include "model/action.h"

/* A thread has at most so many ranges open. Further ones are left out, and so are their ends. */
enum { LABEL_DEPTH_LIMIT = 1024 };

struct label {
    char *name, *domain; /* empty where the program gave none */
    int64_t begin;
    const struct process *process;
    uint32_t thread; /* the number and the tid of the thread that opened it */
    int32_t tid;
    bool is_nested; /* its own thread closes it, innermost of its domain first; else `id` does */
    uint64_t id;
    struct label *outer, *inner; /* its thread's open ones, in order of opening */
    void *data;                  /* the view's; NULL at first */
};

/* What one action did. The strings and a closed label last until the next call on the tracker. */
struct label_event {
    enum { LABEL_NOTHING, LABEL_OPENED, LABEL_CLOSED, LABEL_MENTIONED } kind;
    struct label *label; /* for a mention, a label that never opens */
};

struct labels {
    struct map threads; /* those that have a range open */
    struct map by_id;
    struct label *spent;
};

/* A close that matches no open range does nothing. */
struct label_event labels_feed(struct labels *labels, const struct action *action);
/* The thread's latest open range, or NULL; `outer` leads to the rest. */
struct label *labels_innermost(const struct labels *labels, const struct thread *thread);
/* For a process's end: closes one of the ranges that it left open, each thread's innermost first,
 * and gives it. NULL when there are no more. Call it until then, or the ranges stay in memory. */
struct label *labels_close_next(struct labels *labels, const struct process *process);
void labels_free(struct labels *labels);

#endif
