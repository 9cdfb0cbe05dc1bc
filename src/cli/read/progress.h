/* A bar on a terminal, for a replay that takes more than a second. */
#ifndef CLI_READ_PROGRESS_H
#define CLI_READ_PROGRESS_H

#include "model/replay.h"
#include "text/text.h"

struct progress {
    struct observer observer;
    const struct reader *reader;
    const struct text *out; /* the view's */
    bool out_is_watched;    /* a terminal shows it, or may through a pager */
    uint64_t started, due;  /* on CLOCK_MONOTONIC */
    unsigned calls;
    bool is_drawn;
};

/* False where there is to be no bar. Else the replay is to be shown to its observer. */
bool progress_begin(struct progress *progress, const struct reader *reader, const struct text *out,
                    uint64_t started);
/* In place of the observer, for work that has no one reader. `done` is from 0 to 1. */
void progress_show(struct progress *progress, double done);
/* Takes the bar off the screen. */
void progress_end(struct progress *progress);

#endif
