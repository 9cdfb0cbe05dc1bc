/* How much time a set of intervals covers, where they overlap and come in any order. All zero is an
 * empty one. Memory is bounded: of an interval that comes after 100,000 or more later ones,
 * only the part that is not older than they are counts. */
#ifndef VIEWS_SUMMARY_COVERAGE_H
#define VIEWS_SUMMARY_COVERAGE_H

#include <stdint.h>

#include "base/array.h"

struct interval {
    int64_t begin, end;
};

typedef ARRAY(struct interval) interval_list;

struct coverage {
    interval_list ordered; /* none overlap */
    interval_list late;
    int64_t horizon;
    uint64_t before_horizon;
};

void coverage_add(struct coverage *coverage, struct interval interval);
/* Of what lies before `end`. */
uint64_t coverage_length(struct coverage *coverage, int64_t end);
void coverage_free(struct coverage *coverage);

#endif
