/* This file is built with `--default-stream per-thread`: stream 0 is the calling thread's own. */
#include "faults.cuh"

#include <thread>

SCENARIO default_streams_of_two_threads(bool faulty)
{
    std::thread([faulty] {
        cudaMemsetAsync(buffer, 0, SIZE); // related
        if (!faulty)
            cudaStreamSynchronize(0);
    }).join();
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN); // finds: race
}

SCENARIO default_stream_beside_a_blocking_stream(bool faulty)
{
    cudaMemsetAsync(buffer, 0, SIZE, faulty ? blocking_stream : cudaStreamLegacy); // related
    // finds: race
    // says: cudaMemcpy
    cudaMemcpy(pageable, buffer, SIZE, DOWN);
}

SCENARIO default_stream_by_both_its_names()
{
    cudaMemcpy(buffer, pageable, SIZE, UP);
    modify<<<1, 1>>>(buffer);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, cudaStreamPerThread);
    cudaStreamSynchronize(0);
    REQUIRE(pinned[0] == 1);
    cudaMemsetAsync(buffer, 0, SIZE, stream);
}
