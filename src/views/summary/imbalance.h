/* How evenly a job's work is spread over its ranks. */
#ifndef VIEWS_SUMMARY_IMBALANCE_H
#define VIEWS_SUMMARY_IMBALANCE_H

#include "format/recording.h"

enum measure { MEASURE_KERNEL_TIME, MEASURE_WAITING, MEASURE_CALLS, MEASURE_BYTES, MEASURES };

/* For scripts. */
extern const char *const measure_keys[MEASURES];

/* Of all the processes of one rank. */
struct rank_load {
    int rank;
    const char *host; /* the recording's */
    uint64_t measures[MEASURES];
};

struct spread {
    const struct rank_load *least, *median, *most;
};

enum { SLOWEST_COUNT = 3 };

/* All zero is an empty one. */
struct imbalance {
    ARRAY(struct rank_load) ranks; /* once settled: rising, and each once */
    int verdict_rank;              /* of the process that the summary's verdict is on */
    size_t hosts;
    struct spread spreads[MEASURES];
    /* By kernel time or, where no rank's was measured, by the time that they waited. */
    enum measure slowest_by;
    ARRAY(const struct rank_load *) slowest;
};

/* Does nothing for a process outside a job. */
void imbalance_add(struct imbalance *imbalance, const struct process *process,
                   const uint64_t measures[MEASURES]);
/* False if there are no two ranks to compare. */
bool imbalance_settle(struct imbalance *imbalance);
void imbalance_free(struct imbalance *imbalance);

#endif
