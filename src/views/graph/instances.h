/* Each run of a task is an instance. This finds the critical path through them, the chain of
 * dependent instances with the most device time, without keeping them all: an instance that only
 * its successor on a path still needs is folded into that one's tally of edges. */
#ifndef VIEWS_GRAPH_INSTANCES_H
#define VIEWS_GRAPH_INSTANCES_H

#include "views/graph/graph.h"

struct input {
    struct instance *instance;
    struct edge *edge;
};

struct instance {
    uint32_t holds;
    uint64_t serial; /* from 1 */
    struct task *task;
    uint64_t time;              /* on the device, as far as it is known */
    ARRAY(struct input) inputs; /* until it is settled */

    /* Once it is settled, the longest path that ends with it: */
    uint64_t path_time, path_instances;
    struct input last;
    struct map tally; /* how often it takes each edge between `last.instance` and `last.edge` */
    uint32_t heirs;   /* instances whose `last` this is */
    uintptr_t heir;   /* their addresses, XORed: the one, when there is one */

    /* The builder's: */
    const void *submitter, *waiter; /* threads */
    bool has_successor;             /* in its own queue */
};

/* All zero is an empty one. */
struct instances {
    struct instance **unsettled; /* a ring: their times may still come */
    uint64_t last_serial, settled;
    struct instance *longest;
};

/* It is held until so many later instances have come that it is settled. */
struct instance *instances_add(struct instances *instances, struct task *task);
/* Counts the edge, unless the instance needs `earlier` already. */
void instance_follow(struct graph *graph, struct instance *instance, struct instance *earlier,
                     enum edge_kind kind);
void instances_add_time(struct instances *instances, uint64_t serial, uint64_t time);
/* Marks the critical path in the graph, and frees all. */
void instances_finish(struct instances *instances, struct graph *graph);

struct instance *instance_hold(struct instance *instance);
void instance_drop(struct instance *instance);
/* Makes `*place` hold this instance, in place of the one that it held. Either may be NULL. */
void instance_keep(struct instance **place, struct instance *instance);

#endif
