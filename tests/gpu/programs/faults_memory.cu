/* Ranges that pass an end or overlap, null pointers, failures, and the rarer kinds of memory. */
#include "faults.cuh"

__device__ char table[100];

SCENARIO copy_past_the_end(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    // finds: out-of-bounds
    // says: cudaMemcpy
    cudaMemcpy(block + HALF, pageable, HALF + faulty, UP);
    cudaFree(block);
}

SCENARIO copy_past_the_end_of_pinned_memory(bool faulty)
{
    char *block;
    cudaMallocHost(&block, 100); // related: allocated
    // finds: out-of-bounds
    // says: cudaMemcpyAsync
    cudaMemcpyAsync(block, buffer, 100 + faulty, DOWN, stream);
    cudaStreamSynchronize(stream);
    cudaFreeHost(block);
}

SCENARIO rectangle_past_the_end(bool faulty)
{
    char *block;
    size_t pitch;
    cudaMallocPitch(&block, &pitch, 100, 8); // related: allocated
    // finds: out-of-bounds
    // says: cudaMemcpy2D
    cudaMemcpy2D(pageable, 100, block, pitch, 100, 8 + faulty, DOWN);
    cudaFree(block);
}

SCENARIO box_past_the_end(bool faulty)
{
    cudaMemcpy3DParms copy = {};
    cudaMalloc3D(&copy.srcPtr, make_cudaExtent(64, 4, 4)); // related: allocated
    copy.dstPtr = make_cudaPitchedPtr(pageable, 64, 64, 4);
    copy.srcPos = make_cudaPos(0, 0, 2 + faulty);
    copy.extent = make_cudaExtent(64, 4, 2);
    copy.kind = DOWN;
    // finds: out-of-bounds
    // says: cudaMemcpy3D
    cudaMemcpy3D(&copy);
    cudaFree(copy.srcPtr.ptr);
}

SCENARIO fill_past_the_end(bool faulty)
{
    char *block;
    cudaMalloc(&block, 100); // related: allocated
    // finds: out-of-bounds
    // says: cudaMemset
    cudaMemset(block, 0, 100 + faulty);
    cudaFree(block);
}

/* cudaMemcpyFromSymbol would refuse this by itself, and the driver would never hear of it. */
SCENARIO copy_past_the_end_of_a_symbol(bool faulty)
{
    void *address;
    SUCCEED(cudaMemcpyToSymbol(table, pageable, sizeof table));
    SUCCEED(cudaGetSymbolAddress(&address, table));
    cudaMemcpy(pageable, address, sizeof table + faulty, DOWN); // finds: out-of-bounds
}

SCENARIO null_destination(bool faulty)
{
    // finds: null-pointer
    // says: cudaMemcpy
    cudaMemcpy(faulty ? NULL : buffer, pageable, SIZE, UP);
}

SCENARIO overlapping_halves(bool faulty)
{
    // finds: overlapping-copy
    cudaMemcpyAsync(buffer, buffer + HALF - faulty, HALF, ACROSS, stream);
}

SCENARIO allocation_refused(bool faulty)
{
    char *block = NULL;
    // finds: failed-call
    // says: cudaMalloc
    cudaMalloc(&block, faulty ? (size_t)1 << 50 : (size_t)SIZE);
    cudaFree(block);
}

SCENARIO questions_and_empty_work()
{
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, pageable);
    cudaFree(NULL);
    cudaMemcpy(buffer, pageable, 0, UP);
    cudaMemcpy(buffer, pageable, SIZE, cudaMemcpyDefault);
    cudaStreamWaitEvent(stream, event);
}

SCENARIO managed_memory_on_both_sides()
{
    char *block;
    SUCCEED(cudaMallocManaged(&block, SIZE));
    block[0] = 1;
    cudaMemPrefetchAsync(block, SIZE, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, stream);
    modify<<<1, 1, 0, stream>>>(block);
    cudaStreamSynchronize(stream);
    REQUIRE(block[0] == 2);
    cudaFree(block);
}

/* Afterwards it is ordinary memory again, not freed memory. */
SCENARIO registered_memory(bool faulty)
{
    char *block = (char *)aligned_alloc(SIZE, SIZE);
    SUCCEED(cudaHostRegister(block, SIZE, cudaHostRegisterDefault));
    cudaMemcpyAsync(block, buffer, SIZE, DOWN, stream);                             // related
    cudaMemcpyAsync(other_buffer, block, SIZE, UP, faulty ? other_stream : stream); // finds: race
    cudaDeviceSynchronize();
    cudaHostUnregister(block);
    cudaMemcpy(buffer, block, SIZE, UP);
    free(block);
}

/* Two mappings, side by side in one reserved range. */
struct mappings {
    CUdeviceptr start;
    size_t size;
};

static mappings map_two()
{
    CUmemAllocationProp properties = {};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    mappings two;
    SUCCEED(DRIVER(cuMemGetAllocationGranularity)(&two.size, &properties,
                                                  CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    SUCCEED(DRIVER(cuMemAddressReserve)(&two.start, 2 * two.size, 0, 0, 0));
    for (int i = 0; i < 2; i++) {
        CUmemGenericAllocationHandle handle;
        SUCCEED(DRIVER(cuMemCreate)(&handle, two.size, &properties, 0));
        SUCCEED(DRIVER(cuMemMap)(two.start + i * two.size, two.size, 0, handle, 0));
        SUCCEED(DRIVER(cuMemRelease)(handle));
    }
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    SUCCEED(DRIVER(cuMemSetAccess)(two.start, 2 * two.size, &access, 1));
    return two;
}

/* One call unmaps both. */
SCENARIO copy_across_two_mappings()
{
    mappings two = map_two();
    char *seam = (char *)two.start + two.size;
    cudaMemcpy(seam - HALF, pageable, SIZE, UP);
    modify<<<1, 1>>>(seam);
    cudaMemcpy(pageable, seam - HALF, SIZE, DOWN);
    REQUIRE(pageable[HALF] == 1);
    SUCCEED(DRIVER(cuMemUnmap)(two.start, 2 * two.size));
    SUCCEED(DRIVER(cuMemAddressFree)(two.start, 2 * two.size));
}

SCENARIO use_after_an_unmap(bool faulty)
{
    mappings two = map_two();
    DRIVER(cuMemUnmap)(two.start, two.size);                              // related
    ignore<<<1, 1>>>((char *)two.start + (faulty ? 0 : two.size + HALF)); // finds: use-after-free
    cudaDeviceSynchronize();
    SUCCEED(DRIVER(cuMemUnmap)(two.start + two.size, two.size));
    SUCCEED(DRIVER(cuMemAddressFree)(two.start, 2 * two.size));
}
