/* Which processes and calls a view shows. All zero chooses everything. */
#ifndef MODEL_SELECTION_H
#define MODEL_SELECTION_H

#include "base/number_set.h"

/* Its strings are borrowed. An empty set or NULL puts no limit. */
struct selection {
    number_set pids, tids, ranks;
    const char *functions, *classes, *objects; /* with commas between */
    int64_t from, to;                          /* since the recording began; 0 for no `to` */
    int64_t least_duration;
    bool only_failed;
};

#endif
