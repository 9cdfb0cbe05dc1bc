/* The figures that two runs are compared by, and the conditions of `diff --fail-if` on them. */
#ifndef VIEWS_DIFF_THRESHOLDS_H
#define VIEWS_DIFF_THRESHOLDS_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/quantity.h"

enum diff_table { TABLE_OF_CALLS, TABLE_OF_KERNELS, TABLE_OF_TRANSFERS, DIFF_TABLES };
/* The amount is a call's errors, or a transfer's bytes. */
enum row_figure { FIGURE_COUNT, FIGURE_AMOUNT, FIGURE_TIME, ROW_FIGURES };

enum metric {
    METRIC_CALLS,
    METRIC_FAILED_CALLS,
    METRIC_LAUNCHES,
    METRIC_TRANSFERS,
    METRIC_BYTES,
    METRIC_PEAK_MEMORY,
    METRIC_WALL_TIME,
    METRIC_STEADY_TIME,
    METRIC_KERNEL_TIME,
    METRIC_TRANSFER_TIME,
    METRIC_WAIT_TIME,
    /* These count what only the new run has. */
    METRIC_NEW_FINDINGS,
    METRIC_NEW_ERRORS,
    METRIC_PARTING,
    METRICS,
};

struct metric_row {
    const char *name, *key; /* for the user, and in JSON */
    enum unit unit;
    enum diff_table table; /* whose sum it is; DIFF_TABLES for none */
    enum row_figure figure;
};

extern const struct metric_row metrics[METRICS];

/* It is passed if the metric grows by more than `growth`. */
struct threshold {
    char *text;    /* as it was typed */
    char *pattern; /* only the rows of these names count; may be NULL */
    enum metric metric;
    double growth;
    bool is_percent;
};

typedef ARRAY(struct threshold) threshold_list;

/* Adds each `METRIC[:PATTERN][>AMOUNT]` of a list with commas. */
bool thresholds_parse(threshold_list *thresholds, const char *list, struct error *error);
void thresholds_free(threshold_list *thresholds);

#endif
