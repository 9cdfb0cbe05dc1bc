/* The task graph, with its loops folded: all commands of one kind, queue and source line are one
 * task, so that its size follows the program's text and not the length of the run. */
#ifndef VIEWS_GRAPH_GRAPH_H
#define VIEWS_GRAPH_GRAPH_H

#include "model/places/places.h"

enum task_kind { TASK_KERNEL, TASK_COPY, TASK_OTHER, TASK_WAIT, TASK_ON_HOST };

enum edge_kind {
    EDGE_DECLARED, /* by an event, or in a higher API's graph */
    EDGE_QUEUE,    /* the order of a queue */
    EDGE_HOST,     /* the host waited for the one before it submitted the other */
    EDGE_CLASH,    /* nothing orders their accesses; the rules say whether that is a race */
};

struct edge {
    struct task *from, *to;
    enum edge_kind kind;
    uint64_t count;
    uint64_t critical; /* how often the critical path takes it */
    /* For a clash of two steps of recipes: where they were stored. Else NULL. */
    const struct place *stored_from, *stored_to;
};

struct task {
    size_t number; /* from 1, in order of first submission */
    enum task_kind kind;
    char *name;
    char *queue; /* safe text; empty if it has none */
    const struct function *function;
    const struct place *place;
    bool is_left_out; /* by a filter */
    uint64_t count, bytes, device_time;
    uint64_t critical; /* how often the critical path passes through it */
    struct edge start; /* from nothing: where a path begins */
};

/* All zero is an empty one. It owns its tasks and edges, and keeps them in order of making. */
struct graph {
    struct map tasks, edges;
    uint64_t critical_time; /* the device's, along the critical path */
    bool has_times;
};

/* The task that is like the pattern in kind, name, queue, function, place and being left out, and
 * has the same `distinction`. A new one has copies of the strings. */
struct task *graph_task(struct graph *graph, const struct task *pattern, uint64_t distinction);
struct edge *graph_edge(struct graph *graph, struct task *from, struct task *to,
                        enum edge_kind kind);
void graph_free(struct graph *graph);

#endif
