/* Where one process's time went. From its first command to the end of its last, each moment is
 * given to the first of these uses that holds then. */
#ifndef VIEWS_SUMMARY_BUDGET_H
#define VIEWS_SUMMARY_BUDGET_H

#include "model/executions.h"
#include "views/summary/coverage.h"

enum time_use {
    USE_KERNELS,        /* a device runs one */
    USE_TRANSFERS,      /* or any other command */
    USE_BUILDS,         /* those after which no new kernel is launched */
    USE_START_UP,       /* other builds, and all before the first command */
    USE_FIRST_LAUNCHES, /* until a kernel first runs, runtimes compile and load it */
    USE_WAITS,          /* where there are device times, this is latency and counts as launches */
    USE_LAUNCHES,       /* the host is in any other call */
    USE_HOST,
    USE_WIND_DOWN, /* after the last command */
    USES,
};

struct budget {
    int pid;
    uint64_t times[USES];
    uint64_t start_up_builds;
    uint64_t start_up_host; /* before the first command, and in no call */
    bool has_device_times;  /* of most of its work */
};

/* All zero is a new one. */
struct budget_keeper {
    struct coverage layers[USE_HOST]; /* each covers its use and those before it */
    bool has_commands, has_launches;
    struct interval commands;
    interval_list builds; /* since the last launch */
    int64_t last_call;
    uint64_t start_up_builds, early_calls, started, timed;
    struct number_map launched, run; /* sets of kernels, for the caller to tell first launches by */
};

/* For each call of the outermost API that has returned. */
void budget_add_call(struct budget_keeper *keeper, const struct action *action, bool waits,
                     bool is_first_launch);
void budget_add_execution(struct budget_keeper *keeper, const struct execution *execution,
                          bool is_first_launch);
/* No call or work that is still to be added begins before this time. */
void budget_settle(struct budget_keeper *keeper, int64_t time);
/* From the start of the process to its end, as far as those are known. */
struct interval budget_life(const struct budget_keeper *keeper, const struct process *process);
/* Also frees what the keeper holds. */
struct budget budget_close(struct budget_keeper *keeper, const struct process *process);

/* The same for a call that starts no work, builds nothing and does not wait. */
static inline void budget_add_plain_call(struct budget_keeper *keeper, struct interval interval)
{
    if (interval.end > keeper->last_call)
        keeper->last_call = interval.end;
    if (interval.begin < keeper->commands.begin)
        interval.begin = keeper->commands.begin;
    if (keeper->has_commands)
        coverage_add(&keeper->layers[USE_LAUNCHES], interval);
    else
        keeper->early_calls += interval.end - interval.begin;
}

/* Whether the host waits for the device in this call. */
bool action_waits(const struct action *action);

#endif
