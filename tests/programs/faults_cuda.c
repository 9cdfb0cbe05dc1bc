/* Scenarios on the test driver of CUDA: those that need two devices, a broken driver or a
 * framework's pool, and others that tests/gpu/programs lacks. */
#include "cuda_setup.h"

#include <unistd.h>

CUdeviceptr pool_take(size_t size);
void pool_call_back(void (*function)(void));

/* A scenario that a test of its own judges. */
#define APART

static char pageable[2 * SIZE];

/* It becomes the current one. */
static CUcontext new_context(CUdevice device)
{
    CUcontext made;
    SUCCEED(cuCtxCreate(&made, NULL, 0, device));
    return made;
}

static void follow(CUstream later, CUstream earlier)
{
    SUCCEED(cuEventRecord(event, earlier));
    SUCCEED(cuStreamWaitEvent(later, event, 0));
}

/* Contexts */

void destroyed_context_takes_its_contents(void)
{
    CUdeviceptr block;
    CUstream own_stream;
    CUevent own_event;
    CUmodule own_module;
    void *host;
    for (int round = 0; round < 2; round++) {
        CUcontext own = new_context(1);
        SUCCEED(cuMemAlloc(&block, SIZE));
        SUCCEED(cuMemAllocHost(&host, SIZE));
        SUCCEED(cuStreamCreate(&own_stream, 0));
        SUCCEED(cuEventCreate(&own_event, 0));
        SUCCEED(cuModuleLoadData(&own_module, round ? "second\n" : "first\n"));
        SUCCEED(cuMemsetD8Async(block, 0, SIZE, own_stream));
        SUCCEED(cuCtxDestroy(own));
    }
}

void pool_memory_outlives_its_context(bool faulty)
{
    CUdeviceptr block;
    CUcontext own = new_context(0);
    cuMemAllocAsync(&block, SIZE, NULL); // finds: memory-leak
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuCtxDestroy(own));
    if (!faulty)
        SUCCEED(cuMemFree(block));
}

void leaked_context(bool faulty)
{
    CUcontext own;
    cuCtxCreate(&own, NULL, 0, 1); // finds: object-leak warning
    SUCCEED(cuCtxPopCurrent(NULL));
    if (!faulty)
        SUCCEED(cuCtxDestroy(own));
}

void use_after_a_context_is_destroyed(bool faulty)
{
    CUdeviceptr block;
    CUcontext own = new_context(0);
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(cuCtxPopCurrent(NULL));
    if (faulty)
        cuCtxDestroy(own);               // related
    cuMemcpyDtoH(pageable, block, SIZE); // finds: use-after-free
    if (!faulty)
        SUCCEED(cuCtxDestroy(own));
}

void allocation_belongs_to_the_top_of_the_stack(bool faulty)
{
    CUdeviceptr block;
    CUcontext own = new_context(1);
    SUCCEED(cuCtxPushCurrent(context));
    if (!faulty)
        SUCCEED(cuCtxPopCurrent(NULL));
    cuMemAlloc(&block, SIZE); // finds: memory-leak
    if (faulty)
        SUCCEED(cuCtxPopCurrent(NULL));
    SUCCEED(cuCtxDestroy(own));
}

void destroying_a_context_uncovers_the_one_below(bool faulty)
{
    CUdeviceptr block;
    CUcontext lower = new_context(1);
    SUCCEED(cuCtxDestroy(new_context(0)));
    if (faulty)
        SUCCEED(cuCtxSetCurrent(context));
    cuMemAlloc(&block, SIZE); // finds: memory-leak
    SUCCEED(cuCtxDestroy(lower));
}

void last_release_of_a_primary_context(bool faulty)
{
    CUdeviceptr block;
    CUcontext primary;
    SUCCEED(cuDevicePrimaryCtxRetain(&primary, 1));
    SUCCEED(cuDevicePrimaryCtxRetain(&primary, 1));
    SUCCEED(cuCtxPushCurrent(primary));
    cuMemAlloc(&block, SIZE); // finds: memory-leak
    SUCCEED(cuDevicePrimaryCtxRelease(1));
    SUCCEED(cuMemcpyHtoD(block, pageable, SIZE));
    SUCCEED(cuCtxPopCurrent(NULL));
    if (!faulty)
        SUCCEED(cuDevicePrimaryCtxRelease(1));
}

void reset_of_another_device(bool faulty)
{
    CUdeviceptr block;
    CUcontext primary;
    SUCCEED(cuDevicePrimaryCtxRetain(&primary, 1));
    SUCCEED(cuCtxPushCurrent(primary));
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(cuCtxPopCurrent(NULL));
    cuDevicePrimaryCtxReset(1);                            // related
    cuMemcpyDtoH(pageable, faulty ? block : buffer, SIZE); // finds: use-after-free
}

void default_streams_of_two_contexts(bool faulty)
{
    cuMemsetD8Async(buffer, 0, SIZE, NULL); // related
    CUcontext own = faulty ? new_context(1) : NULL;
    cuMemsetD8Async(buffer, 1, SIZE, NULL); // finds: race
    if (own)
        SUCCEED(cuCtxDestroy(own));
}

void wait_for_the_wrong_context(bool faulty)
{
    cuMemsetD8Async(buffer, 0, SIZE, stream); // related
    CUcontext own = new_context(1);
    SUCCEED(cuCtxPushCurrent(faulty ? own : context));
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuCtxPopCurrent(NULL));
    SUCCEED(cuCtxDestroy(own));
    cuMemcpyDtoDAsync(other_buffer, buffer, SIZE, other_stream); // finds: race
}

void copy_between_devices_after_an_event(void)
{
    CUdeviceptr block;
    SUCCEED(cuMemsetD8Async(buffer, 0, SIZE, stream));
    SUCCEED(cuEventRecord(event, stream));
    CUcontext own = new_context(1);
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(cuStreamWaitEvent(NULL, event, 0));
    SUCCEED(cuMemcpyDtoDAsync(block, buffer, SIZE, NULL));
    SUCCEED(cuMemcpyDtoH(pinned, block, SIZE));
    SUCCEED(cuCtxDestroy(own));
}

void kernel_given_another_devices_memory(bool faulty)
{
    CUdeviceptr block;
    CUcontext own = new_context(1);
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(cuCtxPopCurrent(NULL));
    if (!faulty)
        SUCCEED(cuCtxEnablePeerAccess(own, 0));
    LAUNCH(modify, 1, stream, &block); // finds: wrong-memory
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuCtxDestroy(own));
}

void kernel_given_another_contexts_pinned_memory(void)
{
    void *host;
    CUcontext own = new_context(1);
    SUCCEED(cuMemAllocHost(&host, SIZE));
    SUCCEED(cuCtxPopCurrent(NULL));
    SUCCEED(LAUNCH(modify, 1, stream, &host));
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuCtxDestroy(own));
}

/* Memory and modules */

void host_memory_as_the_devices(bool faulty)
{
    cuMemcpyHtoD(faulty ? (CUdeviceptr)pageable : buffer, pinned, SIZE); // finds: wrong-memory
}

void pinned_memory_freed_as_the_devices(bool faulty)
{
    void *host;
    SUCCEED(cuMemAllocHost(&host, SIZE));
    if (faulty)
        cuMemFree((CUdeviceptr)host); // finds: invalid-free
    SUCCEED(cuMemFreeHost(host));
}

void copy_past_another_processes_memory(bool faulty)
{
    CUdeviceptr opened;
    SUCCEED(cuIpcOpenMemHandle(&opened, (CUipcMemHandle){0}, 0));
    cuMemcpyDtoH(pageable, opened, 1024 + faulty); // finds: out-of-bounds
}

void kernel_after_its_modules_unload(bool faulty)
{
    CUmodule own;
    SUCCEED(cuModuleLoadData(&own, "own 8\n"));
    CUfunction kernel = kernel_of(own, "own");
    if (faulty)
        cuModuleUnload(own);            // related
    LAUNCH(kernel, 1, stream, &buffer); // finds: use-after-free
    SUCCEED(cuCtxSynchronize());
    if (!faulty)
        SUCCEED(cuModuleUnload(own));
}

void freed_address_in_extra(bool faulty)
{
    CUdeviceptr block, both[2];
    size_t size = sizeof both;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, both, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     NULL};
    SUCCEED(cuMemAlloc(&block, SIZE));
    cuMemFree(block); // related
    both[0] = buffer;
    both[1] = faulty ? block : other_buffer;
    cuLaunchKernel(move, 1, 1, 1, 32, 1, 1, 0, stream, NULL, extra); // finds: use-after-free
}

void freed_address_in_a_node_of_any_type(bool faulty)
{
    CUdeviceptr block;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    CUgraphNodeParams params = {
        .type = CU_GRAPH_NODE_TYPE_KERNEL,
        .kernel = {modify, 1, 1, 1, 32, 1, 1, .kernelParams = (void *[]){&block}}};
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(cuGraphCreate(&graph, 0));
    SUCCEED(cuGraphAddNode(&node, graph, NULL, NULL, 0, &params));
    SUCCEED(cuGraphInstantiate(&executable, graph, 0));
    if (faulty)
        cuMemFree(block);              // related
    cuGraphLaunch(executable, stream); // finds: use-after-free
    SUCCEED(cuCtxSynchronize());
    if (!faulty)
        SUCCEED(cuMemFree(block));
    SUCCEED(cuGraphExecDestroy(executable));
    SUCCEED(cuGraphDestroy(graph));
}

/* A driver that has stopped working */

void frees_after_the_driver_has_shut_down(bool faulty)
{
    CUdeviceptr block;
    cuMemAlloc(&block, SIZE); // finds: memory-leak
    testDriverFail(CUDA_ERROR_DEINITIALIZED);
    if (!faulty)
        REQUIRE(cuMemFree(block) == CUDA_ERROR_DEINITIALIZED);
}

void context_destroyed_after_the_driver_has_shut_down(void)
{
    CUdeviceptr block;
    CUcontext own = new_context(1);
    SUCCEED(cuMemAlloc(&block, SIZE));
    testDriverFail(CUDA_ERROR_DEINITIALIZED);
    REQUIRE(cuCtxDestroy(own) == CUDA_ERROR_DEINITIALIZED);
}

/* All that the driver sees of cudaFree in a global object's destructor. */
void frees_that_the_runtime_turns_away(bool faulty)
{
    CUdeviceptr block;
    CUcontext current;
    for (int i = 0; i < 3; i++)
        cuMemAlloc(&block, SIZE); // finds: memory-leak x3
    testDriverFail(CUDA_ERROR_DEINITIALIZED);
    for (int i = faulty; i < 3; i++)
        cuCtxGetCurrent(&current);
    testDriverFail(CUDA_SUCCESS);
}

/* Each task has a stream of its own, and the host waits only at the end. */
APART void stream_for_each_task(void)
{
    for (int i = 0; i < 5000; i++) {
        CUstream own;
        SUCCEED(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING));
        follow(own, stream);
        SUCCEED(cuMemsetD8Async(buffer, 0, 1, own));
        follow(stream, own);
        SUCCEED(cuStreamDestroy(own));
    }
}

/* The frees of main() fail too. */
APART void fault_in_a_kernel(void)
{
    SUCCEED(LAUNCH(kernel_of(module, "fault"), 1, stream, &buffer));
    cuStreamSynchronize(stream); // line: after the fault
}

/* Blocks that lie back to back, as the test driver's largest do */

enum { LARGEST = 64 << 10 };

static void allocate_neighbours(CUdeviceptr *first, CUdeviceptr *second)
{
    SUCCEED(cuMemAlloc(first, LARGEST));
    SUCCEED(cuMemAlloc(second, LARGEST));
    REQUIRE(*second == *first + LARGEST);
}

void end_of_a_range_where_a_freed_block_starts(void)
{
    CUdeviceptr first, end;
    allocate_neighbours(&first, &end);
    SUCCEED(cuMemFree(end));
    SUCCEED(LAUNCH(kernel_of(module, "_Z5rangePcS_"), 1, stream, &first, &end));
    SUCCEED(LAUNCH(kernel_of(module, "_Z5rangePcS_"), 1, stream, &end, &first));
    SUCCEED(cuMemFree(first));
}

void freed_neighbour_beside_a_count(bool faulty)
{
    CUdeviceptr first, second;
    int count = LARGEST / sizeof(float);
    CUfunction counted = kernel_of(module, "_Z7countedPcS_i");
    allocate_neighbours(&first, &second);
    SUCCEED(cuMemFree(second));
    // finds: use-after-free
    LAUNCH(counted, 1, stream, &first, faulty ? &second : &buffer, &count);
    SUCCEED(cuMemFree(first));
}

void freed_neighbour_of_another_type(bool faulty)
{
    CUdeviceptr first, second;
    allocate_neighbours(&first, &second);
    SUCCEED(cuMemFree(second));
    LAUNCH(move, 1, stream, &first, faulty ? &second : &buffer); // finds: use-after-free
    SUCCEED(cuMemFree(first));
}

/* Batches */

#define COPY_TWO(to, other_to, from, other_from, other_size, stream)                               \
    cuMemcpyBatchAsync((CUdeviceptr[]){to, other_to}, (CUdeviceptr[]){from, other_from},           \
                       (size_t[]){HALF, other_size}, 2,                                            \
                       &(CUmemcpyAttributes){.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}, \
                       &(size_t){0}, 1, stream)

void second_of_a_batch_past_the_end(bool faulty)
{
    // finds: out-of-bounds
    COPY_TWO(buffer, buffer + HALF, other_buffer, other_buffer, HALF + faulty, stream);
}

void second_of_a_batch_beside_another_stream(bool faulty)
{
    cuMemsetD8Async(buffer + HALF + 100, 0, 100, other_stream); // related
    // finds: race
    COPY_TWO(buffer, buffer + HALF, other_buffer, other_buffer, 100 + faulty, stream);
}

void batch_within_one_block(void)
{
    SUCCEED(COPY_TWO(buffer, other_buffer, buffer + HALF, other_buffer + HALF, HALF, stream));
}

/* Order */

APART void order_by_a_value(void)
{
    SUCCEED(cuMemsetD8Async(buffer, 0, SIZE, stream));
    SUCCEED(cuStreamWriteValue32(stream, other_buffer, 1, 0));
    SUCCEED(cuStreamWaitValue32(other_stream, other_buffer, 1, 0));
    SUCCEED(cuMemsetD8Async(buffer, 1, SIZE, other_stream));
}

void two_streams_that_only_read(bool faulty)
{
    LAUNCH(inspect, 1, stream, &buffer);                         // related
    LAUNCH(faulty ? modify : inspect, 1, other_stream, &buffer); // finds: possible-race
}

void constant_second_parameter(bool faulty)
{
    LAUNCH(inspect, 1, stream, &buffer); // related
    // finds: possible-race
    LAUNCH(move, 1, other_stream, faulty ? &buffer : &other_buffer, &buffer);
}

static void *keep_launching(void *is_over)
{
    SUCCEED(cuCtxSetCurrent(context));
    while (!__atomic_load_n((bool *)is_over, __ATOMIC_RELAXED)) {
        SUCCEED(LAUNCH(modify, 1, other_stream, &other_buffer));
        usleep(1000);
    }
    return NULL;
}

/* Long enough for `check` to read along, so that it meets calls that have yet to be refused. */
APART void slow_refusals(void)
{
    pthread_t thread;
    bool is_over = false;
    CUdeviceptr block;
    REQUIRE(pthread_create(&thread, NULL, keep_launching, &is_over) == 0);
    usleep(600 * 1000);
    testDriverDelay(100);
    for (int round = 0; round < 2; round++) {
        REQUIRE(cuMemAlloc(&block, 1ul << 40));            // line: too large
        REQUIRE(cuMemFreeHost((void *)buffer));            // line: wrong kind
        REQUIRE(LAUNCH(modify, 0, stream, &other_buffer)); // line: empty grid
        REQUIRE(cuMemcpyHtoD(buffer, pageable, SIZE + 1)); // line: too long
    }
    testDriverDelay(0);
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

/* A framework's pool */

void tensors_of_one_pool_on_two_streams(void)
{
    CUdeviceptr first = pool_take(SIZE), second = pool_take(SIZE), third = pool_take(SIZE);
    SUCCEED(LAUNCH(modify, 1, stream, &first));
    SUCCEED(cuMemcpyHtoDAsync(second, pinned, SIZE, other_stream));
    SUCCEED(LAUNCH(modify, 1, other_stream, &third));
    SUCCEED(LAUNCH(modify, 1, stream, &third));
}

void tensor_used_before_its_upload(bool faulty)
{
    CUdeviceptr tensor = pool_take(SIZE);
    cuMemcpyHtoDAsync(tensor, pinned, SIZE, other_stream); // related
    if (!faulty)
        follow(stream, other_stream);
    LAUNCH(inspect, 1, stream, &tensor); // finds: race
}

/* Where the upload is read in order, the same address in an earlier struct was only stale bytes. */
void stale_pointer_beside_a_prefetch(bool faulty)
{
    CUdeviceptr tensor = pool_take(SIZE);
    struct view view = {1, tensor};
    cuMemcpyHtoDAsync(tensor, pinned, SIZE, other_stream); // related
    LAUNCH(by_value, 1, stream, &view);                    // finds: race
    follow(stream, other_stream);
    if (!faulty)
        SUCCEED(LAUNCH(inspect, 1, stream, &tensor));
}

static CUdeviceptr extensions_block;

static void extension(void)
{
    cuMemAlloc(&extensions_block, SIZE); // line: extension
}

APART void leak_of_an_extension(void)
{
    pool_take(SIZE);
    pool_call_back(extension);
}
