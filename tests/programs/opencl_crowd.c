/* Threads that start together, and use all that the recorder shares between them: its files, table,
 * stacks and modules, and the queues and events that are timed. */
#include <pthread.h>
#include <unistd.h>

#include "opencl_marks.h"

enum { THREADS = 6, WAVES = 3 };

static pthread_barrier_t start;
static cl_program program;

static void CL_CALLBACK mark_when_complete(cl_event event, cl_int status, void *setup)
{
    (void)event, (void)status;
    mark(setup, 0);
}

static void submit(const struct setup *setup, cl_command_queue queue, cl_kernel kernel)
{
    size_t one = 1;
    cl_int state;
    cl_event event;
    cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL);
    EXPECT(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event) == 0);
    clSetEventCallback(event, CL_COMPLETE, mark_when_complete, (void *)setup);
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    clWaitForEvents(1, &event);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof one, &one, NULL);
    clReleaseEvent(event);
    clReleaseMemObject(buffer);
}

static void *work(void *argument)
{
    const struct setup *setup = argument;
    pthread_barrier_wait(&start);
    cl_command_queue own =
        clCreateCommandQueueWithProperties(setup->context, setup->device, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    for (size_t i = 0; i < count; i++) {
        char name[300];
        snprintf(name, sizeof name, "%0280zu", i % 2 ? i : i + gettid() * count);
        clCreateKernel(NULL, name, NULL);
        clSVMFree(setup->context, clSVMAlloc(setup->context, CL_MEM_READ_WRITE, 64, 0));
        if (i % 8 == 0)
            submit(setup, i % 16 ? own : setup->queue, kernel);
    }
    clFinish(setup->queue);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(own);
    return NULL;
}

static void crowd(const struct setup *setup)
{
    cl_kernel first = setup_kernel(setup, "kernel void k(global int *a) { *a = 1; }", "k");
    clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++)
            EXPECT(pthread_create(&threads[i], NULL, work, (void *)setup) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    clReleaseKernel(first);
}

int main(int argc, char **argv)
{
    return marks_run((struct scenario[]){{"crowd", crowd}, {0}}, argc, argv);
}
