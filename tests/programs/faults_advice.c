/* Correct but wasteful OpenCL, each just at and just short of what draws advice. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "faults.h"

enum { KIB = 1024, MIB = 1024 * KIB };

static char pageable[2 * MIB];

void finish_with_nothing_pending(bool faulty)
{
    clEnqueueReadBuffer(queue, buffer, faulty, 0, SIZE, host, NO_EVENTS);
    clFinish(queue); // finds: redundant-sync
}

void wait_for_a_finished_event(bool faulty)
{
    cl_event *done = new_event();
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, SIGNALS(done));
    if (faulty)
        clFinish(queue);
    clWaitForEvents(1, done); // finds: redundant-sync
}

/* On an out-of-order queue, the wait is all that orders the two. */
void finish_between_commands_of_one_queue(bool faulty)
{
    cl_command_queue on = faulty ? queue : unordered_queue;
    clEnqueueFillBuffer(on, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    clFinish(on); // finds: redundant-sync
    clEnqueueCopyBuffer(on, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS);
}

void finish_before_the_host_reads(bool faulty)
{
    if (faulty)
        clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    else
        clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS);
    clFinish(queue); // finds: redundant-sync
    clEnqueueCopyBuffer(queue, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS);
}

void wait_for_an_event_that_is_in_the_list(bool faulty)
{
    cl_event *done = new_event();
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, SIGNALS(done));
    clWaitForEvents(1, done); // finds: redundant-sync
    clEnqueueCopyBuffer(other_queue, buffer, other_buffer, 0, 0, SIZE, faulty, faulty ? done : 0,
                        0);
}

void blocking_write(bool faulty)
{
    // finds: blocking-transfer
    clEnqueueWriteBuffer(queue, buffer, faulty, 0, SIZE, host, NO_EVENTS);
    clEnqueueCopyBuffer(queue, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS);
}

void blocking_write_that_orders_nothing(bool faulty)
{
    cl_command_queue on = faulty ? queue : unordered_queue;
    clEnqueueWriteBuffer(on, buffer, CL_TRUE, 0, SIZE, host, NO_EVENTS); // finds: blocking-transfer
    clEnqueueCopyBuffer(on, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS);
}

void blocking_image_write(bool faulty)
{
    cl_mem image = new_image(CL_MEM_OBJECT_IMAGE2D, 16, 16, 0);
    size_t at[3] = {0}, area[] = {16, 16, 1};
    // finds: blocking-transfer
    clEnqueueWriteImage(queue, image, faulty, at, area, 0, 0, host, NO_EVENTS);
    clEnqueueCopyImageToBuffer(queue, image, buffer, at, area, 0, NO_EVENTS);
}

void many_small_writes(bool faulty)
{
    for (size_t i = 0; i < 15u + faulty; i++) {
        // finds: small-transfers
        // costs: 16 calls, 1024 bytes
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 64 * i, 64, host + 64 * i, NO_EVENTS);
    }
}

void reads_that_are_just_small(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, 0, MIB, NULL, NULL));
    size_t size = 4 * KIB + !faulty;
    for (size_t at = 0; at < 16 * size; at += size) {
        // finds: small-transfers
        clEnqueueReadBuffer(queue, memory, CL_FALSE, at, size, pageable + at, NO_EVENTS);
    }
}

void write_overwritten_unread(bool faulty)
{
    cl_kernel kernel = kernel_on("inspect", buffer);
    // finds: redundant-transfer
    // costs: 1 calls, 4096 bytes
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS);
    if (!faulty)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, other_host, NO_EVENTS);
}

void write_wholly_overwritten(bool faulty)
{
    // finds: redundant-transfer
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, host, NO_EVENTS);
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE - !faulty, NO_EVENTS);
}

void read_into_the_buffers_own_storage(bool faulty)
{
    cl_mem_flags flags = faulty ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    cl_mem memory = keep(clCreateBuffer(context, flags, SIZE, host, NULL));
    // finds: redundant-transfer
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, SIZE, host, NO_EVENTS);
}

void one_large_pageable_write(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, 0, MIB, NULL, NULL));
    // finds: pageable-transfer
    // costs: 1 calls, 1048576 bytes
    clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, MIB - !faulty, pageable, NO_EVENTS);
}

void repeated_pageable_writes(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, 0, MIB, NULL, NULL));
    for (size_t i = 0; i < 15u + faulty; i++) {
        // finds: pageable-transfer
        // costs: 16 calls, 1048576 bytes
        clEnqueueWriteBuffer(queue, memory, CL_FALSE, 64 * KIB * i, 64 * KIB, pageable, NO_EVENTS);
    }
}

void write_that_passes_by_the_pinned_memory(bool faulty)
{
    cl_mem memory = keep(clCreateBuffer(context, 0, MIB, NULL, NULL));
    cl_mem pinned = keep(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, MIB, NULL, NULL));
    void *view = clEnqueueMapBuffer(queue, pinned, 1, CL_MAP_WRITE, 0, MIB, NO_EVENTS, NULL);
    // finds: pageable-transfer
    clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, MIB, faulty ? pageable : view, NO_EVENTS);
    clEnqueueUnmapMemObject(queue, pinned, view, NO_EVENTS);
}

void buffer_made_again_and_again(bool faulty)
{
    for (int round = 0; round < 10 + faulty; round++)
        clReleaseMemObject(clCreateBuffer(context, 0, SIZE, NULL, NULL)); // finds: alloc-churn
}

void svm_of_one_size_made_again_and_again(bool faulty)
{
    for (int round = 0; round < 20; round++) {
        // finds: alloc-churn
        void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE + (faulty ? 0 : round), 0);
        clSVMFree(context, block);
    }
}

void same_source_built_twice(bool faulty)
{
    const char *texts[] = {"kernel void k() {}", "kernel void k() {}", "kernel void j() {}"};
    for (int round = 0; round < 2; round++) {
        const char **text = texts + round + !faulty;
        cl_program program = clCreateProgramWithSource(context, 1, text, NULL, NULL);
        clBuildProgram(program, 0, NULL, NULL, NULL, NULL); // finds: repeated-build
        clReleaseProgram(program);
    }
}

void same_options_used_twice(bool faulty)
{
    const char *text = "kernel void k() {}";
    for (int round = 0; round < 2; round++) {
        const char *options = round && !faulty ? "-DN=2" : "-DN=1";
        cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
        clBuildProgram(program, 0, NULL, options, NULL, NULL); // finds: repeated-build
        clReleaseProgram(program);
    }
}

void work_groups_for_half_of_the_device(bool faulty)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    cl_uint units;
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    REQUIRE(units >= 2);
    size_t local = 64, global = local * (units / 2 + !faulty);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, NO_EVENTS); // finds: work-size
}

void old_way_to_make_a_queue(bool faulty)
{
    if (faulty) {
        // finds: deprecated-call
        // says: clCreateCommandQueueWithProperties
        clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL));
    } else {
        clReleaseCommandQueue(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
    }
}

/* The old barrier must order commands as the new one does. */
void old_barrier(bool faulty)
{
    clEnqueueFillBuffer(unordered_queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    if (faulty) {
        // finds: deprecated-call
        // says: clEnqueueBarrierWithWaitList
        clEnqueueBarrier(unordered_queue);
    } else {
        clEnqueueBarrierWithWaitList(unordered_queue, NO_EVENTS);
    }
    clEnqueueCopyBuffer(unordered_queue, buffer, other_buffer, 0, 0, SIZE, NO_EVENTS);
}
