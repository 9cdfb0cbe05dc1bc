/* A page holds only so many slices. A first reading of the run takes its census, and from that
 * comes the plan by which the second keeps some slices whole and folds the rest. */
#ifndef VIEWS_REPORT_CENSUS_H
#define VIEWS_REPORT_CENSUS_H

#include "views/timeline/timeline.h"

struct window {
    int64_t begin, end;
};

struct fold_plan {
    uint64_t slices; /* in the run */
    uint64_t kept;   /* about so many of them lie in the windows */
    int64_t end;     /* of the last */
    /* A slice stays whole if it begins in a window, or lasts a grain. The others are folded, those
     * of one row and grain of time into one block. The grain is 0 if nothing is folded. */
    ARRAY(struct window) windows; /* in order, and apart */
    int64_t grain;
    int64_t memory_grain; /* in which only the peak and the last change of memory are kept */
};

struct census;

struct census *census_new(const struct view_options *options);
struct observer *census_observer(struct census *census);
/* Frees the census. There is a window round each finding's moment. The caller frees `windows`. */
struct fold_plan census_finish(struct census *census, const struct verdict *verdict);

/* How many windows begin at or before this time. */
size_t fold_plan_windows_before(const struct fold_plan *plan, int64_t time);

/* Slices of one row never overlap. */
static inline uint64_t slice_row(const struct slice *slice)
{
    return (uint64_t)slice->track->id << 32 | slice->depth;
}

#endif
