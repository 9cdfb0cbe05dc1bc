/* Commands that nothing orders, and frees that do not wait for them, in OpenCL. */
#include "faults.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static const size_t corner[3];

static cl_int status_of(cl_event event)
{
    cl_int status;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

static cl_event *new_gate(void)
{
    cl_event *gate = new_event();
    *gate = clCreateUserEvent(context, NULL);
    return gate;
}

void read_after_write(bool faulty)
{
    cl_event *done = new_event();
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, SIGNALS(done)); // related
    clFlush(queue);
    // finds: race
    // says: event
    clEnqueueReadBuffer(other_queue, buffer, 1, 0, SIZE, other_host, !faulty, faulty ? 0 : done, 0);
}

void write_after_read(bool faulty)
{
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS); // related
    clFinish(faulty ? other_queue : queue);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void finished_by_luck(bool faulty)
{
    clEnqueueWriteBuffer(queue, buffer, !faulty, 0, SIZE, host, NO_EVENTS); // related
    clFlush(queue);
    usleep(50000);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void out_of_order_queue(bool faulty)
{
    cl_command_queue on = faulty ? unordered_queue : queue;
    clEnqueueFillBuffer(on, buffer, &zero, 1, 0, SIZE, NO_EVENTS);        // related
    clEnqueueCopyBuffer(on, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS); // finds: race
}

void repeats_fold(bool faulty)
{
    cl_command_queue second = faulty ? other_queue : queue;
    for (int round = 0; round < 7; round++) {
        clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);  // related
        clEnqueueFillBuffer(second, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race x7
        finish_queues();
    }
}

void halves_on_two_queues(bool faulty)
{
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, HALF + faulty, NO_EVENTS); // related
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, HALF, HALF, NO_EVENTS); // finds: race
}

void two_readers_into_one_host_array(bool faulty)
{
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS); // related
    // finds: race
    clEnqueueReadBuffer(other_queue, buffer, 0, 0, SIZE, host + SIZE - faulty, NO_EVENTS);
}

void sub_buffers_that_overlap(bool faulty)
{
    cl_mem low = part_of(buffer, 0, HALF), high = part_of(buffer, faulty ? 1024 : HALF, HALF);
    clEnqueueWriteBuffer(queue, low, CL_FALSE, 0, HALF, host, NO_EVENTS);        // related
    clEnqueueWriteBuffer(other_queue, high, CL_FALSE, 0, HALF, host, NO_EVENTS); // finds: race
}

void sub_buffer_and_its_parent(bool faulty)
{
    cl_mem high = part_of(buffer, HALF, HALF);
    clEnqueueWriteBuffer(queue, high, !faulty, 0, 16, host, NO_EVENTS); // related
    // finds: race
    clEnqueueReadBuffer(other_queue, buffer, CL_FALSE, HALF, 16, other_host, NO_EVENTS);
}

void columns_on_two_queues(bool faulty)
{
    size_t at[] = {16 - faulty, 0, 0}, area[] = {16, 8, 1};
    // related
    clEnqueueWriteBufferRect(queue, buffer, 0, corner, corner, area, 64, 0, 0, 0, host, NO_EVENTS);
    // finds: race
    clEnqueueWriteBufferRect(other_queue, buffer, 0, at, corner, area, 64, 0, 0, 0, host, 0, 0, 0);
}

void image_tiles_on_two_queues(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE3D, 8, 8, 4);
    size_t at[] = {4 - faulty, 3, 1}, box[] = {4, 4, 2};
    clEnqueueFillImage(queue, image, host, corner, box, NO_EVENTS);   // related
    clEnqueueFillImage(other_queue, image, host, at, box, NO_EVENTS); // finds: race
}

void image_and_the_buffer_beneath_it(bool faulty)
{
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = SIZE / 4, .buffer = buffer};
    cl_mem image = keep(clCreateImage(context, 0, &rgba, &shape, NULL, NULL));
    size_t row[] = {16, 1, 1};
    clEnqueueReadImage(queue, image, !faulty, corner, row, 0, 0, host, NO_EVENTS); // related
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 63, 1, NO_EVENTS);          // finds: race
}

void buffer_and_the_svm_beneath_it(bool faulty)
{
    char *block = new_block();
    cl_mem memory = keep(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, block, NULL));
    clEnqueueWriteBuffer(queue, memory, !faulty, 0, SIZE, host, NO_EVENTS); // related
    clEnqueueSVMMemFill(other_queue, block, &zero, 1, SIZE, NO_EVENTS);     // finds: race
}

void map_before_the_write_is_done(bool faulty)
{
    clEnqueueWriteBuffer(other_queue, buffer, !faulty, 0, SIZE, host, NO_EVENTS); // related
    // finds: race
    void *view = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_READ, 0, SIZE, NO_EVENTS, NULL);
    clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
}

void svm_on_two_queues(bool faulty)
{
    char *block = new_block();
    clEnqueueSVMMemFill(queue, block, &zero, 1, HALF + faulty, NO_EVENTS);         // related
    clEnqueueSVMMemcpy(other_queue, CL_TRUE, host, block + HALF, HALF, NO_EVENTS); // finds: race
}

void marker_holds_nothing_back(bool faulty)
{
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // related
    (faulty ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(unordered_queue, 0, 0, 0);
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void barrier_with_a_list_awaits_only_that(bool faulty)
{
    cl_event *elsewhere = new_event();
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // related
    clEnqueueFillBuffer(unordered_queue, other_buffer, &zero, 1, 0, SIZE, SIGNALS(elsewhere));
    clEnqueueBarrierWithWaitList(unordered_queue, faulty, faulty ? elsewhere : NULL, NULL);
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void marker_covers_only_earlier_commands(bool faulty)
{
    cl_event *marked = new_event();
    if (faulty)
        clEnqueueMarkerWithWaitList(unordered_queue, SIGNALS(marked));
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // related
    if (!faulty)
        clEnqueueMarkerWithWaitList(unordered_queue, SIGNALS(marked));
    clFlush(unordered_queue);
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, AFTER(marked)); // finds: race
}

void blocking_call_completes_only_its_predecessors(bool faulty)
{
    cl_command_queue on = faulty ? unordered_queue : queue;
    clEnqueueFillBuffer(on, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // related
    clEnqueueReadBuffer(on, other_buffer, CL_TRUE, 0, SIZE, host, NO_EVENTS);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void wait_for_the_wrong_event(bool faulty)
{
    cl_event *before = new_event(), *after = new_event();
    clEnqueueMarkerWithWaitList(queue, SIGNALS(before));
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // related
    clEnqueueMarkerWithWaitList(queue, SIGNALS(after));
    clWaitForEvents(1, faulty ? before : after);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

void poll_that_did_not_succeed(bool faulty)
{
    cl_event *gate = new_gate(), *done = new_event();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, 1, gate, done); // related
    clFlush(queue);
    REQUIRE(status_of(*done) != CL_COMPLETE);
    clSetUserEventStatus(*gate, CL_COMPLETE);
    while (!faulty && status_of(*done) != CL_COMPLETE)
        usleep(100);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

/* The order is settled only after both commands were enqueued. */
void user_event_set_too_early(bool faulty)
{
    cl_event *gate = new_gate();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);         // related
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, AFTER(gate)); // finds: race
    if (!faulty)
        clFinish(queue);
    clSetUserEventStatus(*gate, CL_COMPLETE);
}

/* The command that was enqueued first runs last. */
void earlier_command_held_by_a_user_event(bool faulty)
{
    cl_event *gate = new_gate();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, AFTER(gate));     // related
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
    if (!faulty)
        clFinish(other_queue);
    clSetUserEventStatus(*gate, CL_COMPLETE);
}

static void *fill(void *unused)
{
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    return unused;
}

static void *fill_and_finish(void *unused)
{
    fill(unused);
    clFinish(other_queue);
    return unused;
}

void second_thread(bool faulty)
{
    pthread_t thread;
    pthread_create(&thread, NULL, faulty ? fill : fill_and_finish, NULL);
    pthread_join(thread, NULL);
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: race
}

/* Handles and addresses pass from thread to thread as each frees and makes them. */
static void *work_alone(void *unused)
{
    cl_command_queue own = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    for (int round = 0; round < 300; round++) {
        cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
        void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
        cl_event done;
        clEnqueueCopyBuffer(own, buffer, memory, 0, 0, SIZE, NO_EVENTS);
        clEnqueueReadBuffer(own, memory, CL_FALSE, 0, SIZE, block, SIGNALS(&done));
        clReleaseMemObject(memory);
        clWaitForEvents(1, &done);
        clReleaseEvent(done);
        clSVMFree(context, block);
    }
    clReleaseCommandQueue(own);
    return unused;
}

void threads_with_memory_of_their_own(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work_alone, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

static void await_callback(cl_event event)
{
    static sem_t called;
    sem_init(&called, 0, 0);
    clSetEventCallback(event, CL_COMPLETE, post, &called);
    clFlush(queue);
    sem_wait(&called);
}

void order_through_a_callback(bool faulty)
{
    cl_event *done = new_event();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, SIGNALS(done)); // related
    await_callback(*done);
    if (!faulty)
        clWaitForEvents(1, done);
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS); // finds: possible-race
}

void free_after_a_callback(void)
{
    cl_event *done = new_event();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clEnqueueSVMMemFill(queue, block, &zero, 1, SIZE, SIGNALS(done));
    await_callback(*done);
    clSVMFree(context, block);
}

void kernel_after_a_write_of_its_whole_argument(bool faulty)
{
    cl_kernel kernel = kernel_on("inspect", buffer);
    clEnqueueWriteBuffer(other_queue, buffer, !faulty, 0, SIZE, host, NO_EVENTS); // related
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);        // finds: race
}

void kernel_beside_a_write_of_a_part(bool faulty)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    // finds: possible-race
    clEnqueueFillBuffer(other_queue, buffer, &zero, 1, faulty ? 0 : HALF, HALF, NO_EVENTS);
}

void read_beside_a_kernel_without_const(bool faulty)
{
    cl_kernel kernel = kernel_on(faulty ? "modify" : "inspect", buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    clEnqueueReadBuffer(other_queue, buffer, 1, 0, SIZE, host, NO_EVENTS); // finds: possible-race
}

void read_beside_a_kernel_on_writable_memory(bool faulty)
{
    cl_mem_flags flags = faulty ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem memory = keep(clCreateBuffer(context, flags, SIZE, NULL, NULL));
    cl_kernel kernel = kernel_on("modify", memory);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    clEnqueueReadBuffer(other_queue, memory, 1, 0, SIZE, host, NO_EVENTS); // finds: possible-race
}

void sub_buffer_inherits_read_only(bool faulty)
{
    cl_mem_flags flags = faulty ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_mem part = part_of(keep(clCreateBuffer(context, flags, SIZE, NULL, NULL)), HALF, HALF);
    cl_kernel kernel = kernel_on("modify", part);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // related
    clEnqueueReadBuffer(other_queue, part, 1, 0, HALF, host, NO_EVENTS);   // finds: possible-race
}

void two_kernels(bool faulty)
{
    cl_kernel first = kernel_on(faulty ? "modify" : "look_up", buffer);
    cl_kernel second = kernel_on("inspect", buffer);
    clEnqueueNDRangeKernel(queue, first, 1, NULL, &one, NULL, NO_EVENTS); // related
    // finds: possible-race
    clEnqueueNDRangeKernel(other_queue, second, 1, NULL, &one, NULL, NO_EVENTS);
}

void two_kernels_on_write_only_memory(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, CL_MEM_WRITE_ONLY, SIZE, NULL, NULL));
    cl_kernel first = kernel_on("modify", part_of(memory, 0, HALF));
    cl_kernel second = kernel_on("modify", part_of(memory, faulty ? 0 : HALF, HALF));
    clEnqueueNDRangeKernel(queue, first, 1, NULL, &one, NULL, NO_EVENTS); // related
    // finds: possible-race
    clEnqueueNDRangeKernel(other_queue, second, 1, NULL, &one, NULL, NO_EVENTS);
}

void kernels_on_halves_of_svm(void)
{
    cl_kernel kernel = new_kernel("modify");
    char *block = new_block();
    clSetKernelArgSVMPointer(kernel, 0, block);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    clSetKernelArgSVMPointer(kernel, 0, block + HALF);
    clEnqueueNDRangeKernel(other_queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void svm_freed_under_a_copy(bool faulty)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clEnqueueSVMMemcpy(queue, !faulty, host, block, SIZE, NO_EVENTS); // related
    clFlush(queue);
    usleep(20000);
    clSVMFree(context, block); // finds: free-while-in-use
}

void svm_freed_under_a_kernel(bool faulty)
{
    cl_kernel kernel = new_kernel("inspect");
    cl_event *done = new_event();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clSetKernelArgSVMPointer(kernel, 0, block);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, SIGNALS(done)); // related
    clFlush(queue);
    while (!faulty && status_of(*done) != CL_COMPLETE)
        usleep(100);
    clSVMFree(context, block); // finds: free-while-in-use
}

void queued_free_on_another_queue(bool faulty)
{
    cl_command_queue on = faulty ? other_queue : queue;
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clEnqueueSVMMemcpy(queue, CL_FALSE, host, block, SIZE, NO_EVENTS); // related
    clEnqueueSVMFree(on, 1, &block, NULL, NULL, NO_EVENTS);            // finds: free-while-in-use
}

static bool storage_is_freed;

static void CL_CALLBACK free_storage(cl_mem memory, void *block)
{
    (void)memory;
    clSVMFree(context, block);
    __atomic_store_n(&storage_is_freed, true, __ATOMIC_RELEASE);
}

void freed_by_a_destructor_callback(void)
{
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    cl_mem on_block = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, block, NULL);
    clSetMemObjectDestructorCallback(on_block, free_storage, block);
    clEnqueueFillBuffer(queue, on_block, &zero, 1, 0, SIZE, NO_EVENTS);
    clReleaseMemObject(on_block);
    clFlush(queue);
    /* Else the program may end before the runtime's thread has run the callback. */
    while (!__atomic_load_n(&storage_is_freed, __ATOMIC_ACQUIRE))
        usleep(1000);
}

void profile_polled_until_it_is_there(void)
{
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue timed_queue = clCreateCommandQueueWithProperties(context, device, timed, NULL);
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    cl_event *done = new_event();
    cl_ulong end;
    clEnqueueSVMMemFill(timed_queue, block, &zero, 1, SIZE, SIGNALS(done));
    clFlush(timed_queue);
    while (clGetEventProfilingInfo(*done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        usleep(1000);
    clSVMFree(context, block);
    clReleaseCommandQueue(timed_queue);
}

void command_aborted_by_a_user_event(void)
{
    cl_event *gate = new_gate();
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, 1, gate, new_event());
    clSetUserEventStatus(*gate, -1);
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
}

void fine_grained_memory_left_mapped(void)
{
    void *block = keep_block(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0));
    clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, block, SIZE, NO_EVENTS);
    clEnqueueSVMMemFill(queue, block, &zero, 1, SIZE, NO_EVENTS);
}
