/* Does numbered tasks on all cores, and hands their results on in order. The workers are forked,
 * since the model and the reader of symbols are for one thread. */
#ifndef CLI_READ_WORKERS_H
#define CLI_READ_WORKERS_H

#include "text/text.h"

struct tasks {
    size_t count;
    void *context;
    /* In a worker; or in this process, if it has one core or the worker has failed. */
    void (*produce)(void *context, size_t task, struct text *result);
    /* In this process, for each task in turn. */
    void (*consume)(void *context, size_t task, const struct text *result);
    /* In this process, now and then, with a share from 0 to 1. */
    void (*advance)(void *context, double done);
};

void workers_run(const struct tasks *tasks);

#endif
