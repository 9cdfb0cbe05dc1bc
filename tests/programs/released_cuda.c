/* For keep_released_files.py: copies, kernels, an event, a poll and a leak. */
#include "cuda_setup.h"

void work_and_leak(void)
{
    CUdeviceptr leaked;
    SUCCEED(cuMemAlloc(&leaked, SIZE)); // line: leak
    SUCCEED(cuMemcpyHtoDAsync(buffer, pinned, SIZE, stream));
    SUCCEED(LAUNCH(move, 4, stream, &leaked, &buffer));
    SUCCEED(cuEventRecord(event, stream));
    SUCCEED(cuStreamWaitEvent(other_stream, event, 0));
    SUCCEED(cuMemcpyDtoDAsync(other_buffer, leaked, HALF, other_stream));
    while (cuStreamQuery(other_stream) == CUDA_ERROR_NOT_READY)
        ;
}
