/* Programs for the window. A `mark` is a call whose number the recording shows. */
#include "faults.h"
#include "window_steps.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <sys/wait.h>

static void mark(size_t number)
{
    clGetDeviceInfo(device, CL_DEVICE_NAME, number, NULL, NULL);
}

static void launch(cl_command_queue target, cl_kernel kernel)
{
    clEnqueueNDRangeKernel(target, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

/* Marks each number that it reads, and answers. */
void on_demand(void)
{
    puts("ready");
    for (char line[32]; fgets(line, sizeof line, stdin); puts("done"))
        mark(strtoul(line, NULL, 10));
}

/* Marks from 1 on until the duration has run out, says how far it came, and makes ten more. */
void until_over(void)
{
    size_t number = 0;
    puts("ready");
    for (; !(window_word(launch_page()) & WINDOW_OVER); usleep(1000))
        mark(++number);
    printf("%zu\n", number);
    for (int i = 0; i < 10; i++)
        mark(++number);
}

static void *mark_and_end(void *range)
{
    mark(9);
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    mark(10);
    return NULL;
}

void ranges(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("other");
    nvtxEventAttributes_t aside = {.version = NVTX_VERSION,
                                   .size = sizeof aside,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = "aside"};
    nvtxRangePushA("whole");
    mark(1);
    nvtxDomainRangePushEx(domain, &aside);
    nvtxRangePushA("step[1]");
    mark(2);
    nvtxDomainRangePop(domain);
    nvtxRangePushA("inner");
    mark(3);
    nvtxRangePop();
    mark(4);
    nvtxRangePop();
    mark(5);
    nvtxRangePushW(L"step[2]");
    mark(6);
    nvtxRangePop();
    mark(7);
    nvtxRangeId_t range = nvtxRangeStartA("step[3]");
    mark(8);
    pthread_t thread;
    pthread_create(&thread, NULL, mark_and_end, &range);
    pthread_join(thread, NULL);
    nvtxRangePop();
}

void forks_in_a_range(void)
{
    nvtxRangePushA("step");
    if (!fork()) {
        mark(1);
        nvtxRangePushA("step");
        mark(2);
        nvtxRangePop();
        mark(3);
        _exit(0);
    }
    wait(NULL);
    mark(4);
    nvtxRangePop();
}

/* One launch in the first window, two in the gap, and four of another kernel in the second. */
void kernels_round_a_gap(void)
{
    cl_kernel first = clCreateKernel(built_program(), "modify", NULL);
    clSetKernelArg(first, 0, sizeof buffer, &buffer);
    launch(queue, first);
    set_paused(true);
    launch(queue, first);
    launch(queue, first);
    clFinish(queue);
    clReleaseKernel(first);
    cl_kernel second = kernel_on("inspect", buffer);
    cl_event event;
    clEnqueueMarkerWithWaitList(queue, SIGNALS(&event));
    set_paused(false);
    for (int i = 0; i < 4; i++)
        launch(queue, second);
    clWaitForEvents(1, &event);
    cl_ulong time;
    printf("%d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    clReleaseEvent(event);
}

void arguments_of_an_earlier_kernel(void)
{
    set_paused(true);
    cl_kernel kernel = kernel_on("inspect", buffer);
    set_paused(false);
    for (int i = 0; i < 3; i++) {
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        launch(queue, kernel);
    }
}

/* Far more than a few segments, of which --max-size keeps the last. */
void kernel_from_long_ago(void)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 10000; i++)
            clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        launch(queue, kernel);
        clFinish(queue);
    }
}

static cl_mem new_buffer(void)
{
    return clCreateBuffer(context, 0, SIZE, NULL, NULL);
}

/* These are run with --paused, so the context and the queues are from before the window. */

void double_free_inside(void)
{
    set_paused(false);
    cl_mem memory = new_buffer();
    DRIVER(memory)->clRetainMemObject(memory);
    clReleaseMemObject(memory);
    clReleaseMemObject(memory);
    set_paused(true);
}

void overrun_inside(void)
{
    set_paused(false);
    clEnqueueWriteBuffer(queue, keep(new_buffer()), CL_TRUE, HALF, SIZE, host, NO_EVENTS);
    set_paused(true);
}

void race_inside(void)
{
    set_paused(false);
    cl_mem memory = keep(new_buffer());
    clEnqueueFillBuffer(queue, memory, &zero, 1, 0, SIZE, NO_EVENTS);
    clEnqueueFillBuffer(other_queue, memory, &zero, 1, 0, SIZE, NO_EVENTS);
    set_paused(true);
}

void leak_to_the_end(void)
{
    new_buffer();
    set_paused(false);
    new_buffer();
}

void leak_before_a_gap(void)
{
    set_paused(false);
    new_buffer();
    set_paused(true);
    mark(1);
    set_paused(false);
}

void leak_before_the_close(void)
{
    set_paused(false);
    new_buffer();
    set_paused(true);
}

void leak_before_a_pause_without_calls(void)
{
    leak_before_the_close();
    set_paused(false);
}
