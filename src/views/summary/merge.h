/* Saves the summary of one process, and adds up such summaries. */
#ifndef VIEWS_SUMMARY_MERGE_H
#define VIEWS_SUMMARY_MERGE_H

#include "model/saved.h"
#include "views/summary/imbalance.h"
#include "views/summary/summary.h"

/* Owns what `summary`, which sees no replay, points to besides. The rest starts as all zero. */
struct summary_merger {
    struct summary *summary;
    struct imbalance imbalance;
    struct map submitted;
};

/* Of a summary that has seen this one process, and is settled. */
void summary_save(const struct summary *summary, const struct process *process, struct text *out);
/* The loader's process must have its count of calls. */
void summary_merge(struct summary_merger *merger, struct loader *in);
/* After the last process, and before the summary is settled. */
void summary_merger_finish(struct summary_merger *merger);
void summary_merger_free(struct summary_merger *merger);

#endif
