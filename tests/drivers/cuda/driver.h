/* A stand-in for libcuda.so.1, for machines without a GPU. It has two devices, whose memory is the
 * host's, and does all work before the call returns. Like the real driver, it refuses what is out
 * of bounds, and cannot tell a race.
 *
 * A module's image is text: a line for each kernel, with its name and the size of each parameter.
 * A kernel touches nothing. One named `fault` breaks the driver for good, and one named `endless`
 * never ends, as far as CUPTI can tell. */
#pragma once

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

#include <pthread.h>
#include <stdbool.h>

#define PRIVATE __attribute__((visibility("hidden")))

/* The start of each function that needs a working driver and a current context. */
#define NEEDS_CONTEXT()                  \
    do {                                 \
        CUresult state = driver_state(); \
        if (state)                       \
            return state;                \
    } while (0)

/* context.c */
extern PRIVATE pthread_mutex_t driver_lock;
PRIVATE CUresult driver_state(void);
PRIVATE CUcontext current_context(void);
/* Keeps the arguments for testDriverLastCall. */
PRIVATE void echo(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* memory.c */
PRIVATE void memory_clear(CUcontext context);

/* One piece of a call's work. `kernel` is NULL for a copy or a fill. */
struct work {
    const char *function, *kernel;
    size_t size; /* blocks or bytes */
    bool is_fill, from_host, to_host, continues_call;
};

/* streams.c */
PRIVATE void work_run(struct work work);

/* What the real driver does not have. */
/* The arguments of this thread's last call, of those functions that keep them. */
const char *testDriverLastCall(void);
/* From now on, calls that need a context fail so. */
void testDriverFail(CUresult status);
/* From now on, those calls of this thread's take so long. */
void testDriverDelay(int milliseconds);
/* How the stand-in for CUPTI hears of work. */
void testDriverObserve(void (*observer)(const struct work *));
/* A function of some later release. */
CUresult cuFutureFunction(long a, long b, long c, long d, long e, long f, long g, double x,
                          CUuuid uuid, float y);

/* What cuda.h declares only for other builds. */
__typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;
__typeof__(cuMemcpyHtoD) cuMemcpyHtoD_v2_ptds;
CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev);
