/* Correct programs of any length, to see how `check` grows: `scale MODE COUNT`. */
#include <CL/cl_icd.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 256, SLOTS = 1 << 24 };

static cl_context context;
static cl_command_queue first, second, unordered;
static cl_mem buffer;

/* The wait that `check` must not see. Without any, the driver would hold every command. */
static void drain_unseen(cl_command_queue queue)
{
    (*(cl_icd_dispatch **)queue)->clFinish(queue);
}

/* Each command has bytes of its own, so none races and none stands in for another. */
static void fill(cl_command_queue queue, size_t number, cl_event *after, cl_event *done)
{
    clEnqueueFillBuffer(queue, buffer, "x", 1, number % SLOTS, 1, after != NULL, after, done);
}

static void live_buffers(size_t count)
{
    cl_mem *all = calloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = clCreateBuffer(context, 0, 64, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        clReleaseMemObject(all[i]);
    free(all);
}

/* pocl searches a list from its oldest block, so this order of frees keeps it fast. */
static void live_pointers(size_t count)
{
    void **all = calloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    for (size_t i = 0; i < count; i++)
        clSVMFree(context, all[i]);
    free(all);
}

static void stream(cl_command_queue queue, size_t count, bool awaited)
{
    for (size_t i = 1; i <= count; i++) {
        fill(queue, i, NULL, NULL);
        if (i % BATCH == 0 && awaited)
            clFinish(queue);
        else if (i % BATCH == 0)
            drain_unseen(queue);
    }
}

static void awaited(size_t count)
{
    stream(first, count, true);
}

static void in_order(size_t count)
{
    stream(first, count, false);
}

static void out_of_order(size_t count)
{
    stream(unordered, count, false);
}

/* Diamonds: the first queue forks to the two others, and joins them again. */
static void fork_join(size_t count)
{
    for (size_t i = 0; i < count; i += 4) {
        cl_event forked, ends[2];
        fill(first, i, NULL, &forked);
        fill(second, i + 1, &forked, &ends[0]);
        fill(unordered, i + 2, &forked, &ends[1]);
        clEnqueueBarrierWithWaitList(first, 2, ends, NULL);
        clReleaseEvent(forked);
        clReleaseEvent(ends[0]);
        clReleaseEvent(ends[1]);
        if (i % BATCH == 0)
            drain_unseen(first);
    }
}

static const struct mode {
    const char *name;
    void (*run)(size_t count);
} modes[] = {
    {"buffers", live_buffers}, {"pointers", live_pointers},    {"awaited", awaited},
    {"in-order", in_order},    {"out-of-order", out_of_order}, {"fork-join", fork_join},
};

static void run(const struct mode *mode, size_t count)
{
    const cl_queue_properties any_order[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_device_id device;
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    first = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    second = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    unordered = clCreateCommandQueueWithProperties(context, device, any_order, NULL);
    buffer = clCreateBuffer(context, 0, SLOTS, NULL, NULL);
    mode->run(count);
    cl_command_queue queues[] = {first, second, unordered};
    for (int i = 0; i < 3; i++) {
        clFinish(queues[i]);
        clReleaseCommandQueue(queues[i]);
    }
    clReleaseMemObject(buffer);
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            run(&modes[i], strtoul(argv[2], NULL, 10));
            return 0;
        }
    }
    fputs("usage: scale buffers|pointers|awaited|in-order|out-of-order|fork-join COUNT\n", stderr);
    return 2;
}
