/* Runs a program of OpenCL commands, which tests/test_rules_random.py writes to standard input.
 *
 * A line is `WORD QUEUE BLOCKING FROM FROM_OFFSET TO TO_OFFSET SIZE COUNT EVENT...`. Queues, memory
 * and commands are numbered in the order of their lines, and an event has its command's number. */
#include "random_commands.h"

#include <stdio.h>

static cl_context context;
static cl_device_id device;
static cl_command_queue queues[MOST];
static cl_event events[MOST];
static size_t queue_count, memory_count, event_count;
cl_mem memory[MOST];
char host[MOST * SIZE];

static int read_step(struct step *s)
{
    if (scanf("%15s %zu %zu %zu %zu %zu %zu %zu %u", s->word, &s->queue, &s->blocking, &s->from,
              &s->from_offset, &s->to, &s->to_offset, &s->size, &s->count) != 9)
        return 0;
    for (cl_uint i = 0; i < s->count; i++) {
        size_t event;
        if (scanf("%zu", &event) != 1)
            return 0;
        s->list[i] = events[event];
    }
    return 1;
}

static cl_int add_queue(cl_command_queue_properties flags)
{
    cl_int status;
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    queues[queue_count++] =
        clCreateCommandQueueWithProperties(context, device, properties, &status);
    return status;
}

static cl_int add_memory(cl_mem parent, cl_buffer_region region)
{
    cl_int status;
    memory[memory_count++] =
        parent ? clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status)
               : clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, region.size, host, &status);
    return status;
}

static cl_int run(const struct step *s)
{
    if (is(s, "in-order") || is(s, "out-of-order"))
        return add_queue(is(s, "in-order") ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (is(s, "buffer") || is(s, "sub-buffer"))
        return add_memory(is(s, "buffer") ? NULL : memory[s->from],
                          (cl_buffer_region){s->from_offset, s->size});
    if (is(s, "finish"))
        return clFinish(queues[s->queue]);
    if (is(s, "wait"))
        return clWaitForEvents(s->count, s->list);
    size_t number = event_count++;
    cl_int status = sites[number](s, queues[s->queue], &events[number]);
    return status ? status : clFlush(queues[s->queue]);
}

static void release_all(void)
{
    for (size_t i = 0; i < queue_count; i++)
        clFinish(queues[i]);
    while (event_count)
        clReleaseEvent(events[--event_count]);
    while (memory_count)
        clReleaseMemObject(memory[--memory_count]);
    while (queue_count)
        clReleaseCommandQueue(queues[--queue_count]);
    clReleaseContext(context);
}

int main(void)
{
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    for (struct step step; read_step(&step);) {
        cl_int status = run(&step);
        if (status != CL_SUCCESS) {
            fprintf(stderr, "%s failed with %d\n", step.word, status);
            return 3;
        }
    }
    release_all();
    return 0;
}
