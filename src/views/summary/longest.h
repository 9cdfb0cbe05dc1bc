/* The single runs of kernels, or of transfers, that took the device longest. */
#ifndef VIEWS_SUMMARY_LONGEST_H
#define VIEWS_SUMMARY_LONGEST_H

#include "views/summary/contexts.h"
#include "views/summary/work.h"

enum { LONGEST_COUNT = 10 };

/* What was known of a command when it was submitted. Equal ones are shared. */
struct submitted {
    struct part *part;           /* may be NULL */
    struct context_row *context; /* may be NULL */
    struct launch_shape shape;
};

struct long_run {
    const struct work_name *name;
    const struct submitted *submitted;
    const char *device;
    char *queue; /* its own; may be NULL */
    int32_t pid, tid;
    uint64_t sequence; /* of the call that submitted it */
    int64_t begin;
    uint64_t time, bytes;
};

/* All zero is an empty one. */
struct longest {
    struct long_run runs[LONGEST_COUNT]; /* the longest first; of equal ones, the first seen */
    size_t count;
};

static inline uint64_t long_run_bandwidth(const struct long_run *run)
{
    return work_bandwidth(
        &(struct work_figures){.timed_bytes = run->bytes, .device_time = run->time});
}

/* Where a run of this time belongs, for the caller to fill in; NULL if it is too short. */
struct long_run *longest_make_room(struct longest *longest, uint64_t time);
void longest_offer(struct longest *longest, struct parts *parts, const struct work_name *name,
                   const struct execution *execution);
void longest_free(struct longest *longest);

#endif
