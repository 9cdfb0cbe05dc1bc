/* Gets a checker its findings and a summary its figures, by the quickest way: process by process,
 * from caches and on all cores, where the source allows; else from one replay. */
#ifndef CLI_READ_GATHER_H
#define CLI_READ_GATHER_H

#include "cli/read/source.h"
#include "views/summary/merge.h"

/* Owns what the findings and the figures may point to. All zero is a new one. */
struct gathering {
    struct loaded loaded;
    struct summary_merger merger;
};

/* In place of source_replay. `checker` or `summary` may be NULL. */
void gather(struct gathering *gathering, struct source *source, struct checker *checker,
            struct summary *summary);
void gathering_free(struct gathering *gathering);

#endif
