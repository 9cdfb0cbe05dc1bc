/* Faults with cl_intel_unified_shared_memory, whose functions are reached by address look-up. */
#include "faults.h"

#define INTEL(name) \
    ((name##INTEL_fn)clGetExtensionFunctionAddressForPlatform(platform, #name "INTEL"))

enum { MIB = 1 << 20 };

static void *device_block(size_t size)
{
    return INTEL(clDeviceMemAlloc)(context, device, NULL, size, 0, NULL);
}

static void *host_block(size_t size)
{
    return INTEL(clHostMemAlloc)(context, NULL, size, 0, NULL);
}

static void finish_and_free(void *block)
{
    finish_queues();
    INTEL(clMemFree)(context, block);
}

void leaked_device_memory(bool faulty)
{
    // finds: memory-leak
    void *block = INTEL(clDeviceMemAlloc)(context, device, NULL, SIZE, 0, NULL);
    if (!faulty)
        INTEL(clMemFree)(context, block);
}

void leaked_shared_memory(bool faulty)
{
    // finds: memory-leak
    void *block = INTEL(clSharedMemAlloc)(context, device, NULL, SIZE, 0, NULL);
    if (!faulty)
        INTEL(clMemBlockingFree)(context, block);
}

void leaked_host_memory(bool faulty)
{
    void *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // finds: memory-leak
    if (!faulty)
        INTEL(clMemFree)(context, block);
}

void leaked_copy_event(bool faulty)
{
    cl_event done;
    void *block = device_block(SIZE);
    INTEL(clEnqueueMemcpy)(queue, 1, block, host, SIZE, SIGNALS(&done)); // finds: object-leak
    if (!faulty)
        clReleaseEvent(done);
    finish_and_free(block);
}

void freed_twice(bool faulty)
{
    void *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // related: allocated
    INTEL(clMemFree)(context, block);                                  // related: freed
    INTEL(clMemBlockingFree)(context, faulty ? block : NULL);          // finds: double-free
}

void interior_pointer_freed(bool faulty)
{
    char *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // related: allocated
    INTEL(clMemFree)(context, faulty ? block + 64 : NULL);             // finds: invalid-free
    finish_and_free(block);
}

void heap_memory_freed(bool faulty)
{
    void *heap = malloc(SIZE);
    INTEL(clMemFree)(context, faulty ? heap : NULL); // finds: invalid-free
    free(heap);
}

void freed_in_another_context(bool faulty)
{
    cl_context extra = new_context();
    void *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // related: allocated
    if (faulty)
        INTEL(clMemFree)(extra, block); // finds: invalid-free
    finish_and_free(block);
    clReleaseContext(extra);
}

void copy_from_freed_memory(bool faulty)
{
    // related: allocated
    void *block = INTEL(clDeviceMemAlloc)(context, device, NULL, SIZE, 0, NULL);
    if (faulty)
        INTEL(clMemFree)(context, block);                           // related: freed
    INTEL(clEnqueueMemcpy)(queue, 1, host, block, SIZE, NO_EVENTS); // finds: use-after-free
    if (!faulty)
        INTEL(clMemFree)(context, block);
}

void freed_between_set_and_launch(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    void *block = device_block(SIZE);
    INTEL(clSetKernelArgMemPointer)(kernel, 0, block);
    if (faulty)
        INTEL(clMemFree)(context, block);                                  // related: freed
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
    finish_and_free(faulty ? NULL : block);
}

void null_argument(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    void *block = device_block(SIZE);
    INTEL(clSetKernelArgMemPointer)(kernel, 0, faulty ? NULL : block);
    // finds: null-pointer warning
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    finish_and_free(block);
}

void argument_one_past_the_end(void)
{
    cl_kernel kernel = new_kernel("modify");
    char *block = device_block(SIZE);
    finish_and_free(device_block(SIZE));
    INTEL(clSetKernelArgMemPointer)(kernel, 0, block + SIZE);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    finish_and_free(block);
}

void copy_past_the_end(bool faulty)
{
    char *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // related: allocated
    // finds: out-of-bounds
    INTEL(clEnqueueMemcpy)(queue, CL_TRUE, host, block + HALF, HALF + faulty, NO_EVENTS);
    finish_and_free(block);
}

void fill_past_the_end(bool faulty)
{
    void *block = device_block(100);
    // finds: out-of-bounds
    INTEL(clEnqueueMemFill)(queue, block, &zero, 1, 100 + faulty, NO_EVENTS);
    finish_and_free(block);
}

void migration_past_the_end(bool faulty)
{
    void *block = INTEL(clSharedMemAlloc)(context, device, NULL, SIZE, 0, NULL);
    // finds: out-of-bounds
    INTEL(clEnqueueMigrateMem)(queue, block, SIZE + faulty, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS);
    finish_and_free(block);
}

void null_destination(bool faulty)
{
    void *block = device_block(SIZE);
    // finds: null-pointer
    INTEL(clEnqueueMemcpy)(queue, CL_TRUE, faulty ? NULL : block, host, SIZE, NO_EVENTS);
    finish_and_free(block);
}

void device_memory_as_host_storage(bool faulty)
{
    void *block = faulty ? device_block(SIZE) : host_block(SIZE);
    // finds: wrong-memory
    cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, block, NULL);
    if (memory)
        clReleaseMemObject(memory);
    finish_and_free(block);
}

void buffer_larger_than_its_storage(bool faulty)
{
    void *block = host_block(SIZE);
    // finds: out-of-bounds
    cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE + faulty, block, NULL);
    if (memory)
        clReleaseMemObject(memory);
    finish_and_free(block);
}

void memory_of_another_context(bool faulty)
{
    cl_context extra = new_context(), owner = faulty ? extra : context;
    void *block = INTEL(clDeviceMemAlloc)(owner, device, NULL, SIZE, 0, NULL); // related: allocated
    INTEL(clEnqueueMemcpy)(queue, CL_TRUE, host, block, SIZE, NO_EVENTS); // finds: wrong-memory
    INTEL(clMemFree)(owner, block);
    clReleaseContext(extra);
}

void copy_within_a_block(bool faulty)
{
    char *block = device_block(SIZE);
    // finds: overlapping-copy
    INTEL(clEnqueueMemcpy)(queue, CL_TRUE, block + HALF - faulty, block, HALF, NO_EVENTS);
    finish_and_free(block);
}

void free_that_does_not_wait(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    void *block = device_block(SIZE);
    INTEL(clSetKernelArgMemPointer)(kernel, 0, block);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    if (faulty)
        INTEL(clMemFree)(context, block); // finds: free-while-in-use
    else
        INTEL(clMemBlockingFree)(context, block);
}

void halves_on_two_queues(bool faulty)
{
    char *block = device_block(SIZE);
    INTEL(clEnqueueMemFill)(queue, block, &zero, 1, HALF + faulty, NO_EVENTS);   // related
    INTEL(clEnqueueMemcpy)(other_queue, 0, host, block + HALF, HALF, NO_EVENTS); // finds: race
    finish_and_free(block);
}

void copy_beside_a_kernel(bool faulty)
{
    cl_kernel kernel = new_kernel(faulty ? "modify" : "inspect");
    void *block = device_block(SIZE);
    INTEL(clSetKernelArgMemPointer)(kernel, 0, block);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    INTEL(clEnqueueMemcpy)(other_queue, 1, host, block, SIZE, NO_EVENTS);  // finds: possible-race
    finish_and_free(block);
}

void bad_alignment(bool faulty)
{
    // finds: failed-call
    finish_and_free(INTEL(clHostMemAlloc)(context, NULL, SIZE, faulty ? 3 : 4, &(cl_int){0}));
}

void copies_to_stack_heap_and_static_memory(void)
{
    char stack[SIZE], *heap = malloc(SIZE), *block = device_block(SIZE);
    char *places[] = {stack, heap, host};
    for (int i = 0; i < 3; i++) {
        INTEL(clEnqueueMemcpy)(queue, CL_TRUE, places[i], block, SIZE, NO_EVENTS);
        INTEL(clEnqueueMemcpy)(queue, CL_TRUE, block, places[i], SIZE, NO_EVENTS);
    }
    free(heap);
    finish_and_free(block);
}

void heap_memory_at_a_freed_device_address(void)
{
    char *target = device_block(SIZE);
    /* malloc may find another hole first. A miss is kept, so that it fills that one. */
    char *taken[100];
    int tries = 0;
    for (bool has_landed = false; !has_landed;) {
        REQUIRE(tries < 100);
        char *block = device_block(64 * MIB);
        finish_and_free(block);
        char *heap = taken[tries++] = malloc(64 * MIB), *inside = heap + MIB;
        has_landed = inside >= block && inside < block + 32 * MIB;
        if (has_landed)
            INTEL(clEnqueueMemcpy)(queue, CL_TRUE, target, inside, SIZE, NO_EVENTS);
    }
    while (tries--)
        free(taken[tries]);
    finish_and_free(target);
}

void zero_sizes(void)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    char *block = new_block();
    clEnqueueSVMMemFill(queue, block, &zero, 1, SIZE, NO_EVENTS);
    clEnqueueSVMMemcpy(other_queue, CL_TRUE, block + 8, host, 0, NO_EVENTS);
    clEnqueueSVMMemcpy(other_queue, CL_TRUE, host, block + SIZE, 0, NO_EVENTS);
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){0}, NULL, NO_EVENTS);
}

void pageable_source(bool faulty)
{
    static char pageable[MIB];
    void *block = device_block(MIB), *pinned = host_block(MIB);
    // finds: pageable-transfer
    INTEL(clEnqueueMemcpy)(queue, CL_FALSE, block, faulty ? pageable : pinned, MIB, NO_EVENTS);
    finish_and_free(block);
    finish_and_free(pinned);
}

void many_small_copies(bool faulty)
{
    char *block = device_block(SIZE);
    for (int at = 0; at < 64 * (15 + faulty); at += 64) {
        // finds: small-transfers
        INTEL(clEnqueueMemcpy)(queue, CL_FALSE, block + at, host + at, 64, NO_EVENTS);
    }
    finish_and_free(block);
}

void blocking_copy(bool faulty)
{
    char *block = device_block(SIZE);
    // finds: blocking-transfer
    INTEL(clEnqueueMemcpy)(queue, faulty, block, host, SIZE, NO_EVENTS);
    INTEL(clEnqueueMemcpy)(queue, CL_FALSE, other_host, block, SIZE, NO_EVENTS);
    finish_and_free(block);
}

void copy_overwritten_unread(bool faulty)
{
    char *block = device_block(SIZE);
    // finds: redundant-transfer
    INTEL(clEnqueueMemcpy)(queue, CL_FALSE, block, host, HALF, NO_EVENTS);
    INTEL(clEnqueueMemcpy)(queue, CL_FALSE, block + (faulty ? 0 : HALF), host, HALF, NO_EVENTS);
    finish_and_free(block);
}

void made_again_and_again(bool faulty)
{
    for (int round = 0; round < 10 + faulty; round++) {
        void *block = INTEL(clHostMemAlloc)(context, NULL, SIZE, 0, NULL); // finds: alloc-churn
        INTEL(clMemFree)(context, block);
    }
}

void old_way_to_fill(bool faulty)
{
    void *block = device_block(SIZE);
    if (faulty) {
        // finds: deprecated-call
        // says: clEnqueueMemFillINTEL
        INTEL(clEnqueueMemset)(queue, block, 0, SIZE, NO_EVENTS);
    } else {
        INTEL(clEnqueueMemFill)(queue, block, &zero, 1, SIZE, NO_EVENTS);
    }
    finish_and_free(block);
}
