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

/* The part of coverage_add that is not inline. */
void coverage_insert(struct coverage *coverage, struct interval interval);

static inline void coverage_add(struct coverage *coverage, struct interval interval)
{
    interval_list *ordered = &coverage->ordered;
    if (ordered->count && ordered->count + 1 < ordered->capacity &&
        interval.begin > ARRAY_LAST(*ordered).end && interval.end > interval.begin)
        ordered->items[ordered->count++] = interval;
    else
        coverage_insert(coverage, interval);
}

/* Frees the room of what ends by this time, before which no later interval begins. */
void coverage_settle(struct coverage *coverage, int64_t time);
/* Of what lies before `end`, which is no earlier than it was settled. */
uint64_t coverage_length(struct coverage *coverage, int64_t end);
void coverage_free(struct coverage *coverage);

#endif
