/* Leaks, double and invalid frees, and uses after a free. */
#include "faults.cuh"

SCENARIO leaked_device_memory(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // finds: memory-leak
    if (!faulty)
        cudaFree(block);
}

static struct Holder {
    char *block;
    ~Holder()
    {
        if (block)
            cudaFree(block);
    }
} holder;

SCENARIO freed_by_a_global_object(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // finds: memory-leak
    if (!faulty)
        holder.block = block;
}

SCENARIO leaked_pinned_memory(bool faulty)
{
    char *block;
    cudaMallocHost(&block, SIZE); // finds: memory-leak
    if (!faulty)
        cudaFreeHost(block);
}

SCENARIO leaked_managed_memory(bool faulty)
{
    char *block;
    cudaMallocManaged(&block, SIZE); // finds: memory-leak
    if (!faulty)
        cudaFree(block);
}

SCENARIO leaked_pool_memory(bool faulty)
{
    for (int round = 0; round < 3; round++) {
        char *block;
        cudaMallocAsync(&block, SIZE, stream); // finds: memory-leak x2
        if (!faulty || round == 1)
            cudaFreeAsync(block, stream);
    }
}

SCENARIO leaked_stream(bool faulty)
{
    cudaStream_t extra;
    cudaStreamCreate(&extra); // finds: object-leak warning
    if (!faulty)
        cudaStreamDestroy(extra);
}

SCENARIO leaked_event(bool faulty)
{
    cudaEvent_t extra;
    cudaEventCreate(&extra); // finds: object-leak
    if (!faulty)
        cudaEventDestroy(extra);
}

SCENARIO leaked_graph(bool faulty)
{
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0); // finds: object-leak
    if (!faulty)
        cudaGraphDestroy(graph);
}

/* A reset frees all that main() made too, but nothing that is from a pool. */
SCENARIO left_to_a_device_reset(bool faulty)
{
    char *managed, *pooled;
    SUCCEED(cudaMallocManaged(&managed, SIZE));
    cudaMallocAsync(&pooled, SIZE, stream); // finds: memory-leak
    if (!faulty)
        cudaFreeAsync(pooled, stream);
    SUCCEED(cudaDeviceSynchronize());
    SUCCEED(cudaDeviceReset());
    exit(0);
}

SCENARIO work_after_a_device_reset()
{
    char *block;
    SUCCEED(cudaDeviceReset());
    SUCCEED(cudaMalloc(&block, 2 * SIZE));
    SUCCEED(cudaMemset(block, 0, 2 * SIZE));
    modify<<<1, 1>>>(block);
    SUCCEED(cudaFree(block));
    exit(0);
}

SCENARIO freed_twice(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    if (faulty)
        cudaFree(block); // related: freed
    // finds: double-free
    // says: cudaFree
    cudaFree(block);
}

SCENARIO free_of_an_interior_pointer(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    // finds: invalid-free
    // says: cudaFree
    if (cudaFree(faulty ? block + 256 : block) != cudaSuccess)
        cudaFree(block);
}

SCENARIO free_of_the_hosts_memory(bool faulty)
{
    cudaFree(faulty ? pageable : NULL); // finds: invalid-free
}

SCENARIO copy_from_freed_memory(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    cudaFree(block);          // related: freed
    // finds: use-after-free
    // says: cudaMemcpy
    cudaMemcpy(pageable, faulty ? block : buffer, SIZE, DOWN);
}

/* Live blocks keep the page mapped, so the write goes unpunished. */
SCENARIO freed_argument_that_is_touched(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    cudaFree(block);          // related: freed
    // finds: use-after-free
    // says: modify
    modify<<<1, 1>>>(faulty ? block : buffer);
}

SCENARIO freed_argument_that_is_not_touched(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE);                  // related: allocated
    cudaFree(block);                           // related: freed
    ignore<<<1, 1>>>(faulty ? block : buffer); // finds: use-after-free
}

/* The usual case, as arrays tend to have round sizes. */
SCENARIO freed_argument_where_a_live_block_ends(bool faulty)
{
    char *first, *second;
    cudaMalloc(&first, SIZE);
    cudaMalloc(&second, SIZE); // related: allocated
    REQUIRE(second == first + SIZE);
    cudaFree(second);                          // related: freed
    ignore<<<1, 1>>>(faulty ? second : first); // finds: use-after-free
    cudaFree(first);
}

SCENARIO freed_address_inside_a_struct()
{
    char *block;
    cudaMalloc(&block, SIZE);
    cudaFree(block);
    by_value<<<1, 1>>>(view{0, block});
}

SCENARIO freed_while_a_kernel_is_pending()
{
    char *block;
    cudaMalloc(&block, SIZE);
    modify<<<1, 1, 0, stream>>>(block);
    cudaFree(block);
}

SCENARIO use_after_a_queued_free(bool faulty)
{
    char *block;
    cudaMallocAsync(&block, SIZE, stream); // related: allocated
    if (faulty)
        cudaFreeAsync(block, stream);   // related: freed
    ignore<<<1, 1, 0, stream>>>(block); // finds: use-after-free
    if (!faulty)
        cudaFreeAsync(block, stream);
}

SCENARIO queued_free_on_another_stream(bool faulty)
{
    char *block;
    cudaMallocAsync(&block, SIZE, stream);
    cudaStreamSynchronize(stream);
    ignore<<<1, 1, 0, stream>>>(block); // related
    if (!faulty)
        follow(other_stream, stream);
    cudaFreeAsync(block, other_stream); // finds: free-while-in-use
}

SCENARIO use_before_a_queued_allocation(bool faulty)
{
    char *block;
    cudaMallocAsync(&block, SIZE, stream); // related
    if (!faulty)
        follow(other_stream, stream);
    ignore<<<1, 1, 0, other_stream>>>(block); // finds: race
    cudaDeviceSynchronize();
    cudaFreeAsync(block, stream);
}

/* The pool gives the same address again, with no wait of the host in between. */
SCENARIO pool_memory_used_again()
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool;
    cudaMemPoolCreate(&pool, &properties);
    for (int round = 0; round < 6; round++) {
        cudaStream_t on = round < 3 ? stream : other_stream;
        char *block;
        cudaMallocFromPoolAsync(&block, SIZE, pool, on);
        cudaMemsetAsync(block, 0, SIZE, on);
        modify<<<1, 1, 0, on>>>(block);
        cudaFreeAsync(block, on);
    }
    cudaMemPoolDestroy(pool);
}
