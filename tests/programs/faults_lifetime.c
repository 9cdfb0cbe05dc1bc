/* Leaks, double and invalid frees, and uses after a free, in OpenCL. */
#include "faults.h"

#include <sys/wait.h>
#include <unistd.h>

void leaked_buffer(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // finds: memory-leak
    if (!faulty)
        clReleaseMemObject(memory);
}

void leaked_buffers_fold(bool faulty)
{
    for (int round = 0; round < 5; round++) {
        cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // finds: memory-leak x4
        if (!faulty || round == 2)
            clReleaseMemObject(memory);
    }
}

void leaked_by_retain(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // finds: memory-leak
    clRetainMemObject(memory);
    clReleaseMemObject(memory);
    if (!faulty)
        clReleaseMemObject(memory);
}

/* The parent stays in memory too, but the program did release it. */
void leaked_sub_buffer(bool faulty)
{
    cl_buffer_region region = {HALF, HALF};
    // finds: memory-leak
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    if (!faulty)
        clReleaseMemObject(part);
}

void leaked_image(bool faulty)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 16};
    cl_mem image = clCreateImage(context, 0, &rgba, &shape, NULL, NULL); // finds: memory-leak
    if (!faulty)
        clReleaseMemObject(image);
}

void leaked_svm(bool faulty)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // finds: memory-leak
    if (!faulty)
        clSVMFree(context, block);
}

void leaked_svm_beside_queued_free(bool faulty)
{
    void *first = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    void *second = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // finds: memory-leak
    clEnqueueSVMFree(queue, faulty ? 1 : 2, (void *[]){first, second}, NULL, NULL, NO_EVENTS);
}

void leak_at_a_reused_address(bool faulty)
{
    void *earlier[8];
    for (int i = 0; i < 8; i++) {
        earlier[i] = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 << 20, 0);
        clSVMFree(context, earlier[i]);
    }
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 << 20, 0); // finds: memory-leak
    REQUIRE(block == earlier[7]);
    if (!faulty)
        clSVMFree(context, block);
}

void leaked_event(bool faulty)
{
    cl_event done;
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, SIGNALS(&done)); // finds: object-leak
    if (!faulty)
        clReleaseEvent(done);
}

void leaked_marker_event(bool faulty)
{
    cl_event done;
    clEnqueueMarkerWithWaitList(queue, SIGNALS(&done)); // finds: object-leak
    if (!faulty)
        clReleaseEvent(done);
}

void leaked_user_event(bool faulty)
{
    cl_event gate = clCreateUserEvent(context, NULL); // finds: object-leak
    clSetUserEventStatus(gate, CL_COMPLETE);
    if (!faulty)
        clReleaseEvent(gate);
}

void leaked_sampler(bool faulty)
{
    const cl_sampler_properties nearest[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, 0};
    // finds: object-leak
    cl_sampler sampler = clCreateSamplerWithProperties(context, nearest, NULL);
    if (!faulty)
        clReleaseSampler(sampler);
}

void leaked_context(bool faulty)
{
    // finds: object-leak warning
    cl_context extra = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (!faulty)
        clReleaseContext(extra);
}

void leaked_queue(bool faulty)
{
    // finds: object-leak warning
    cl_command_queue extra = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    if (!faulty)
        clReleaseCommandQueue(extra);
}

void leaked_queues(bool faulty)
{
    for (int round = 0; round < 2; round++) {
        // finds: object-leak x2
        cl_command_queue extra = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
        if (!faulty)
            clReleaseCommandQueue(extra);
    }
}

void leaked_program(bool faulty)
{
    // finds: object-leak warning
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (!faulty)
        clReleaseProgram(program);
}

void leaked_clone(bool faulty)
{
    cl_kernel original = kernel_on("modify", buffer);
    cl_kernel clone = clCloneKernel(original, NULL); // finds: object-leak warning
    if (!faulty)
        clReleaseKernel(clone);
}

void leaked_kernels_of_a_program(bool faulty)
{
    cl_program program = built_program();
    cl_kernel kernels[MOST_KEPT];
    cl_uint count;
    clCreateKernelsInProgram(program, MOST_KEPT, kernels, &count); // finds: object-leak x2
    for (cl_uint i = faulty ? 2 : 0; i < count; i++)
        clReleaseKernel(kernels[i]);
}

void leak_before_exit(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // finds: memory-leak
    if (!faulty)
        clReleaseMemObject(memory);
    tear_down();
    exit(0);
}

void left_by_underscore_exit(void)
{
    _exit(0);
}

void left_by_exec(void)
{
    execlp("true", "true", NULL);
}

void child_exits_with_its_parents_objects(void)
{
    pid_t child = fork();
    if (child == 0) {
        /* The driver's exit handlers wait for threads that a child does not have. */
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static cl_mem released_late;

static void release_late(void)
{
    clReleaseMemObject(released_late);
}

void released_by_an_exit_handler(void)
{
    released_late = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    atexit(release_late);
}

static void CL_CALLBACK free_blocks(cl_command_queue on, cl_uint count, void *blocks[], void *owner)
{
    (void)on;
    for (cl_uint i = 0; i < count; i++)
        clSVMFree(owner, blocks[i]);
}

void freed_by_a_callback(void)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clEnqueueSVMMemFill(queue, block, &zero, 1, SIZE, NO_EVENTS);
    clEnqueueSVMFree(queue, 1, &block, free_blocks, context, NO_EVENTS);
}

void buffer_released_twice(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // related: allocated
    DRIVER(memory)->clRetainMemObject(memory);
    if (!faulty)
        clRetainMemObject(memory);
    clReleaseMemObject(memory); // related: freed
    clReleaseMemObject(memory); // finds: double-free
}

void event_released_twice(bool faulty)
{
    cl_event done;
    clEnqueueMarkerWithWaitList(queue, SIGNALS(&done)); // related
    clFinish(queue);
    DRIVER(done)->clRetainEvent(done);
    if (!faulty)
        clRetainEvent(done);
    clReleaseEvent(done); // related
    clReleaseEvent(done); // finds: double-free
}

/* A query lends its result: releasing that takes the reference that the creator needs. */
void queried_handle_released(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    cl_mem part = part_of(memory, 0, HALF), parent;
    DRIVER(memory)->clRetainMemObject(memory);
    clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
    if (faulty)
        clReleaseMemObject(parent); // related: freed
    clReleaseMemObject(memory);     // finds: double-free
}

void svm_freed_twice(bool faulty)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSVMFree(context, block);                                     // related: freed
    clSVMFree(context, faulty ? block : NULL);                     // finds: double-free
}

void svm_freed_after_queued_free(bool faulty)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clEnqueueSVMFree(queue, 1, &block, NULL, NULL, NO_EVENTS);     // related: freed
    clFinish(queue);
    clSVMFree(context, faulty ? block : NULL); // finds: double-free
}

void interior_pointer_freed(bool faulty)
{
    // related: allocated
    char *block = keep_block(clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0));
    clSVMFree(context, faulty ? block + 128 : NULL); // finds: invalid-free
}

void static_memory_freed(bool faulty)
{
    clSVMFree(context, faulty ? host : NULL); // finds: invalid-free
}

void svm_freed_in_another_context(bool faulty)
{
    cl_context extra = new_context();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSVMFree(faulty ? extra : context, block);                    // finds: invalid-free
    clReleaseContext(extra);
}

void released_buffer_in_a_command(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // related: allocated
    DRIVER(memory)->clRetainMemObject(memory);
    if (faulty)
        clReleaseMemObject(memory); // related: freed
    for (int round = 0; round < 3; round++) {
        // finds: use-after-free x3
        clEnqueueFillBuffer(queue, memory, &zero, 1, 0, SIZE, NO_EVENTS);
    }
    if (!faulty)
        clReleaseMemObject(memory);
}

/* A sub-buffer keeps its parent's memory, but not the program's right to the parent's handle. */
void parent_used_after_its_release(bool faulty)
{
    cl_mem parent = clCreateBuffer(context, 0, SIZE, NULL, NULL); // related: allocated
    cl_mem part = part_of(parent, 0, HALF);
    clReleaseMemObject(parent); // related: freed
    // finds: use-after-free
    clEnqueueFillBuffer(queue, faulty ? parent : part, &zero, 1, 0, HALF, NO_EVENTS);
}

void released_event_in_a_wait_list(bool faulty)
{
    cl_event done;
    clEnqueueMarkerWithWaitList(queue, SIGNALS(&done)); // related
    clFinish(queue);
    DRIVER(done)->clRetainEvent(done);
    if (faulty)
        clReleaseEvent(done);                               // related
    clEnqueueMarkerWithWaitList(other_queue, AFTER(&done)); // finds: use-after-free
    if (!faulty)
        clReleaseEvent(done);
}

void released_queue(bool faulty)
{
    cl_command_queue extra = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    DRIVER(extra)->clRetainCommandQueue(extra);
    clReleaseCommandQueue(extra);     // related
    clFinish(faulty ? extra : queue); // finds: use-after-free
}

void copy_from_freed_svm(bool faulty)
{
    void *live = new_block();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSVMFree(context, block);                                     // related: freed
    // finds: use-after-free
    clEnqueueSVMMemcpy(queue, CL_TRUE, host, faulty ? block : live, SIZE, NO_EVENTS);
}

void svm_freed_beneath_a_buffer(bool faulty)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, block, NULL);
    if (faulty)
        clSVMFree(context, block);                                         // related: freed
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, SIZE, host, NO_EVENTS); // finds: use-after-free
    clReleaseMemObject(memory);
    if (!faulty)
        clSVMFree(context, block);
}

void context_released_before_its_children(void)
{
    cl_context extra = new_context();
    cl_command_queue its_queue = clCreateCommandQueueWithProperties(extra, device, NULL, NULL);
    cl_mem memory = clCreateBuffer(extra, 0, SIZE, NULL, NULL);
    clReleaseContext(extra);
    clEnqueueWriteBuffer(its_queue, memory, CL_TRUE, 0, SIZE, host, NO_EVENTS);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(its_queue);
}

void context_found_again_through_its_child(void)
{
    cl_context extra = new_context(), found;
    cl_mem memory = clCreateBuffer(extra, 0, SIZE, NULL, NULL);
    clReleaseContext(extra);
    clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof found, &found, NULL);
    clRetainContext(found);
    clReleaseMemObject(clCreateBuffer(found, 0, SIZE, NULL, NULL));
    clReleaseContext(found);
    clReleaseMemObject(memory);
}

void program_released_before_its_kernel(void)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    clReleaseProgram(kept.program);
    kept.program = NULL;
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void released_while_work_is_pending(void)
{
    cl_command_queue extra = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    cl_kernel kernel = clCreateKernel(built_program(), "modify", NULL);
    cl_event filled, *done = new_event();
    clSetKernelArg(kernel, 0, sizeof memory, &memory);
    clEnqueueFillBuffer(extra, memory, &zero, 1, 0, SIZE, SIGNALS(&filled));
    clEnqueueNDRangeKernel(extra, kernel, 1, NULL, &one, NULL, 1, &filled, done);
    clReleaseEvent(filled);
    clReleaseKernel(kernel);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(extra);
    clWaitForEvents(1, done);
}

/* Each buffer is larger than the last, so a stale record of its handle would show as an overrun. */
void handles_reused(void)
{
    cl_mem earlier[64];
    bool reused = false;
    for (size_t round = 0; round < 64; round++) {
        size_t size = 64 * (round + 1);
        cl_mem memory = earlier[round] = clCreateBuffer(context, 0, size, NULL, NULL);
        for (size_t i = 0; i < round; i++)
            reused |= earlier[i] == memory;
        if (round % 8 == 7)
            clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, size, host, NO_EVENTS);
        clReleaseMemObject(memory);
    }
    REQUIRE(reused);
}

void heap_memory_at_a_freed_address(void)
{
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 << 20, 0);
    clSVMFree(context, block);
    char *heap = malloc(64 << 20);
    REQUIRE(heap + SIZE >= block && heap + SIZE < block + (32 << 20));
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, heap + SIZE, NO_EVENTS);
    clEnqueueSVMMemcpy(queue, CL_TRUE, new_block(), heap + SIZE, SIZE, NO_EVENTS);
    free(heap);
}

void small_heap_block_at_a_freed_address(void)
{
    enum { TRIES = 256 };
    char *target = new_block(), *heap[TRIES], *reused = NULL;
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clSVMFree(context, block);
    for (int i = 0; i < TRIES; i++) {
        heap[i] = calloc(1, HALF);
        if (heap[i] + 256 >= block && heap[i] + 256 < block + SIZE)
            reused = heap[i] + 256;
    }
    REQUIRE(reused);
    clEnqueueSVMMemcpy(queue, CL_TRUE, target, reused, 64, NO_EVENTS);
    for (int i = 0; i < TRIES; i++)
        free(heap[i]);
}
