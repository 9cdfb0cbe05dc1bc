/* Correct but wasteful programs, each beside one that draws no such advice. */
#define CUDA_ENABLE_DEPRECATED
#include "faults.cuh"

SCENARIO wait_with_nothing_pending(bool faulty)
{
    if (faulty)
        cudaMemcpy(pinned, buffer, SIZE, DOWN);
    else
        cudaMemcpyAsync(pinned, buffer, SIZE, DOWN);
    // finds: redundant-sync
    // says: cudaDeviceSynchronize
    cudaDeviceSynchronize();
}

SCENARIO blocking_upload(bool faulty)
{
    if (faulty)
        cudaMemcpy(buffer, pinned, SIZE, UP); // finds: blocking-transfer
    else
        cudaMemcpyAsync(buffer, pinned, SIZE, UP);
    modify<<<1, 1>>>(buffer);
}

SCENARIO many_small_uploads(bool faulty)
{
    for (int i = 0; i < 15 + faulty; i++) {
        // finds: small-transfers
        // costs: 16 calls, 1024 bytes
        cudaMemcpyAsync(buffer + 64 * i, pinned + 64 * i, 64, UP, stream);
    }
}

SCENARIO upload_overwritten_unread(bool faulty)
{
    cudaMemcpyAsync(buffer, pinned, SIZE, UP, stream); // finds: redundant-transfer
    if (!faulty)
        modify<<<1, 1, 0, stream>>>(buffer);
    cudaMemcpyAsync(buffer, other_pinned, SIZE, UP, stream);
}

SCENARIO large_pageable_upload(bool faulty)
{
    char *block, *staging;
    cudaMalloc(&block, MIB);
    cudaMallocHost(&staging, MIB);
    // finds: pageable-transfer
    // costs: 1 calls, 1048576 bytes
    cudaMemcpy(block, faulty ? pageable : staging, MIB, UP);
    cudaFree(block);
    cudaFreeHost(staging);
}

SCENARIO allocated_again_and_again(bool faulty)
{
    for (int round = 0; round < 10 + faulty; round++) {
        char *block;
        // finds: alloc-churn
        // says: cudaMalloc
        cudaMalloc(&block, SIZE);
        cudaFree(block);
    }
}

#define PTX(name) ".version 7.0\n.target sm_75\n.address_size 64\n.entry " name "() { ret; }\n"

SCENARIO same_text_compiled_twice(bool faulty)
{
    const char *texts[] = {PTX("first"), faulty ? PTX("first") : PTX("second")};
    for (const char *text : texts) {
        CUmodule module;
        SUCCEED(DRIVER(cuModuleLoadData)(&module, text)); // finds: repeated-build
        SUCCEED(DRIVER(cuModuleUnload)(module));
    }
}

SCENARIO too_few_blocks(bool faulty)
{
    modify<<<faulty ? 2 : 1024, 256>>>(buffer); // finds: work-size
}

SCENARIO old_way_to_ask_for_the_capability(bool faulty)
{
    int major, minor;
    if (faulty)
        DRIVER(cuDeviceComputeCapability)(&major, &minor, 0); // finds: deprecated-call
    else
        cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
}
