/* How a benchmark program times its own loop, so that start-up is no part of the figure. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdio.h>
#include <time.h>

static inline double timing_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* To standard error, as sycl-trace writes its trace to standard output. */
static inline void timing_report(double start, long count)
{
    fprintf(stderr, "nanoseconds per call: %f\n", (timing_now() - start) / (double)count);
}

#endif
