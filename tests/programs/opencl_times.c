/* Programs whose device times are taken. What a scenario prints must be the same when traced. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "opencl_setup.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20, THREADS = 6, ROUNDS = 200 };

static const char source[] = "kernel void spin(global uint *data, uint steps) {"
                             "  uint x = *data; while (steps--) x = x * x + steps; *data = x; }"
                             "kernel void tiny(global uint *data, uint steps) { *data = steps; }";
static const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
static const cl_queue_properties out_of_order[] = {CL_QUEUE_PROPERTIES,
                                                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
static char host[16 * MIB];

struct job {
    cl_kernel kernel;
    cl_mem buffer;
};

static struct job job_open(const struct setup *setup, const char *name, cl_uint steps)
{
    struct job job = {setup_kernel(setup, source, name),
                      clCreateBuffer(setup->context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL)};
    clSetKernelArg(job.kernel, 0, sizeof(cl_mem), &job.buffer);
    clSetKernelArg(job.kernel, 1, sizeof steps, &steps);
    return job;
}

static void job_close(struct job job)
{
    clReleaseKernel(job.kernel);
    clReleaseMemObject(job.buffer);
}

static void launch(cl_command_queue queue, struct job job, cl_event after, cl_event *event)
{
    size_t one = 1;
    cl_uint count = after != NULL;
    const cl_event *list = after ? &after : NULL;
    clEnqueueNDRangeKernel(queue, job.kernel, 1, 0, &one, 0, count, list, event); // line: launch
}

static cl_command_queue make_queue(const struct setup *setup, const cl_queue_properties *list)
{
    return clCreateCommandQueueWithProperties(setup->context, setup->device, list, NULL);
}

static cl_ulong now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000UL + time.tv_nsec;
}

/* Returns the time before the next submission. */
static cl_ulong print_times(const char *name, cl_event event, cl_ulong submitted)
{
    cl_ulong begin, end;
    clWaitForEvents(1, &event);
    cl_ulong awaited = now();
    EXPECT(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin, NULL));
    EXPECT(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    printf("%s %lu %lu %lu\n", name, end - begin, submitted, awaited);
    clReleaseEvent(event);
    return now();
}

static void profile(const struct setup *setup, useconds_t pause)
{
    cl_command_queue queue = make_queue(setup, profiling);
    struct job job = job_open(setup, "spin", 100000);
    cl_event event;
    for (int i = 0; i < 5; i++) {
        usleep(pause);
        cl_ulong time = now();
        clEnqueueWriteBuffer(queue, job.buffer, CL_FALSE, 0, MIB, host, 0, NULL, &event);
        time = print_times("host-to-device", event, time);
        launch(queue, job, NULL, &event);
        time = print_times("spin", event, time);
        clEnqueueFillBuffer(queue, job.buffer, &i, sizeof i, 0, MIB, 0, NULL, &event);
        time = print_times("fill", event, time);
        clEnqueueReadBuffer(queue, job.buffer, CL_TRUE, 0, MIB, host, 0, NULL, &event);
        print_times("device-to-host", event, time);
    }
    job_close(job);
    clReleaseCommandQueue(queue);
}

static void profiled(const struct setup *setup)
{
    profile(setup, 0);
}

/* Long enough for two clocks to part. */
static void profiled_with_pauses(const struct setup *setup)
{
    profile(setup, 150000);
}

static void print_properties(cl_command_queue queue)
{
    cl_command_queue_properties flags = 99;
    cl_int status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    printf("flags %d %lu\n", status, flags);
    for (size_t room = 0; room <= 4; room++) {
        cl_queue_properties list[4] = {99, 99, 99, 99};
        size_t size = 99;
        status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, room * sizeof *list,
                                       room ? list : NULL, &size);
        printf("list %d %zu: %lu %lu %lu %lu\n", status, status ? 0 : size, list[0], list[1],
               list[2], list[3]);
    }
}

static void print_profiling(cl_event event)
{
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
        cl_ulong time = 99;
        size_t size = 99;
        cl_int status = clGetEventProfilingInfo(event, name, sizeof time, &time, &size);
        printf("time %d %d %zu\n", status, time == 99, size);
    }
    printf("no room %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 1, host, NULL));
}

static void print_event_count(cl_event event)
{
    cl_uint count;
    clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL);
    printf("event references %u\n", count);
}

static void question(const struct setup *setup, struct job job, cl_command_queue queue)
{
    cl_event gate = clCreateUserEvent(setup->context, NULL), event, marker;
    print_properties(queue);
    launch(queue, job, gate, &event);
    print_event_count(event);
    clRetainEvent(event);
    print_event_count(event);
    clReleaseEvent(event);
    print_profiling(event);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker);
    clFinish(queue);
    print_profiling(marker);
    print_profiling(gate);
    clReleaseCommandQueue(queue);
    print_profiling(event);
    clReleaseEvent(marker);
    clReleaseEvent(event);
    clReleaseEvent(gate);
}

static void questions(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    question(setup, job, make_queue(setup, NULL));
    question(setup, job, make_queue(setup, profiling));
    question(setup, job, make_queue(setup, (cl_queue_properties[]){0}));
    question(setup, job, make_queue(setup, out_of_order));
    question(setup, job, clCreateCommandQueue(setup->context, setup->device, 0, NULL));
    cl_int status;
    clCreateCommandQueueWithProperties(setup->context, setup->device,
                                       (cl_queue_properties[]){0x7777, 1, 0}, &status);
    printf("unknown property %d\n", status);
    job_close(job);
}

static void post_for_context(cl_context context, void *semaphore)
{
    (void)context;
    sem_post(semaphore);
}

static void post_for_buffer(cl_mem buffer, void *semaphore)
{
    (void)buffer;
    sem_post(semaphore);
}

static void post_for_event(cl_event event, cl_int state, void *semaphore)
{
    (void)state;
    clReleaseEvent(event);
    sem_post(semaphore);
}

/* It hangs if anything still holds the buffer or the context, since no further call comes. */
static void released(const struct setup *unused)
{
    (void)unused;
    static sem_t gone;
    sem_init(&gone, 0, 0);
    struct setup setup = setup_open();
    struct job job = job_open(&setup, "spin", 20000000);
    clSetMemObjectDestructorCallback(job.buffer, post_for_buffer, &gone);
    clSetContextDestructorCallback(setup.context, post_for_context, &gone);
    cl_event event;
    launch(setup.queue, job, NULL, NULL);
    launch(setup.queue, job, NULL, &event);
    clReleaseEvent(event);
    job_close(job);
    setup_close(&setup);
    sem_wait(&gone);
    sem_wait(&gone);
}

/* The same while the queue lives, in a program that never waits in the runtime. */
static void callbacks(const struct setup *setup)
{
    static sem_t done;
    sem_init(&done, 0, 0);
    struct job job = job_open(setup, "tiny", 0);
    clSetMemObjectDestructorCallback(job.buffer, post_for_buffer, &done);
    for (int i = 0; i < ROUNDS; i++) {
        cl_event event;
        launch(setup->queue, job, NULL, NULL);
        launch(setup->queue, job, NULL, &event);
        clSetEventCallback(event, CL_COMPLETE, post_for_event, &done);
        clFlush(setup->queue);
        sem_wait(&done);
    }
    job_close(job);
    sem_wait(&done);
}

/* One command waits for the host until all others are done. */
static void gated(const struct setup *setup)
{
    cl_command_queue queue = make_queue(setup, out_of_order);
    struct job held = job_open(setup, "spin", 1), job = job_open(setup, "tiny", 0);
    cl_event gate = clCreateUserEvent(setup->context, NULL), event;
    launch(queue, held, gate, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        launch(queue, job, NULL, &event);
        clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
    job_close(held);
    job_close(job);
}

static void pending_at_exit(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    launch(setup->queue, job, NULL, NULL);
    clFinish(setup->queue);
    launch(setup->queue, job, clCreateUserEvent(setup->context, NULL), NULL);
    exit(0);
}

struct worker {
    pthread_t thread;
    const struct setup *setup;
    struct job job;
};

static void *work(void *pointer)
{
    const struct worker *worker = pointer;
    for (int i = 0; i < ROUNDS; i++) {
        cl_command_queue queue = i % 2 ? worker->setup->queue : make_queue(worker->setup, NULL);
        cl_event event;
        launch(queue, worker->job, NULL, &event);
        launch(queue, worker->job, NULL, NULL);
        if (i % 3 == 0)
            clWaitForEvents(1, &event);
        clReleaseEvent(event);
        clFinish(queue);
        if (queue != worker->setup->queue)
            clReleaseCommandQueue(queue);
    }
    return NULL;
}

static void threads(const struct setup *setup)
{
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        workers[i] = (struct worker){.setup = setup, .job = job_open(setup, "tiny", 0)};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        job_close(workers[i].job);
    }
}

static void forked(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    cl_event gate = clCreateUserEvent(setup->context, NULL);
    launch(setup->queue, job, gate, NULL);
    if (fork() == 0) {
        print_properties(setup->queue);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(setup->queue);
    clReleaseEvent(gate);
    job_close(job);
}

static void bound_by_kernels(const struct setup *setup)
{
    struct job job = job_open(setup, "spin", 30000000);
    for (int i = 0; i < 10; i++)
        launch(setup->queue, job, NULL, NULL);
    clFinish(setup->queue);
    job_close(job);
}

static void waits_between_kernels(const struct setup *setup)
{
    struct job job = job_open(setup, "spin", 30000000);
    for (int i = 0; i < 5; i++) {
        launch(setup->queue, job, NULL, NULL);
        clFinish(setup->queue);
    }
    job_close(job);
}

static void bound_by_transfers(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    for (int i = 0; i < 100; i++)
        clEnqueueWriteBuffer(setup->queue, job.buffer, CL_FALSE, 0, sizeof host, host, 0, NULL,
                             NULL);
    clFinish(setup->queue);
    job_close(job);
}

static void bound_by_host(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    for (int i = 0; i < 3; i++) {
        usleep(150000);
        launch(setup->queue, job, NULL, NULL);
        clFinish(setup->queue);
    }
    job_close(job);
}

static void bound_by_builds(const struct setup *setup)
{
    for (int i = 0; i < 8; i++) {
        struct job job = job_open(setup, "tiny", 0);
        launch(setup->queue, job, NULL, NULL);
        clFinish(setup->queue);
        job_close(job);
    }
}

static void shapes(const struct setup *setup)
{
    struct job job = job_open(setup, "tiny", 0);
    cl_command_queue other = make_queue(setup, NULL);
    const size_t global[] = {8, 4}, local[] = {2, 2};
    for (int i = 0; i < 3; i++)
        clEnqueueNDRangeKernel(setup->queue, job.kernel, 2, NULL, global, local, 0, NULL, NULL);
    clEnqueueWriteBuffer(setup->queue, job.buffer, CL_TRUE, 0, MIB, host, 0, NULL, NULL);
    clEnqueueNDRangeKernel(other, job.kernel, 1, NULL, global, NULL, 0, NULL, NULL);
    clEnqueueWriteBuffer(other, job.buffer, CL_TRUE, 0, 64, host, 0, NULL, NULL);
    clReleaseCommandQueue(other);
    job_close(job);
}

/* Only the runtime can tell this kernel's name. */
static void nameless(const struct setup *setup)
{
    const char *text = "kernel void idle(void) {}";
    cl_program program = clCreateProgramWithSource(setup->context, 1, &text, NULL, NULL);
    struct job job = {0};
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    clCreateKernelsInProgram(program, 1, &job.kernel, NULL);
    launch(setup->queue, job, NULL, NULL);
    clFinish(setup->queue);
    clReleaseKernel(job.kernel);
    clReleaseProgram(program);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"profiled", profiled},
        {"profiled-with-pauses", profiled_with_pauses},
        {"nameless", nameless},
        {"questions", questions},
        {"released", released},
        {"callbacks", callbacks},
        {"gated", gated},
        {"pending-at-exit", pending_at_exit},
        {"threads", threads},
        {"forked", forked},
        {"kernels", bound_by_kernels},
        {"transfers", bound_by_transfers},
        {"host", bound_by_host},
        {"builds", bound_by_builds},
        {"waits", waits_between_kernels},
        {"shapes", shapes},
        {0},
    };
    return setup_run(scenarios, argv[argc > 0]);
}
