/* The summary's table of contexts: what was made in each, and the work of its queues. */
#ifndef VIEWS_SUMMARY_CONTEXTS_H
#define VIEWS_SUMMARY_CONTEXTS_H

#include "model/executions.h"
#include "views/summary/recent.h"

struct context_work {
    uint64_t count, bytes, timed, device_time;
};

struct context_row {
    char *name;
    uint64_t queues, buffers, images; /* allocations count as buffers */
    struct context_work kernels, transfers;
};

/* Owns its rows. All zero is an empty one. */
struct context_table {
    struct map rows; /* in order of their first use */
    struct recent_slots recent;
};

/* NULL if `object` is, or if its context is not known. */
struct context_row *context_table_row(struct context_table *table, const struct object *object);
/* For every call that succeeded at the outermost API. */
void context_table_add_action(struct context_table *table, const struct action *action);
void context_row_add_execution(struct context_row *row, const struct execution *execution);
void context_table_free(struct context_table *table);

#endif
