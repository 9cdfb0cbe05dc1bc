/* Work whose shape the tests of the exports and of the report know. */
#include <pthread.h>
#include <signal.h>

#include "opencl_setup.h"

enum { ROUNDS = 5, SIZE = 64 << 10 };

static const char source[] =
    "kernel void slow(global uint *data) {\n"
    "    for (uint i = 0; i < 10000000; i++) data[i & 1023] = data[i & 511] * 3 + i;\n"
    "}\n"
    "kernel void quick(global uint *data) { *data = 1; }\n";
static const size_t one = 1;
static char host[SIZE];

static cl_mem make_buffer(const struct setup *setup)
{
    return clCreateBuffer(setup->context, CL_MEM_READ_WRITE, SIZE, NULL, NULL); // line: buffer
}

static cl_kernel kernel_on(const struct setup *setup, const char *name, cl_mem buffer)
{
    cl_kernel kernel = setup_kernel(setup, source, name);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event *after, cl_event *done)
{
    EXPECT(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, !!after, after, done));
}

/* Each round forks into a slow and a quick kernel, and joins them in a read. */
static void fork_and_join(const struct setup *setup, cl_command_queue side)
{
    cl_command_queue queue = setup->queue;
    cl_mem left = make_buffer(setup), right = make_buffer(setup);
    cl_kernel slow = kernel_on(setup, "slow", left), quick = kernel_on(setup, "quick", right);
    for (volatile int round = 0; round < ROUNDS; round++) {
        cl_event events[3];
        clEnqueueWriteBuffer(queue, left, CL_FALSE, 0, SIZE, host, 0, NULL, events); // line: write
        launch(side, slow, events, events + 1);                                      // line: slow
        launch(queue, quick, events, events + 2);                                    // line: quick
        clEnqueueReadBuffer(queue, left, CL_FALSE, 0, SIZE, host, 2, events + 1, NULL);
        clFinish(queue);
        for (int i = 0; i < 3; i++)
            clReleaseEvent(events[i]);
    }
    clReleaseKernel(slow);
    clReleaseKernel(quick);
    clReleaseMemObject(left);
    clReleaseMemObject(right);
}

static cl_command_queue make_queue(const struct setup *setup, cl_queue_properties flags)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    return clCreateCommandQueueWithProperties(setup->context, setup->device, properties, NULL);
}

static void diamond(const struct setup *setup)
{
    cl_command_queue side = make_queue(setup, 0);
    fork_and_join(setup, side);
    clReleaseCommandQueue(side);
}

/* Two kernels that may run at once, a barrier, and a kernel after it. */
static void barrier(const struct setup *setup)
{
    cl_command_queue queue = make_queue(setup, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem left = make_buffer(setup), right = make_buffer(setup);
    cl_kernel first = kernel_on(setup, "slow", left), second = kernel_on(setup, "slow", right);
    cl_kernel last = kernel_on(setup, "quick", left);
    launch(queue, first, NULL, NULL);
    launch(queue, second, NULL, NULL);
    clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
    launch(queue, last, NULL, NULL);
    clFinish(queue);
    clReleaseKernel(first);
    clReleaseKernel(second);
    clReleaseKernel(last);
    clReleaseMemObject(left);
    clReleaseMemObject(right);
    clReleaseCommandQueue(queue);
}

/* A race, and a leak of the buffer. */
static void faults(const struct setup *setup)
{
    cl_command_queue side = make_queue(setup, 0);
    cl_mem buffer = make_buffer(setup);
    clEnqueueWriteBuffer(setup->queue, buffer, CL_FALSE, 0, SIZE, host, 0, NULL, NULL);
    clEnqueueFillBuffer(side, buffer, "x", 1, 0, SIZE, 0, NULL, NULL); // line: race
    clFinish(side);
    clFinish(setup->queue);
    clReleaseCommandQueue(side);
}

static void *write_often(void *argument)
{
    const struct setup *setup = argument;
    cl_command_queue queue = make_queue(setup, 0);
    cl_mem buffer = make_buffer(setup);
    for (int i = 0; i < 50; i++)
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    return NULL;
}

static void threads(const struct setup *setup)
{
    pthread_t all[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&all[i], NULL, write_often, (void *)setup);
    for (int i = 0; i < 3; i++)
        pthread_join(all[i], NULL);
}

static void CL_CALLBACK die(cl_mem buffer, void *unused)
{
    (void)buffer;
    (void)unused;
    raise(SIGKILL);
}

/* Dies inside a call. */
static void killed(const struct setup *setup)
{
    cl_mem buffer = make_buffer(setup);
    clSetMemObjectDestructorCallback(buffer, die, NULL);
    clReleaseMemObject(buffer);
}

/* $ROUNDS launches of three calls each, with a fault in their midst. */
static void long_run(const struct setup *setup)
{
    const char *text = getenv("ROUNDS");
    long rounds = text ? strtol(text, NULL, 10) : 0;
    cl_mem buffer = make_buffer(setup);
    cl_kernel kernel = kernel_on(setup, "quick", buffer);
    for (long round = 0; round < rounds; round++) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
        launch(setup->queue, kernel, NULL, NULL);
        round % 100 == 99 ? clFinish(setup->queue) : clFlush(setup->queue);
        if (round == rounds * 7 / 11)
            clEnqueueFillBuffer(setup->queue, buffer, "x", 1, 1, SIZE, 0, NULL, NULL); // line: end
    }
    clFinish(setup->queue);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
}

/* A build in pieces that succeeds with a warning, and one that fails. */
static void builds(const struct setup *setup)
{
    const char *pieces[] = {"#warning mind the gap\n", "kernel void k() {}\n", "not a kernel\n"};
    const char *options[] = {"-DFIRST=1", "-DSECOND=2"};
    for (int i = 0; i < 2; i++) {
        cl_program program =
            clCreateProgramWithSource(setup->context, 2 - i, pieces + 2 * i, NULL, NULL);
        clBuildProgram(program, 0, NULL, options[i], NULL, NULL);
        clReleaseProgram(program);
    }
}

/* No compiler takes an odd name for a kernel, so a test changes this one in the recording. */
static void odd_text(const struct setup *setup)
{
    static const char name[] = "to_be_replaced_by_odd_text_of_the_same_length_in_the_recording_"
                               "of_this_program_for_every_output";
    char code[200];
    snprintf(code, sizeof code, "kernel void %s() {}", name);
    cl_program program =
        clCreateProgramWithSource(setup->context, 1, (const char *[]){code}, NULL, NULL);
    clBuildProgram(program, 0, NULL, getenv("TEXT"), NULL, NULL);
    clReleaseProgram(program);
    launch(setup->queue, setup_kernel(setup, code, name), NULL, NULL);
    clFinish(setup->queue);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"diamond", diamond}, {"barrier", barrier},   {"faults", faults},
        {"threads", threads}, {"killed", killed},     {"long_run", long_run},
        {"builds", builds},   {"odd_text", odd_text}, {NULL, NULL}};
    return setup_run(scenarios, argc > 1 ? argv[1] : NULL);
}
