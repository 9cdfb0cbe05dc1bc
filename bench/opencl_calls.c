/* Usage: opencl_calls LOOP THREADS COUNT
 *        opencl_calls LOOP THREADS REQUESTS REPLIES
 * Each thread does every step, on a core, a queue and a kernel of its own. The second form takes
 * turns: see turns.py. */
#include <CL/cl.h>
#include <pthread.h>
#include <string.h>

#include "turns.h"

enum { BATCH = 100, THREAD_LIMIT = 1024 };

struct worker {
    _Alignas(64) cl_command_queue queue;
    cl_kernel kernel;
    pthread_t thread;
    double nanoseconds;
};

static cl_device_id device;
static cl_context context;

static void require(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "an OpenCL call failed with %d\n", status);
    exit(1);
}

static void set_argument(const struct worker *worker, long count)
{
    for (long i = 0; i < count; i++)
        require(clSetKernelArg(worker->kernel, 0, sizeof(cl_int), &(cl_int){(cl_int)i}));
}

static void query(const struct worker *worker, long count)
{
    (void)worker;
    cl_uint units;
    while (count--)
        require(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
}

static void launch(const struct worker *worker, cl_event *done)
{
    size_t one = 1;
    require(
        clEnqueueNDRangeKernel(worker->queue, worker->kernel, 1, NULL, &one, NULL, 0, NULL, done));
}

static void submit(const struct worker *worker, long count)
{
    while (count--) {
        launch(worker, NULL);
        if (count % BATCH == 0)
            require(clFinish(worker->queue));
    }
}

static void take_times(cl_event event)
{
    cl_ulong begin, end;
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin, NULL));
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    require(clReleaseEvent(event));
}

/* The least that a program must do for its own device times. */
static void profile(const struct worker *worker, long count)
{
    cl_event events[BATCH];
    for (int pending = 0; count--;) {
        launch(worker, &events[pending++]);
        if (count % BATCH)
            continue;
        require(clFinish(worker->queue));
        for (int i = 0; i < pending; i++)
            take_times(events[i]);
        pending = 0;
    }
}

/* For a recording that gives its readers objects, commands and events to follow. */
static void mixed(const struct worker *worker, long count)
{
    enum { CALLS_PER_ROUND = 10 };
    static char host[256];
    cl_command_queue queue = worker->queue;
    for (long round = 0; round < count / CALLS_PER_ROUND; round++) {
        cl_event done;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
        require(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
        set_argument(worker, 2);
        query(worker, 2);
        launch(worker, &done);
        require(round % BATCH ? clFlush(queue) : clWaitForEvents(1, &done));
        require(clReleaseEvent(done));
        require(clReleaseMemObject(buffer));
    }
    require(clFinish(queue));
}

static const struct {
    const char *name;
    void (*run)(const struct worker *worker, long count);
} loops[] = {{"set-argument", set_argument},
             {"query", query},
             {"submit", submit},
             {"profile", profile},
             {"mixed", mixed}};

static void (*loop)(const struct worker *worker, long count);
static struct worker workers[THREAD_LIMIT];
static int threads;
static pthread_barrier_t barrier;
static long steps; /* of the next burst; below 0, the threads end */

static void do_burst(struct worker *worker)
{
    double start = nanoseconds_now();
    loop(worker, steps);
    worker->nanoseconds = nanoseconds_now() - start;
    pthread_barrier_wait(&barrier);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    keep_to_cores((int)(worker - workers), 1);
    for (pthread_barrier_wait(&barrier); steps >= 0; pthread_barrier_wait(&barrier))
        do_burst(worker);
    return NULL;
}

/* The main thread is the first worker. Returns the mean of all their times. */
static double run_burst(long count)
{
    steps = count;
    pthread_barrier_wait(&barrier);
    do_burst(workers);
    double sum = 0;
    for (int i = 0; i < threads; i++)
        sum += workers[i].nanoseconds;
    return sum / threads;
}

static void set_up(void)
{
    const char *source = "kernel void empty(int unused) {}";
    cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_platform_id platform;
    require(clGetPlatformIDs(1, &platform, NULL));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    for (struct worker *worker = workers; worker < workers + threads; worker++) {
        worker->queue = clCreateCommandQueueWithProperties(
            context, device, loop == profile ? profiling : NULL, NULL);
        worker->kernel = clCreateKernel(program, "empty", NULL);
        /* The first launch compiles the kernel. */
        set_argument(worker, 1);
        submit(worker, 1);
    }
    clReleaseProgram(program);
}

static void start_threads(void)
{
    pthread_barrier_init(&barrier, NULL, threads);
    for (int i = 1; i < threads; i++)
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    keep_to_cores(0, 1);
}

static void tear_down(void)
{
    steps = -1;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < threads; i++) {
        if (i)
            pthread_join(workers[i].thread, NULL);
        clReleaseKernel(workers[i].kernel);
        clReleaseCommandQueue(workers[i].queue);
    }
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; (argc == 4 || argc == 5) && i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].name, argv[1]) == 0)
            loop = loops[i].run;
    threads = loop ? atoi(argv[2]) : 0;
    if (threads < 1 || threads > THREAD_LIMIT) {
        fputs("usage: opencl_calls LOOP THREADS COUNT | REQUESTS REPLIES\n", stderr);
        return 2;
    }
    keep_to_cores(0, threads);
    wake_without_preempting();
    set_up();
    start_threads();
    if (argc == 5)
        take_turns(argv + 3, run_burst);
    else
        printf("%.1f ns a step\n", run_burst(atol(argv[3])) / atof(argv[3]));
    tear_down();
    return 0;
}
