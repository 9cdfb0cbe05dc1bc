/* Calls that tests/test_filters.py tells apart by each filter. */
#include <pthread.h>
#include <unistd.h>

#include "opencl_setup.h"

enum { SIZE = 4096, POLLS = 500, PAUSE_MICROSECONDS = 200 * 1000 };

static char host[SIZE];

static cl_mem make_buffer(const struct setup *setup)
{
    return clCreateBuffer(setup->context, CL_MEM_READ_WRITE, SIZE, NULL, NULL); // line: buffer
}

static void launch(const struct setup *setup, cl_kernel kernel)
{
    clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    clFinish(setup->queue);
}

/* buffer#1 is launched on twice, buffer#2 once, and buffer#3 is a part of it. */
static void use_buffers(const struct setup *setup, cl_kernel kernel)
{
    cl_mem first = make_buffer(setup), second = make_buffer(setup);
    clEnqueueWriteBuffer(setup->queue, first, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &first);
    launch(setup, kernel);
    launch(setup, kernel);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &second);
    launch(setup, kernel);
    cl_mem part = clCreateSubBuffer(second, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, SIZE / 2}, NULL);
    clEnqueueCopyBuffer(setup->queue, first, part, 0, 0, SIZE / 2, 0, NULL, NULL);
    clFinish(setup->queue);
    clReleaseMemObject(part);
    clReleaseMemObject(first);
    /* Refused, and the second is never released. */
    clEnqueueReadBuffer(setup->queue, second, CL_TRUE, SIZE, SIZE, host, 0, NULL, NULL);
}

static void use_pointers(const struct setup *setup, cl_kernel kernel)
{
    char *memory = clSVMAlloc(setup->context, CL_MEM_READ_WRITE, SIZE, 0);
    clEnqueueSVMMemcpy(setup->queue, CL_TRUE, memory + 64, host, 64, 0, NULL, NULL);
    clSetKernelArgSVMPointer(kernel, 0, memory + 128);
    launch(setup, kernel);
    clSVMFree(setup->context, memory);
}

static void *complete_later(void *event)
{
    usleep(PAUSE_MICROSECONDS);
    clSetUserEventStatus(event, CL_COMPLETE);
    return NULL;
}

static void wait_for_a_thread(const struct setup *setup)
{
    cl_event event = clCreateUserEvent(setup->context, NULL);
    cl_int status;
    for (int i = 0; i < POLLS; i++)
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, complete_later, event) == 0);
    clWaitForEvents(1, &event);
    pthread_join(thread, NULL);
    clReleaseEvent(event);
}

int main(void)
{
    struct setup setup = setup_open();
    cl_kernel kernel = setup_kernel(&setup, "kernel void set(global int *to) { *to = 1; }", "set");
    use_buffers(&setup, kernel);
    use_pointers(&setup, kernel);
    wait_for_a_thread(&setup);
    clReleaseKernel(kernel);
    setup_close(&setup);
    return 0;
}
