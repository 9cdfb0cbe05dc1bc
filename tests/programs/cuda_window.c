/* Programs for the window, on the test driver. */
#include "cuda_setup.h"

#include <cudaProfiler.h>

/* One launch before, two inside, four between, and eight inside again. */
void profiled(void)
{
    for (int round = 0; round < 4; round++) {
        CUcontext current;
        for (int i = 0; i < 1 << round; i++) {
            LAUNCH(modify, 1, stream, &buffer);
            cuCtxGetCurrent(&current);
        }
        cuMemcpyDtoDAsync(other_buffer, buffer, SIZE, stream);
        if (round % 2) {
            cuProfilerStop();
        } else {
            cuProfilerStart();
            cuProfilerStart();
        }
    }
}

static void race(bool faulty)
{
    CUdeviceptr memory;
    cuMemAlloc(&memory, SIZE);
    cuMemsetD8Async(memory, 0, SIZE, stream);
    cuEventRecord(event, stream);
    if (!faulty)
        cuStreamWaitEvent(other_stream, event, 0);
    cuMemsetD8Async(memory, 1, SIZE, other_stream);
    cuCtxSynchronize();
    cuMemFree(memory);
}

void race_on_earlier_streams(bool faulty)
{
    cuProfilerStart();
    race(faulty);
    cuProfilerStop();
}
