/* One program in several versions, for `diff`. The first argument says what is changed. */
#include <signal.h>

#include "opencl_setup.h"

enum { SIZE = 4096 };

int main(int argc, char **argv)
{
    const char *change = argc > 1 ? argv[1] : "";
    size_t size = strcmp(change, "larger") == 0 ? 2 * SIZE : SIZE, one = 1;
    int launches = strcmp(change, "longer") == 0 ? 6 : 4;
    char *host = calloc(2, SIZE);
    struct setup setup = setup_open();
    cl_kernel kernel = setup_kernel(
        &setup, "kernel void set_fields(global int *a, global int *b) {}", "set_fields");
    cl_mem first = clCreateBuffer(setup.context, 0, size, NULL, NULL);  // line: first
    cl_mem second = clCreateBuffer(setup.context, 0, SIZE, NULL, NULL); // line: second
    void *shared = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, SIZE, 0);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), strcmp(change, "swapped") == 0 ? &second : &first);
    clSetKernelArgSVMPointer(kernel, 1, shared);
    clEnqueueWriteBuffer(setup.queue, first, CL_FALSE, 0, size, host, 0, NULL, NULL);
    while (launches--)
        clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    cl_event done;
    clEnqueueMarkerWithWaitList(setup.queue, 0, NULL, &done);
    clFlush(setup.queue);
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE;)
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    clReleaseEvent(done);
    if (strcmp(change, "killed") == 0)
        raise(SIGKILL);
    clSVMFree(setup.context, shared);
    clReleaseKernel(kernel);
    clReleaseMemObject(first);
    if (strcmp(change, "leaky") != 0)
        clReleaseMemObject(second);
    setup_close(&setup);
    if (strcmp(change, "encore") == 0)
        clUnloadPlatformCompiler(setup.platform);
    free(host);
    return 0;
}
