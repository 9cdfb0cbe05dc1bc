/* Streams and events. As work is done at once, they are only handles. */
#include "driver.h"

#include <stdint.h>

static void (*work_observer)(const struct work *);

void testDriverObserve(void (*observer)(const struct work *))
{
    work_observer = observer;
}

void work_run(struct work work)
{
    if (work_observer)
        work_observer(&work);
}

static void *new_handle(void)
{
    static uintptr_t last = 0x51000000;
    return (void *)__sync_add_and_fetch(&last, 64);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    (void)Flags;
    NEEDS_CONTEXT();
    *phStream = new_handle();
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    (void)Flags;
    NEEDS_CONTEXT();
    *phEvent = new_handle();
    return CUDA_SUCCESS;
}

/* Of each hundred questions, only the last finds the stream idle. */
CUresult cuStreamQuery(CUstream hStream)
{
    (void)hStream;
    static __thread unsigned questions;
    return ++questions % 100 ? CUDA_ERROR_NOT_READY : driver_state();
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define DOES_NOTHING(function, ...) \
    CUresult function(__VA_ARGS__)  \
    {                               \
        return driver_state();      \
    }

DOES_NOTHING(cuStreamDestroy, CUstream hStream)
DOES_NOTHING(cuStreamSynchronize, CUstream hStream)
DOES_NOTHING(cuStreamWaitEvent, CUstream hStream, CUevent hEvent, unsigned Flags)
DOES_NOTHING(cuStreamWaitValue32, CUstream stream, CUdeviceptr addr, cuuint32_t value,
             unsigned flags)
DOES_NOTHING(cuStreamWriteValue32, CUstream stream, CUdeviceptr addr, cuuint32_t value,
             unsigned flags)
DOES_NOTHING(cuEventDestroy, CUevent hEvent)
DOES_NOTHING(cuEventRecord, CUevent hEvent, CUstream hStream)
DOES_NOTHING(cuEventSynchronize, CUevent hEvent)
// NOLINTEND(misc-unused-parameters)

/* They are only for a tool to hear. */
CUresult cuProfilerStart(void)
{
    return driver_state();
}

CUresult cuProfilerStop(void)
{
    return driver_state();
}
