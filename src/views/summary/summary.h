/* The figures of `summary`, and the three ways to write them. */
#ifndef VIEWS_SUMMARY_SUMMARY_H
#define VIEWS_SUMMARY_SUMMARY_H

#include "views/summary/histogram.h"
#include "views/view.h"

struct call_row {
    const struct function *function;
    uint64_t count, errors;
    struct histogram times; /* of those that returned */
};

struct kernel_row {
    char *name;
    uint64_t count, host_time;
};

struct transfer_row {
    uint64_t count, bytes, host_time;
};

struct summary {
    struct view view;
    ARRAY(struct call_row *) by_number; /* a function's; several may share a row */
    struct map calls_by_name, kernels_by_name;

    /* The costliest first, once the replay has ended. */
    ARRAY(struct call_row *) calls;
    ARRAY(struct kernel_row *) kernels;
    struct transfer_row transfers[DIRECTIONS];
    /* The most that any one process had at once. */
    uint64_t peak[MEMORY_KINDS], peak_of_all;
};

enum { CALL_FIGURES = 6 };
extern const char *const call_figure_names[CALL_FIGURES];
/* In nanoseconds, in the order of their names. */
void call_row_figures(const struct call_row *row, uint64_t figures[CALL_FIGURES]);

void summary_write_text(const struct summary *summary, const struct recording *recording);
void summary_write_json(const struct summary *summary, const struct recording *recording);
void summary_write_csv(const struct summary *summary);

#endif
