/* A benchmark program's side of turns.py. It times its own loop, so that start-up is no part of
 * the figure. */
#ifndef BENCH_TURNS_H
#define BENCH_TURNS_H

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static inline double nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Keeps this thread, and those that it starts, to the last `count` of its cores after `skipped`.
 * The program does it itself, so that a tool's own threads keep the other cores, as in use. */
static inline void keep_to_cores(int skipped, int count)
{
    cpu_set_t allowed, kept;
    CPU_ZERO(&kept);
    sched_getaffinity(0, sizeof allowed, &allowed);
    skipped %= CPU_COUNT(&allowed);
    for (int core = CPU_SETSIZE - 1; core >= 0 && count; core--) {
        if (CPU_ISSET(core, &allowed) && skipped-- <= 0) {
            CPU_SET(core, &kept);
            count--;
        }
    }
    sched_setaffinity(0, sizeof kept, &kept);
}

/* For this thread and those that it starts. A runtime's thread that is woken on the program's core
 * would else take it at random moments, which is most of the noise in a submission's time. */
static inline void wake_without_preempting(void)
{
    struct sched_param none = {0};
    sched_setscheduler(0, SCHED_BATCH, &none);
}

/* `run` does so many steps, and returns their nanoseconds. */
static inline void take_turns(char **fifos, double (*run)(long steps))
{
    FILE *requests = fopen(fifos[0], "r");
    FILE *replies = requests ? fopen(fifos[1], "w") : NULL;
    if (!replies) {
        perror("the FIFOs cannot be opened");
        exit(2);
    }
    setlinebuf(replies);
    fprintf(replies, "%d\n", getpid());
    for (char line[64], *rest; fgets(line, sizeof line, requests);) {
        run(strtol(line, &rest, 10));
        fprintf(replies, "%.0f\n", run(strtol(rest, NULL, 10)));
    }
    fclose(requests);
    fclose(replies);
}

#endif
