/* What changed between two runs: their figures side by side, thresholds on them, and the two ways
 * to write that. */
#ifndef VIEWS_DIFF_DIFF_H
#define VIEWS_DIFF_DIFF_H

#include "rules/checker.h"
#include "views/diff/parting.h"
#include "views/diff/thresholds.h"
#include "views/summary/summary.h"

struct pair {
    uint64_t of[SIDES];
    bool is_unknown[SIDES]; /* it was not measured */
};

struct diff_row {
    const char *api; /* of a call */
    const char *name;
    char *shortened;
    struct pair figures[ROW_FIGURES];
};

struct finding_change {
    const struct finding *finding; /* the new run's, if that has one */
    struct pair count;             /* of repeats */
};

/* One run, once it has been replayed. */
struct diff_side {
    const struct recording *recording;
    const struct summary *summary;
    const struct verdict *verdict;
    bool is_scratch; /* its recording is not kept */
};

/* It borrows its sides and their parting. */
struct diff {
    struct diff_side sides[SIDES];
    const struct parting *parting;
    struct pair totals[METRICS];
    ARRAY(struct diff_row *) tables[DIFF_TABLES]; /* the largest change first */
    ARRAY(struct finding_change) findings;        /* only those that changed; new ones first */
    ARRAY(char *) failures;                       /* the thresholds that were passed, in words */
};

/* For a diff that has only its sides and its parting. */
void diff_compare(struct diff *diff);
/* Adds to `failures`. False if a threshold is on what was not measured, or names no row. */
bool diff_judge(struct diff *diff, const threshold_list *thresholds, struct error *error);
void diff_free(struct diff *diff);

/* Whether it is more than noise. */
bool pair_has_changed(const struct pair *pair, enum unit unit);
bool diff_row_has_changed(const struct diff_row *row);
/* "4 KiB -> 8 KiB (+100%)", or "4 KiB" if they are equal. */
void text_pair(struct text *out, const struct pair *pair, enum unit unit);

void diff_write_text(const struct diff *diff, const struct view_options *options);
void diff_write_json(const struct diff *diff, const struct view_options *options);

#endif
