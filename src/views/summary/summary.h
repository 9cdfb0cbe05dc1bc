/* The figures of `summary`, and the three ways to write them. */
#ifndef VIEWS_SUMMARY_SUMMARY_H
#define VIEWS_SUMMARY_SUMMARY_H

#include "views/summary/budget.h"
#include "views/summary/histogram.h"
#include "views/summary/longest.h"
#include "views/view.h"

struct call_row {
    const struct function *function;
    uint64_t count, errors;
    struct histogram times; /* of those that were recorded, and returned */
};

enum { RECENT_SUBMITTED = 64 };

struct summary {
    struct view view;
    ARRAY(struct call_row *) by_number; /* a function's; several may share a row */
    struct map calls_by_name;
    struct number_map living; /* by process: what is kept only until its end */
    struct map submitted;     /* what the executions' tags point to */
    const struct submitted *recent[RECENT_SUBMITTED]; /* by function and kernel */
    struct executions executions;

    ARRAY(struct call_row *) calls; /* the costliest first, once settled */
    struct work_tables work;
    struct parts parts;
    struct context_table contexts;
    struct longest longest_kernels, longest_transfers;
    uint64_t wait_time;   /* of all threads, in waits and blocking commands */
    struct budget budget; /* of the process with the longest steady state */
    /* The most that any one process had at once. */
    uint64_t peak[MEMORY_KINDS], peak_of_all;
    const struct imbalance *imbalance; /* between a job's ranks; borrowed, and may be NULL */
};

/* Without `options->frames` it has no table of lines. */
struct summary *summary_new(const struct view_options *options, enum split split);
/* Once, after the replay, for one who reads the figures in place of calling `finish`. */
void summary_settle(struct summary *summary);

struct call_row *summary_call_row(struct summary *summary, const struct function *function);

static inline void raise_to(uint64_t *most, uint64_t value)
{
    if (value > *most)
        *most = value;
}

enum { CALL_FIGURES = 6 };
extern const char *const call_figure_names[CALL_FIGURES];
/* In nanoseconds, in the order of their names. */
void call_row_figures(const struct call_row *row, uint64_t figures[CALL_FIGURES]);

void summary_write_text(const struct summary *summary, const struct recording *recording);
void summary_write_json(const struct summary *summary, const struct recording *recording);
void summary_write_csv(const struct summary *summary);

#endif
